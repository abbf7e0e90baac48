// glibc's headers keep their meaning: packed, mode, transparent_union, asm labels, fortified and generic macros.
// RUN: %execute-all -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_FORTIFY_SOURCE=2 %s -lm
#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile double one = 1;
int main(void) {
#ifdef __x86_64__
  CHECK(sizeof(struct epoll_event) == 12);
#else
  CHECK(sizeof(struct epoll_event) == 16);
#endif
  CHECK(sizeof(register_t) == sizeof(void *));
  struct sockaddr_in address;
  socklen_t length = sizeof address;
  CHECK(getsockname(-1, &address, &length) == -1);
  int (*query)(int, struct sockaddr *, socklen_t *) = getpeername;
  __typeof__(getpeername) *same = query;
  CHECK(query(-1, (struct sockaddr *)&address, &length) == -1 && same(-1, &address, &length) == -1);
  struct stat status;
  CHECK(!stat(".", &status) && S_ISDIR(status.st_mode));
  char text[16];
  int n = one;
  strcpy(text, "ab");
  memcpy(text + 2, "cd", 2 + n);
  CHECK(snprintf(text + 4, 8, "%x", htons(0x1234 * n)) == 4 && !strcmp(text, "abcd3412"));
  CHECK(toupper(text[n]) == 'B' && isdigit(text[4 * n]));
  CHECK(fpclassify(one * 1e-310) == FP_SUBNORMAL && isinf(-HUGE_VAL * one) && !isgreater(NAN, one));
  assert(n == 1);
  return 0;
}
