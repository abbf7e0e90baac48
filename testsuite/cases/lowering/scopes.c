// Every way out of a scope runs its cleanups, last first, and frees its variable-length arrays.
// RUN: %execute-all %s
#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define TRACED(name, digit) int name __attribute__((cleanup(record))) = digit

static long trace;
static void record(int *digit) { trace = trace * 10 + *digit; }

static void jumps(int way) {
  TRACED(outer, 1);
  for (int i = 0; i < 2; i++) {
    TRACED(first, 2);
    TRACED(second, 3);
    if (way == 0) break;
    if (way == 1) continue;
    if (way == 2) goto out;
    return;
  }
  trace = trace * 10 + 4;
out:;
}

struct pair { int a, b; };
static void spoil(struct pair *pair) { pair->a = 0; }
static struct pair returned_before_cleanup(void) {
  struct pair pair __attribute__((cleanup(spoil))) = {5, 6};
  return pair;
}

static int array_is_freed(volatile int length) {
  char *first = 0;
  int rounds = 0;
again:;
  char array[length];
  if (!first) first = array;
  if (++rounds < 100) goto again;
  return first == array;
}

int main(void) {
  static const long expected[] = {3241, 323241, 321, 321};
  for (int way = 0; way < 4; way++) {
    trace = 0;
    jumps(way);
    CHECK(trace == expected[way]);
  }
  CHECK(returned_before_cleanup().a == 5);
  CHECK(array_is_freed(1000));
  trace = 0;
  CHECK(({ TRACED(inner, 7); trace; }) == 0 && trace == 7);
  return 0;
}
