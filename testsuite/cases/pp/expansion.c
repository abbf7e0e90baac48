// Rescanning, stringizing and pasting, at their corners.
// RUN: %vcc -E -P %s | FileCheck --match-full-lines %s

#define self self + 1
#define ping(x) x pong
#define pong(x) ping(x)
#define call(f) f(call)
#define same(x) x
#define nothing
// CHECK: self + 1; self + 1;
self; same(same(self));
// CHECK: 1 2 pong;
ping(1)(2);
// CHECK: call; same (1);
call(same); same nothing (1);

#define quote(...) #__VA_ARGS__
#define text(...) quote(__VA_ARGS__)
// CHECK: "a + \"b\\n\" '\\''" "" "1 , 2" "a b" "-+"
quote(  a /**/ +
  "b\n" '\'' ) quote() quote(1 , 2) text(a nothing b) text(same(-)same(+))

#define join(a, b, c) a ## b ## c
// CHECK: 123 23 13 3 ; <<= 1e+ L"x" selfish
join(1,2,3) join(,2,3) join(1,,3) join(,,3) join(,,); join(<,<,=) join(1,e,+) join(L,"x",) join(self,i,sh)

#define log(format, rest...) print(format, ## rest)
// CHECK: print("a") print("a",) print("a",1, 2)
log("a") log("a",) log("a",1, 2)

#define optional(first, ...) [first __VA_OPT__(: first ## first __VA_ARGS__)]
#define quoted(...) #__VA_OPT__(x __VA_ARGS__)
// CHECK: [a ] [a ] [a : aa b] "" "x y"
optional(a) optional(a, nothing) optional(a, b) quoted() quoted(y)

// Tokens that meet only in the output stay apart.
// CHECK: - - + + a b / * 1 .
same(-)- +same(+) same(a)b /same(*) same(1).

// CHECK: 1 3
same(1
#ifdef self
     3
#else
     4
#endif
)

#define value 1
#pragma push_macro("value")
#undef value
#define value 2
// CHECK: 2
value
#pragma pop_macro("value")
// CHECK: 1 0 1
value __COUNTER__ __COUNTER__

#define act(x) _Pragma(#x)
// CHECK: #pragma omp simd "q"
act(omp simd "q")

#line 700 "elsewhere.c"
// CHECK: "elsewhere.c" 701
__FILE__ __LINE__
