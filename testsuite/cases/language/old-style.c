/* C89: old-style definitions, implicit int and implicit declarations.
   RUN: %execute-all -std=c89 -w %s
*/
static total;

mixed(c, f, p, implicit) char c; float f; int p[]; { return c + (int)f + p[1] + implicit + sizeof c + sizeof f; }

int narrow(short);
int narrow(s) short s; { return s; }

main() {
  static int pair[] = {1, 2};
  total = mixed(0x101, 2.5, pair, 4) + later(1) + strlen("abc");
  return total != 19 || narrow(-2) != -2;
}

later(n) { return n + 1; }
