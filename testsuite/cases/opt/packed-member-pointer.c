// A plain pointer to a packed member claims more alignment than the address has. The program must still link.
// RUN: %execute-aarch64 -w %s
// RUN: %execute-x86_64 -w %s
struct __attribute__((packed)) S { long first; char tag; long value; };
static char pad = 1;
static struct S s = {1, 2, 3};

int main(void) {
  long *first = &s.first, *value = &s.value;
  *value += *first + pad++;
  return s.value != 5;
}
