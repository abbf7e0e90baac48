// At every instruction of an optimised build, a variable is optimised out or has a value that it has on that line
// without optimisation. Most variables are shown somewhere, and every backtrace reaches `main`.
// RUN: %compare-values-all %s

typedef int lanes __attribute__((vector_size(16)));
struct point { int x; short y; double weight; };

volatile int sink, seed = 3;
int table[8] = {5, -2, 9, 14, 0, 7, 21, 3};

__attribute__((noinline)) void finished(void) { sink = 0; }

__attribute__((noinline)) int opaque(int value) {
  sink = value;
  return value ^ 5;
}

static inline int clamp(int value, int low, int high) {
  int result = value;
  if (value < low)
    result = low;
  else if (value > high)
    result = high;
  return result;
}

static inline void shift(struct point *point, int by) {
  point->x += by;
  point->y -= by;
}

__attribute__((noinline)) int loops(int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    int element = table[i];
    sum += clamp(element, 1, 8);
  }
  for (int j = 0; j < 3; j++) {
    int twice = 2 * j + sum;
    sum = opaque(twice);
  }
  int a = 1, b = count;
  while (a < 20) {
    int next = a + b;
    a = b;
    b = next;
  }
  return sum + a;
}

__attribute__((noinline)) int pressure(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  int k = opaque(a) + j, l = opaque(b) - i;
  int m = opaque(c) * h, n = opaque(d) ^ g;
  a = opaque(k + l);
  return a + b + c + d + e + f + g + h + i + j + k + l + m + n;
}

__attribute__((noinline)) double aggregates(struct point start, float scale) {
  struct point moved = start;
  shift(&moved, seed);
  long long wide = moved.x * 0x100000001LL;
  unsigned char narrow = moved.y;
  float scaled = scale * narrow;
  opaque(narrow);
  moved.weight += scaled;
  opaque(wide >> 32);
  return moved.weight + wide;
}

__attribute__((noinline)) int vectors(int start) {
  lanes ramp = {start, start + 1, 2, 3};
  lanes total = {1, 1, 1, 1};
  for (int round = 0; round < start; round++) {
    total += ramp;
    opaque(total[1]);
  }
  return total[0] + total[3];
}

__attribute__((noinline)) void fill(int *cells) { cells[1] += seed; }

__attribute__((noinline)) int memory(int choice) {
  int cells[2] = {choice, 4};
  fill(cells);
  cells[0] = 8;
  sink = choice;
  cells[0] = 9;
  fill(cells);
  int state = choice > 2 ? 1 : 0;
  if (state)
    choice = opaque(cells[0]);
  if (state)
    choice += 11;
  switch (choice & 3) {
  case 0: state = 40; break;
  case 1: state = opaque(7); break;
  default: state = cells[1];
  }
  return state + choice;
}

// On x86-64 a division is two instructions, and the first overwrites the third argument.
__attribute__((noinline)) unsigned divide(unsigned addend, unsigned divisor, unsigned dividend) {
  return dividend % divisor + addend;
}

int main(void) {
  int n = seed;
  struct point origin = {n, 20, 0.5};
  int total = loops(n + 1);
  total += pressure(n, 2, 3, 4, 5, 6, 7, 8, 9, total);
  total += aggregates(origin, 1.5f) > 0;
  total += vectors(n);
  total += memory(n);
  total += memory(n - 2);
  total += divide(1, n, 50);
  finished();
  return total == 0;
}
