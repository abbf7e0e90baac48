CFLAGS = -O2 -pthread
CPPFLAGS = -MMD -MP
LDLIBS = -lm
main: main.o sum.o answer.o
-include *.d
