// RUN: %clang_cc1 -triple x86_64-linux-gnu -fsyntax-only -verify %s
typedef double v2d __attribute__((vector_size(16)));

void estimates(v2d a) {
  __builtin_ia32_rcpsd(a);   // expected-error {{no instruction that approximates this for doubles}}
  __builtin_ia32_rcppd(a);   // expected-error {{no instruction that approximates this for doubles}}
  __builtin_ia32_rsqrtsd(a); // expected-error {{no instruction that approximates this for doubles}}
  __builtin_ia32_rsqrtpd(a); // expected-error {{no instruction that approximates this for doubles}}
}
