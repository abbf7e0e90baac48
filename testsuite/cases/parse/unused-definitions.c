// RUN: %clang_cc1 -fsyntax-only -Wall -verify %s

static int forgotten(void) { return 1; } // expected-warning {{unused function 'forgotten'}}
static int spare; // expected-warning {{unused variable 'spare'}}
static const char *label = ""; // expected-warning {{unused variable 'label'}}

static int called(void);
static int in_table(void) { return called(); }
static int called(void) { return 2; }
int (*table[])(void) = {in_table};

static void aliased(void) {}
void other_name(void) __attribute__((alias("aliased")));
__attribute__((constructor)) static void at_start(void) {}
[[maybe_unused]] static int excused;

#pragma clang diagnostic ignored "-Wunused-function"
static void silenced(void) {}
