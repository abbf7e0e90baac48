#line 1 "a\"\n.globl evil\n"
char text[] = "\"\n.globl evil\n\\";
int named __asm__("x\";.globl evil;# y") = 1;
int spaced __asm__("a b,c") = 2;

#ifndef __NVPTX__
int placed __attribute__((section("s\"\n.globl evil\n,x"))) = 1;
#endif

const char *file(void) { return __FILE__ + named + spaced; }
