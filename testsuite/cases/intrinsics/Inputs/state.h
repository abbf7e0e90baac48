// Room for four vectors of 512 bits in each operand.
struct __attribute__((aligned(16))) state {
  unsigned char inputs[16][256], output[256], memory[2048];
};

struct call {
  const char *name, *inputs;
  void (*run)(struct state *);
};
