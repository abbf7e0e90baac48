// Each declaration adds to what the visible ones have said.
// RUN: %execute-all -D_GNU_SOURCE %s
#include <sys/socket.h>

// glibc declares the address as a transparent union.
int bind(int socket, const struct sockaddr *address, socklen_t length) { return socket + address->sa_family + length; }

int tentative[];
int tentative[3];
int sum();
int sum(int first, int second) { return first + second; }

int main(void) {
  extern char later[10];
  {
    extern char later[];
    _Static_assert(sizeof later == 10 && sizeof tentative == 3 * sizeof(int), "");
  }
  struct sockaddr address = {.sa_family = 2};
  return bind(1, &address, 4) != 7 || sum(1.5, later[0]) != 6;
}

char later[10] = {5};
