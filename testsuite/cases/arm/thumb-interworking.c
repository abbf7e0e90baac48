// Calls, tail calls, calls through pointers and returns all cross between A32 and Thumb code.
// RUN: clang-22 --target=arm-linux-gnueabihf -mthumb -O2 -DTHUMB -c -o thumb.o %s
// RUN: %execute-arm %s thumb.o

int thumb_twice(int (*function)(int), int value);
int thumb_increment(int value);
int arm_tail_call(int value);

#ifdef THUMB
int thumb_increment(int value) { return value + 1; }
int thumb_twice(int (*function)(int), int value) { return arm_tail_call(function(function(value))); }
#else
int (*volatile pointer)(int) = thumb_increment;

int arm_tail_call(int value) { return thumb_increment(value); }
static int arm_through_pointer(int value) { return pointer(2 * pointer(value)); }

int main(void) { return thumb_twice(arm_through_pointer, 1) != 14; }
#endif
