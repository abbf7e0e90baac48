# Prints a program of a size that people do not write: awk -v shape=NAME -v n=SIZE -f huge.awk
# Its `main` returns 0 if the program computes what it should. `cargo xtask bench limits` times the same programs.

# Prints the text for each number from `first` to `last`, with that number for each `@`.
function each(text, first, last,    pieces, count, i, j) {
  count = split(text, pieces, "@")
  for (i = first; i <= last; i++) {
    for (j = 1; j < count; j++) printf "%s%d", pieces[j], i
    print pieces[count]
  }
}

function all(text) { each(text, 0, n - 1) }

function expect(condition) { print "int main(void) { return !(" condition "); }" }

BEGIN {
  print "#define N " n
  print "#define APART __attribute__((noinline))"
  print "unsigned sink; volatile unsigned one = 1;"
  print "APART unsigned note(unsigned x) { return sink += x; }"
  print "#define TOTAL (unsigned)(N * (N - 1ULL) / 2)"

  if (shape == "sum") {
    print "APART unsigned f(unsigned x) { return 0"; all("+ (x ^ @)"); print "; }"
    expect("f(one - 1) == TOTAL")
  } else if (shape == "condition") {
    print "APART int f(unsigned x) { return 0"; all("|| x == @ * 7"); print "; }"
    expect("f(one * (N - 1) * 7) && !f(one)")
  } else if (shape == "else-if") {
    print "APART unsigned f(unsigned x) {"; all("if (x < @ * 3) return note(@) * x; else"); print "return 0; }"
    expect("f(one * 10) == 40")
  } else if (shape == "dense-switch") {
    print "APART unsigned f(unsigned x) { switch (x) {"; all("case @: return note(@ * 7);"); print "} return 0; }"
    expect("f(one * (N - 1)) == (N - 1) * 7")
  } else if (shape == "sparse-switch") {
    print "APART unsigned f(unsigned x) { switch (x) {"; all("case @ * 1009: return @;"); print "} return 0; }"
    expect("f(one * (N - 1) * 1009) == N - 1 && !f(one)")
  } else if (shape == "falling-switch") {
    print "APART unsigned f(unsigned x, unsigned y) { switch (x) {"; all("case @: y += x ^ @;"); print "} return y; }"
    expect("f(one - 1, 0) == TOTAL")
  } else if (shape == "interpreter") {
    print "APART unsigned f(const int *code, unsigned a) { for (;;) switch (*code++) {"
    all("case @: a = a * 2 + @; break;"); print "default: return a; } }"
    expect("f((const int[]){5, N - 1, -1}, one) == N + 13")
  } else if (shape == "initialiser") {
    print "int a[] = {"; all("@,"); print "};"
    expect("a[one * (N - 1)] == N - 1")
  } else if (shape == "strings") {
    print "const char *a[] = {"; all("\"@\","); print "};"
    expect("a[one * 42][1] == '2'")
  } else if (shape == "last-byte") {
    print "char a[N] = {[N - 1] = 1};"
    expect("a[one * (N - 1)] && !a[N - 2]")
  } else if (shape == "macro") {
    print "#define TEN(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \\"
    print "  __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__"
    for (list = "7"; 10 ^ levels++ < n;) list = "TEN(" list ")"
    print "int a[] = {" list "};"
    expect("sizeof a == N * sizeof *a && a[one * (N - 1)] == 7")
  } else if (shape == "functions") {
    all("unsigned f@(unsigned x) { return x * @ + 1; }")
    expect("f" (n - 1) "(one) == N")
  } else if (shape == "caller") {
    all("static void f@(void) { note(@); }"); print "APART void f(void) {"; all("f@();"); print "}"
    expect("(f(), sink == TOTAL)")
  } else if (shape == "call-chain") {
    print "unsigned f0(unsigned x) { return x; }"
    for (i = 1; i < n; i++) print "unsigned f" i "(unsigned x) { return f" (i - 1) "(x) + 1; }"
    expect("f99(one) == 100")
  } else if (shape == "live" || shape == "live-vectors") {
    print shape == "live" ? "typedef unsigned T;" : "typedef float T __attribute__((vector_size(16)));"
    print "T a[N] = {{1}}; APART void f(volatile T *p) {"; all("T v@ = p[@];"); print "note(1);"; all("p[N - 1 - @] = v@;"); print "}"
    expect("(f(a), a[N - 1]" (shape == "live" ? "" : "[0]") " == 1)")
  } else if (shape == "live-branches") {
    print "unsigned a[N] = {[N - 1] = 1}; APART void f(volatile unsigned *p) {"
    all("unsigned v@ = p[@];"); all("if (v@) note(v@ + @);"); print "}"
    expect("(f(a), sink == N)")
  } else {
    print "#error no such shape"
  }
}
