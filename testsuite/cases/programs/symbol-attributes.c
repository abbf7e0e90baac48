// weak, alias, section, used, visibility and constructor attributes reach the object file.
// RUN: %execute-all -fPIC -ffunction-sections -fdata-sections %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

extern int absent(void) __attribute__((weak));
extern int absent_data __attribute__((weak));
__attribute__((visibility("hidden"))) int original(int x) { return x + 1; }
extern __typeof__(original) other __attribute__((alias("original")));
static const int first __attribute__((section("registry"), used)) = 30;
static const int second __attribute__((section("registry"), used)) = 12;
extern const int __start_registry[], __stop_registry[];
static volatile int order;
__attribute__((constructor(300))) static void late(void) { order = order * 10 + 2; }
__attribute__((constructor(200))) static void early(void) { order = order * 10 + 1; }
int main(void) {
  int (*volatile a)(int) = original, (*volatile b)(int) = other;
  CHECK(!absent && !&absent_data && a == b && b(order) == 13);
  int sum = 0;
  const int *volatile begin = __start_registry, *volatile end = __stop_registry;
  for (const int *p = begin; p != end; p++) sum += *p;
  CHECK(sum == 42);
  return 0;
}
