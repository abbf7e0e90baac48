// Without optimisation gdb shows every variable, whichever version of DWARF and whichever assembler is used.
// RUN: %debug-all %s -O0 -g
// RUN: %debug-all %s -O0 -gdwarf-4 -fPIC -ffunction-sections -fno-asynchronous-unwind-tables
// RUN: %debug-all %s -O0 -g -DNEEDS_ASSEMBLER

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef NEEDS_ASSEMBLER
asm(".text");
#endif

enum colour { RED, GREEN = 5, BLUE = -1 };
enum { UNUSED_CONSTANT = 77 };
typedef float float4 __attribute__((vector_size(16)));
typedef struct node {
  struct node *next;
  const char *label;
  union { uint32_t whole; uint8_t bytes[4]; };
  int low : 3, : 2;
  unsigned high : 9;
} node;
struct large { long cells[9]; };
struct never_defined;

int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
extern long alias_of_grid __attribute__((alias("grid")));
static const volatile short hidden = -4;
static const int folded = 9, unused[] = {7, 8};
struct never_defined *handle;

static inline __attribute__((always_inline)) int twice(int operand) {
  int doubled = 2 * operand;
  return doubled;
}

int variadic(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  int first = va_arg(arguments, int);
  va_end(arguments);
  return twice(first) + hidden + folded;
}

long inner(struct large by_value, node *list, float4 lanes, char letter, int rows, int (*callback)(int, ...)) {
  static unsigned calls = 40;
  static double never_used = 2.5;
  struct local { double ratio; enum colour colour; } local = {0.25, BLUE};
  _Alignas(64) long double precise = 1.5L;
  _Complex float z = __builtin_complex(1.0f, -2.0f);
  _Atomic int shared = 6;
  bool flag = true;
  int never_read = 12;
  int matrix[rows][2];
  for (int row = 0; row < rows; row++) {
    matrix[row][0] = row, matrix[row][1] = -row;
    if (row < 2)
      continue; // at_continue
  }
  calls++;
  {
    char letter = 'z';
    callback(1, 21);
  }
  return by_value.cells[8]; // after_block
}

int main(void) {
  node last = {0, "last", {0x01010101}, -2, 300};
  node first = {&last, "first"};
  struct large large = {{[8] = 88}};
  return inner(large, &first, (float4){1, 2, 3, 4.5}, 'q', 3, variadic) != 88;
}

// GDB: break inner
// GDB: continue
// CHECK: inner (by_value=..., list=0x{{.*}}, lanes=..., letter=113 'q', rows=3, callback=0x{{.*}} <variadic>)
// CHECK-NEXT: struct local
// GDB: next
// CHECK-NEXT: long double precise
// GDB: tbreak %line(at_continue)
// GDB: continue
// CHECK: continue;
// GDB: print row
// CHECK-NEXT: = 0
// GDB: tbreak twice
// GDB: continue
// GDB: next
// CHECK: return doubled;
// GDB: backtrace
// CHECK-NEXT: #0 twice (operand=21)
// CHECK-NEXT: #1 variadic (count=1)
// CHECK-NEXT: #2 0x{{.*}} in inner
// CHECK-NEXT: #3 0x{{.*}} in main ()
// GDB: info locals
// CHECK-NEXT: doubled = 42
// GDB: up 2
// CHECK: callback(1, 21);
// GDB: info locals
// CHECK-NEXT: letter = 122 'z'
// CHECK-NEXT: calls = 41
// CHECK-NEXT: never_used = 2.5
// CHECK-NEXT: local = {ratio = 0.25, colour = BLUE}
// CHECK-NEXT: precise = 1.5
// CHECK-NEXT: z = 1 + -2i
// CHECK-NEXT: shared = 6
// CHECK-NEXT: flag = true
// CHECK-NEXT: never_read = 12
// CHECK-NEXT: matrix = {{[{][{]}}0, 0}, {1, -1}, {2, -2}}
// GDB: print *list->next
// CHECK-NEXT: = {next = 0x0, label = 0x{{.*}} "last", {whole = 16843009, bytes = "\001\001\001\001"}, low = -2, high = 300}
// GDB: print lanes
// CHECK-NEXT: = {1, 2, 3, 4.5}
// GDB: print grid
// CHECK-NEXT: = {{[{][{]}}1, 2, 3}, {4, 5, 6}}
// GDB: print hidden + UNUSED_CONSTANT
// CHECK-NEXT: = 73
// GDB: print folded + unused[1]
// CHECK-NEXT: = 17
// GDB: whatis hidden
// CHECK-NEXT: type = const volatile short
// GDB: whatis list
// CHECK-NEXT: type = node *
// GDB: whatis variadic
// CHECK-NEXT: type = int (int, ...)
// GDB: tbreak %line(after_block)
// GDB: continue
// CHECK: return by_value
// GDB: print letter
// CHECK-NEXT: = 113 'q'
// GDB: set variable by_value.cells[8] += 1
// GDB: finish
// CHECK: Value returned is ${{.*}} = 89
