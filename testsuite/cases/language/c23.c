// The parts of C23 that people already write.
// RUN: %execute-all -std=c23 %s
#include <stddef.h>

#define CHECK(condition) if (!(condition)) return __LINE__
#define HAS_TYPE(value, type) _Generic(value, type: true, default: false)

enum Small : unsigned char { FIRST = 250, NEXT };
enum Large { HUGE = 1ull << 40, TINY = 1 };
constexpr int count = 1'000 / 0b100;
static_assert(count == 250 && sizeof(enum Small) == 1 && sizeof(enum Large) == 8);
int table[count];
alignas(32) static thread_local char aligned;

[[nodiscard]] static int first(int, int wanted, [[maybe_unused]] int other) { return wanted; }

int main() {
  constexpr double half = 0.5;
  auto deduced = half * 3;
  const typeof(deduced) fixed = deduced;
  typeof_unqual(fixed) loose = 0;
  loose += fixed;
  CHECK(HAS_TYPE(deduced, double) && loose == 1.5 && HAS_TYPE(NEXT, enum Small) && NEXT == 251);
  int *pointer = nullptr;
  nullptr_t none = nullptr;
  CHECK(pointer == none && !none && HAS_TYPE(true, bool) && HAS_TYPE(u8'a', unsigned char));
  int length = first(1, 3, 5), cleared[length] = {};
  struct { int a, b; } empty = {};
  CHECK(cleared[2] == 0 && empty.b == 0 && (size_t)&aligned % 32 == 0);
  switch (length) {
  case count: [[fallthrough]];
  case 3: int after_label = 1; CHECK(after_label);
  }
}
