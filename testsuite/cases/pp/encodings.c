// Line endings, marks and stray bytes give the code of the clean file, and so does the file's preprocessed text.
// RUN: cp %s a.c && %vcc -O1 -S a.c -o clean.s
// RUN: sed 's/$/\r/' %s > a.c && %vcc -Werror -O1 -S a.c -o - | cmp - clean.s
// RUN: tr '\n' '\r' < %s > a.c && %vcc -Werror -O1 -S a.c -o - | cmp - clean.s
// RUN: { printf '\357\273\277/* caf\351 */\f'; head -c -1 %s; } > a.c && %vcc -Werror -O1 -S a.c -o - | cmp - clean.s
// RUN: sed 's/\\$/\\  /' %s > a.c && %vcc -O1 -S a.c -o - | cmp - clean.s
// RUN: cp %s a.c && %vcc -E a.c -o b.c && mv b.c a.c && %vcc -O1 -S a.c -o - | cmp - clean.s
// RUN: printf 'char s[] = "\351"; _Static_assert(sizeof s == 2, "");' > a.c && %vcc -w -fsyntax-only a.c
// RUN: printf '\377\376i\0' > a.c && not %vcc -fsyntax-only a.c 2>&1 | FileCheck %s
// RUN: echo 'char s[] = "??/n"; _Static_assert(sizeof s == 2, "");' > a.c && %vcc -std=c11 -fsyntax-only a.c
// CHECK: UTF-16 (LE) byte order mark
#include <immintrin.h>

#define SUM(a, b) \
  ((a) + \
   (b))
const char *text = "one \
two";
int li\
ne(void) { return SUM(__LINE__, 1); }
int café(int \u00e9) { return é; }
__m128i add(__m128i a) { return _mm_add_epi32(a, a); }
#pragma pack(1)
struct packed { char c; int i; } packed = {1, 2};
