// RUN: %clang_cc1 -fsyntax-only -Wundef -verify %s

#define ONE 1
#define HAS_ONE defined(ONE)
#if !(-1 > 0u && -1 >> 63 == -1 && (0 ? 1u : -1) > 0 && 1 << 40 && 'a' == 97 && -7 / 2 == -3 && HAS_ONE && (2, 3) == 3)
#error arithmetic
#endif
#if 0 && 1 / 0 || 1 || 1 % 0
#elif 1 / 0
#else
  it's "never read
#endif
#if 0
#if garbage(
#bogus
/*
#endif */
#endif
#elifndef ONE
#error taken
#elifdef ONE
int taken;
#endif
int *use = &taken;

#if !__has_include(<stddef.h>) || __has_include("absent.h") || !__has_builtin(__builtin_expect) || __has_builtin(nothing)
#error queries
#endif
#if !__has_attribute(__aligned__) || __has_attribute(nothing) || !__has_extension(c_static_assert) || __is_identifier(int)
#error queries
#endif

#if 1 / 0 // expected-error {{division by zero in preprocessor expression}}
#endif
#if UNSET // expected-warning {{'UNSET' is not defined, evaluates to 0}}
#endif
#if UNSET(1) // expected-error {{function-like macro 'UNSET' is not defined}}
#endif
#if 1.5 // expected-error {{floating point literal in preprocessor expression}}
#endif
#if 1 2 // expected-error {{token is not a valid binary operator in a preprocessor subexpression}}
#else
#else // expected-error {{#else after #else}}
#endif ONE // expected-warning {{extra tokens at end of #endif directive}}
#endif // expected-error {{#endif without #if}}
#ifdef ONE // expected-error {{unterminated conditional directive}}
