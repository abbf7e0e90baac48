// Vector types named for their lanes, and ways to state something for several of them.

#define VECTOR(name, lane, count) typedef lane name __attribute__((vector_size(sizeof(lane) * count)))
VECTOR(s8x8, signed char, 8);
VECTOR(s8x16, signed char, 16);
VECTOR(u8x8, unsigned char, 8);
VECTOR(u8x16, unsigned char, 16);
VECTOR(s16x4, short, 4);
VECTOR(s16x8, short, 8);
VECTOR(u16x4, unsigned short, 4);
VECTOR(u16x8, unsigned short, 8);
VECTOR(s32x2, int, 2);
VECTOR(s32x4, int, 4);
VECTOR(u32x2, unsigned, 2);
VECTOR(u32x4, unsigned, 4);
VECTOR(s64x1, long long, 1);
VECTOR(s64x2, long long, 2);
VECTOR(u64x1, unsigned long long, 1);
VECTOR(u64x2, unsigned long long, 2);
VECTOR(f32x2, float, 2);
VECTOR(f32x4, float, 4);

#define CONVERT __builtin_convertvector

// Each lane width below 64 bits, in a D register and then in a Q register.
#define SIGNED(X) X(s8x8) X(s8x16) X(s16x4) X(s16x8) X(s32x2) X(s32x4)
#define UNSIGNED(X) X(u8x8) X(u8x16) X(u16x4) X(u16x8) X(u32x2) X(u32x4)

// A narrow type, the type that it widens to, and its lane width.
#define SIGNED_PAIRS(X) X(s8x8, s16x8, 8) X(s16x4, s32x4, 16) X(s32x2, s64x2, 32)
#define UNSIGNED_PAIRS(X) X(u8x8, u16x8, 8) X(u16x4, u32x4, 16) X(u32x2, u64x2, 32)
