// Two names for one object are never taken for two objects, even if the alias is declared after its use.
// RUN: %execute-all %s

int first, row[4];
extern int second;
extern int column[4] __attribute__((alias("row")));

int main(void) {
  first = 1, second = 2;
  row[1] = 3, column[1] = 4;
  int *volatile address = &second;
  return first != 2 || row[1] != 4 || address != &first || &first != &second;
}

extern int second __attribute__((alias("first")));
