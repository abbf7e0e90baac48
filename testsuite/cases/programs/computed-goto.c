// A threaded interpreter: a static table of label addresses, with values live across indirect jumps.
// RUN: %execute-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

enum { PUSH, SWAP_ADD, LOOP, HALT };
static volatile unsigned char program[] = {PUSH, 30, SWAP_ADD, LOOP, 2, HALT};
int main(void) {
  static const void *const handlers[] = {&&push, &&swap_add, &&loop, &&halt};
  unsigned pc = 0, counter = 0, a = 0, b = 1;
  double steps = 0;
#define NEXT goto *handlers[program[pc++]]
  NEXT;
push:
  counter = program[pc++];
  NEXT;
swap_add: {
  unsigned old = a;
  a = b, b += old, steps += 0.5;
  NEXT;
}
loop:
  pc = --counter ? program[pc] : pc + 1;
  NEXT;
halt:
  CHECK(a == 832040 && b == 1346269 && steps == 15);
  return 0;
}
