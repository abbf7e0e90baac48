// The C-like part of C++: overloads, references, namespaces, defaults and deduced types.
// RUN: %execute-all %s
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) if (!(condition)) return __LINE__

struct Pair { int first, second; };
struct Empty {};
enum Mode { SLOW, FAST };
enum class Lane : uint8_t { Low, High = 200 };
enum class Side { Low = 7, High };
using Index = unsigned;

static int kind(int) { return 1; }
static int kind(double) { return 2; }
static int kind(const char *) { return 3; }
static int kind(Pair) { return 4; }
static int access(int &) { return 1; }
static int access(const int &) { return 2; }
static void swap(int &a, int &b) { int kept = a; a = b; b = kept; }
static int &larger(int &a, int &b) { return a > b ? a : b; }
static int &bumped(int &n) { return ++n; }
static int &assigned(int &n) { return n = 40; }
static int scaled(int n, int by = 2, float plus = 0.5f) { return n * by + int(plus * 2); }
static Pair flipped(const Pair &pair) { return {pair.second, pair.first}; }
inline int twice(int n) { return 2 * n; }
constexpr int squared(int n) { return n * n; }
constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr unsigned next_power(unsigned n) {
  unsigned power = 1;
  for (int i = 0; power < n; i++) power <<= 1;
  switch (n) { case 0: return 0; default: break; }
  return power;
}
static_assert(factorial(5) == 120 && next_power(33) == 64 && next_power(0) == 0, "");
constexpr int tile = squared(4);

namespace geometry {
constexpr int sides = 4;
struct Box { int width; };
int perimeter(const Box &box) { return sides * box.width; }
namespace detail { int level() { return sides + 1; } }
}
namespace { int counter = 3; }
using namespace geometry;

int table[geometry::sides * 2];
int &alias = table[1];

int main() {
  CHECK(kind('a') == 1 && kind(1.0f) == 2 && kind("") == 3 && kind(Pair{1, 2}) == 4 && kind(FAST) == 1);
  int a = 1, b = 2;
  const int fixed = 3;
  CHECK(access(a) == 1 && access(fixed) == 2 && access(a + 1) == 2);
  swap(a, b);
  larger(a, b) = 9;
  CHECK(a == 9 && b == 1);
  CHECK(&bumped(a) == &a && a == 10 && &assigned(b) == &b && b == 40);
  CHECK(scaled(3) == 7 && scaled(3, 3) == 10 && scaled(3, 3, 2) == 13 && twice(squared(3)) == 18);
  CHECK(perimeter(Box{5}) == 20 && geometry::detail::level() == 5 && ::counter == 3);
  constexpr int padded = next_power(tile + 1);
  static char cells[padded];
  CHECK(sizeof cells == 32);
  alias = 6;
  CHECK(table[1] == 6 && sizeof table == 32);
  auto &same = a;
  const auto *pointer = &same;
  auto copy = same++;
  CHECK(copy == 10 && *pointer == 11);
  CHECK(sizeof('a') == 1 && sizeof(a < b) == 1 && sizeof(Empty) == 1 && sizeof(Lane) == 1);
  CHECK(static_cast<Index>(-1) > 0 && float(1) / 2 == 0.5f && reinterpret_cast<const char *>(pointer) != nullptr);
  CHECK(static_cast<int>(Lane::High) == 200 && int(Side::High) == 8 && Side::Low != Side::High && Mode::FAST == 1);
  Pair pair{3, 4}, zeroed = {}, copied{pair};
  CHECK(copied.second == 4 && zeroed.first == 0);
  pair = {5, flipped({6, 7}).first};
  CHECK(pair.first == 5 && pair.second == 7);
  char text[8];
  snprintf(text, sizeof text, "%d", abs(-12));
  CHECK(strcmp(text, "12") == 0 && strchr(text, '2') == text + 1);
}
