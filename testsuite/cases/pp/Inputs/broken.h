#define INNER(x) (x)->absent
#define OUTER(x) INNER(x)
struct s { int a; };
int f(struct s *p) { return OUTER(p); }
