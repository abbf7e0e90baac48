// On ARM, exchanging two words takes eight registers, which are more than a path before the prologue has.
// RUN: %execute-all %s

struct { long long plain, first, second, samples[5]; } totals = {1, 2, 3};

__attribute__((noinline)) long long now(void) { return totals.plain + 7; }

__attribute__((noinline)) void reset(void) {
  totals.plain = 0;
  __atomic_store_n(&totals.first, 0, __ATOMIC_RELAXED);
  __atomic_store_n(&totals.second, 0, __ATOMIC_RELAXED);
  for (int i = 0; i < 5; i++) totals.samples[i] = now();
}

int main(void) {
  reset();
  return totals.first || totals.second || totals.samples[4] != 7;
}
