// A static table of distances between labels needs no relocation.
// RUN: %execute-all %s
// RUN: %vcc -O2 -S -o %t.s %s && clang-22 %t.s -o %t && %t

static int run(const unsigned char *program) {
  static const int distances[] = {0, &&twice - &&increment, &&stop - &&increment};
  int value = 0;
#define NEXT goto *(&&increment + distances[*program++])
  NEXT;
increment:
  value++;
  NEXT;
twice:
  value *= 2;
  NEXT;
stop:
  return value;
}

int main(void) { return run((const unsigned char[]){0, 1, 0, 1, 1, 2}) != 12; }
