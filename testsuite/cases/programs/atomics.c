// C11, __atomic and __sync operations lose no update under contention, at every size.
// RUN: %execute-all %s -pthread
#include <pthread.h>
#include <stdatomic.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

enum { THREADS = 4, ROUNDS = 20001 };
static _Atomic unsigned char byte;
static _Atomic unsigned long long wide = 0xffffff00;
static atomic_int by_cas;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static unsigned short half;
static int legacy, guarded;
static void *work(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    byte++;
    atomic_fetch_add_explicit(&wide, 3, memory_order_relaxed);
    __atomic_sub_fetch(&half, 1, __ATOMIC_ACQ_REL);
    __sync_fetch_and_add(&legacy, 2);
    int seen = atomic_load(&by_cas);
    while (!atomic_compare_exchange_weak(&by_cas, &seen, seen + 1)) {}
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) sched_yield();
    guarded++;
    atomic_flag_clear_explicit(&lock, memory_order_release);
  }
  return unused;
}
int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], 0, work, 0));
  for (int i = 0; i < THREADS; i++) CHECK(!pthread_join(threads[i], 0));
  int n = THREADS * ROUNDS, wrong = -1;
  CHECK(byte == n % 256 && wide == 0xffffff00ull + 3 * n && half == (unsigned short)-n);
  CHECK(legacy == 2 * n && guarded == n);
  CHECK(!atomic_compare_exchange_strong(&by_cas, &wrong, 0) && wrong == n);
  return 0;
}
