// An array length is evaluated once, where its declarator stands.
// RUN: %execute-all %s
#define CHECK(condition) if (!(condition)) return __LINE__

static int corner(int rows, int columns, int grid[rows++][columns]) { return grid[rows - 2][columns - 1]; }

int main(void) {
  int n = 2;
  typedef int Row[n++];
  Row first, grid[n];
  n = 100;
  CHECK(sizeof first == 2 * sizeof(int) && sizeof grid == 6 * sizeof(int));
  grid[2][1] = 7;
  Row *row = grid;
  row += 2;
  CHECK((*row)[1] == 7 && row - grid == 2 && corner(3, 2, grid) == 7);
  n = 3;
  CHECK(sizeof(char[n++][2]) == 6 && n == 4);
  CHECK(sizeof grid[n++ - 4] == sizeof first && n == 5);
  CHECK((char *)((char(*)[n++])grid + 1) == (char *)grid + 5 && n == 6);
  __typeof__(grid) same;
  CHECK(sizeof same == sizeof grid && _Alignof(Row) == _Alignof(int));
}
