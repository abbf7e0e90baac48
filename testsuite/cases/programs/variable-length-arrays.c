// Multi-dimensional VLAs, sizes fixed at the declaration, and storage released on continue and goto.
// RUN: %execute-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

static volatile int three = 3;
static char *volatile escaped;
static NOINLINE int trace(int n, int m, int a[static n][m]) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += a[i][m - 1 - i];
  return sum + sizeof *a;
}
int main(void) {
  int n = three;
  typedef int row[++n];
  n = 100;
  row grid[three];
  CHECK(sizeof(row) == 16 && sizeof grid == 48 && &grid[2] - grid == 2);
  for (int i = 0; i < 12; i++) grid[i / 4][i % 4] = i;
  CHECK(trace(three, 4, grid) == 3 + 6 + 9 + 16);
  int rounds = 0;
again:
  for (int i = 0; i < 1000; i++) {
    char big[three << 16];
    escaped = big;
    escaped[0] = escaped[sizeof big - 1] = 1;
    if (i < three) continue;
    if (++rounds < 1000) goto again;
    break;
  }
  CHECK(rounds == 1000 && grid[2][3] == 11);
  return 0;
}
