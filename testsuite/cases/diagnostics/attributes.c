// An attribute that would change behaviour is checked or refused, never ignored.
// RUN: %clang_cc1 -triple x86_64-linux-gnu -fsyntax-only -verify %s
typedef float Wide __attribute__((vector_size(32)));

void bare(void) __attribute__((naked)); // expected-error {{vcc does not support the 'naked' attribute}}
int dangling __attribute__((alias("absent"))); // expected-error {{alias must point to a defined variable or function}}
typedef int Odd __attribute__((mode(XX))); // expected-error {{unknown machine mode 'XX'}}
void gone(void) __attribute__((unavailable("use another")));
__attribute__((target("avx"))) void takes_wide(Wide);
Wide gives_wide(void);
__attribute__((target("avx2"), always_inline)) static inline void needs_avx2(void) {}

void without_avx(Wide *wide) {
  gone(); // expected-error {{'gone' is unavailable: use another}}
  takes_wide(*wide); // expected-error {{AVX vector argument of type 'Wide'}}
  needs_avx2(); // expected-error {{always_inline function 'needs_avx2' requires target feature 'avx2'}}
}

__attribute__((target("avx2"))) void with_avx(Wide *wide) {
  takes_wide(*wide);
  needs_avx2();
  *wide = gives_wide(); // expected-error {{without 'avx' enabled changes the ABI}}
}
