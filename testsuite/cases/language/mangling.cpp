// Link names follow the Itanium ABI: the symbols are the ones that clang defines.
// RUN: %vcc --target=aarch64-linux-gnu -march=armv9-a -c -o %t.o %s
// RUN: clang-22 --target=aarch64-linux-gnu -march=armv9-a -c -o %t.clang.o %s
// RUN: diff <(llvm-nm -j --defined-only %t.o | grep -v '^\$') <(llvm-nm -j --defined-only %t.clang.o | grep -v '^\$')
#include <arm_neon.h>
#include <arm_sve.h>
#include <stdarg.h>

struct Point { int x, y; };
typedef struct { int z; } Unnamed;
enum Colour { RED };
typedef float Floats __attribute__((vector_size(32)));

void nothing() {}
void integers(bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long, unsigned long) {}
void wide(long long, unsigned long long, __int128, unsigned __int128) {}
void floats(float, double, long double, _Float16, __fp16 *, __bf16, _Complex float, _Complex float) {}
void pointers(const float *, const float *, float *__restrict, volatile const int *const *, void *, void *) {}
void references(int &, const Point &, Point *, Point) {}
void tags(Unnamed, Colour, Unnamed *, Colour) {}
void arrays(int[], int (*)[3], const int (&)[3], int[2][3]) {}
void callbacks(int (*)(int), int (*)(int), void (*)(), void (*)(const char *, ...), ...) {}
void lists(va_list, va_list *, decltype(nullptr)) {}
void vectors(Floats *, int32x4_t, int32x4_t, uint8x8_t, poly8x8_t, float16x8_t, bfloat16x4_t, int32x4x2_t) {}
void scalable(svbool_t, svint32_t, svint32_t, svfloat16_t, svbfloat16_t, svuint8x2_t, svboolx2_t) {}
__attribute__((used)) static void internal(int) {}
__attribute__((used)) static int internal_object;
int object;
extern "C" void plain(int) {}

namespace outer {
struct Inner { int x; };
int object;
void function(Inner, Inner *, Point) {}
__attribute__((used)) static void internal() {}
extern "C" void also_plain() {}
namespace deeper {
struct Deepest { int x; };
void function(Inner, Deepest, outer::deeper::Deepest *) {}
}
}
void from_outside(outer::Inner, outer::deeper::Deepest) {}
namespace {
__attribute__((used)) void hidden(int) {}
}
