// Under _FORTIFY_SOURCE, a write to an object of known size goes through the checking function.
// RUN: %vcc -O2 -D_FORTIFY_SOURCE=2 -S -o - %s | FileCheck %s
#include <stdio.h>
#include <string.h>

char buffer[16];

// CHECK-LABEL: unknown_count:
// CHECK: __memcpy_chk
void unknown_count(const char *source, size_t count) { memcpy(buffer + 4, source, count); }

// CHECK-LABEL: text:
// CHECK: __strcpy_chk
void text(const char *source) { strcpy(buffer, source); }

// CHECK-LABEL: formatted:
// CHECK: __sprintf_chk
void formatted(int number) { sprintf(buffer, "%d", number); }

// CHECK-LABEL: known_to_fit:
// CHECK-NOT: _chk
void known_to_fit(const char *source) { memcpy(buffer, source, 8); }
