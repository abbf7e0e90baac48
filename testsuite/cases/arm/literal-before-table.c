// A literal that is loaded just before a jump table's dispatch does not come between the two.
// RUN: %execute-arm %s

volatile double total;
volatile int chosen;

__attribute__((noinline)) int choose(int selector) {
  total += 1000.5;
  switch (selector) {
  case 0: return chosen + 3;
  case 1: return chosen * 5;
  case 2: return chosen - 7;
  case 3: return chosen ^ 9;
  case 4: return chosen << 2;
  case 5: return chosen | 64;
  case 6: return -chosen;
  default: return 0;
  }
}

int main(void) {
  static const int expected[] = {13, 50, 3, 3, 40, 74, -10, 0};
  chosen = 10;
  for (int selector = 0; selector < 8; selector++)
    if (choose(selector) != expected[selector])
      return 1;
  return total != 8 * 1000.5;
}
