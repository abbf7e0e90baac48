// Constructors run by priority, and destructors after `main`.
// RUN: %execute-all %s

void _Exit(int);

static int trace;

__attribute__((constructor)) static void last(void) { trace = trace * 10 + 3; }
__attribute__((constructor(1000))) static void second(void) { trace = trace * 10 + 2; }
__attribute__((constructor(200))) static void first(void) { trace = trace * 10 + 1; }
__attribute__((destructor)) static void finish(void) { _Exit(trace != 1234); }

int main(void) {
  trace = trace * 10 + 4;
  return 1;
}
