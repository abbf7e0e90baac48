// A store through one name of an object is seen through its other names.
// RUN: %execute-all %s
int cells[4] = {1};
extern int strong[4] __attribute__((alias("cells")));
extern int weak[4] __attribute__((weak, alias("cells")));
int position;

int main(void) {
  strong[position] = 2;
  cells[position] = 3;
  if (strong[position] != 3) return 1;
  weak[position] = 4;
  return cells[position] != 4;
}
