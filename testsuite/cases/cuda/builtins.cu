// The integer, conversion and 16-bit float functions, cache hints and inline PTX.
// RUN: %execute-ptx %s

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <float.h>
#include <math.h>
#include <stdint.h>

#define CHECK(c) do { if (!(c)) { *status = __LINE__; return; } } while (0)

__device__ volatile int one = 1;
__device__ int4 cells[2] = {{1, 2, 3, 4}};

extern "C" __global__ void test(int *status) {
  const uint32_t word = 0x00f01200 * one;
  CHECK(__popc(word) == 6 && __clz(word) == 8 && __ffs(word) == 10 && __ffsll(one - 1) == 0 && __brev(word) == 0x00480f00);
  CHECK(__mulhi(-one, 5) == -1 && __umul64hi(~0ULL, 3 * one) == 2 && __mul24(-one, 7) == -7 && __sad(-3, one, 10) == 14);
  CHECK(__byte_perm(word, 0xaabbccdd, 0x7421) == 0xaaddf012 && __funnelshift_l(word, one, 12) == 0x100f);
  CHECK(__dp4a(-one, 0x01020304, 100) == 90 && __vaddus4(word, 0x01200101) == 0x01ff1301 && __vsubss2(0x80007fff, one * 0x1ffff) == 0x80007fff);
  CHECK(__hadd(0x7fffffff, 0x7ffffffe + one) == 0x7fffffff && min(-one, 2u) == 2 && max(-one, 2) == 2 && llabs(-one) == 1);

  const float x = 2.5f * one;
  CHECK(__float2int_rn(x) == 2 && __float2int_ru(x) == 3 && __float2uint_rd(-x) == 0 && __int2float_rz(0x7fffffff * one) == 2147483520.0f);
  CHECK(__fadd_ru(one, FLT_MIN) == 1 + FLT_EPSILON && __saturatef(x) == 1 && __float_as_int(x) == 0x40200000 && __double2hiint(x) == 0x40040000);
  CHECK(fmaxf(NAN, x) == x && copysignf(x, -0.0f) == -x && isinf(x / 0) && signbit(-x) && roundf(x) == 3 && rintf(x) == 2);

  const half h = __float2half(2051.0f * one);
  const nv_bfloat16 b = __float2bfloat16(259.0f * one);
  CHECK(__half_as_ushort(h) == 0x6802 && __hadd(h, h) == 4104 && h / (half)3 == 684 && __hlt(-h, h));
  CHECK(__bfloat16_as_ushort(b) == 0x4382 && b * b == 67584 && __hfma(b, b, -b) == 67584 && __hisnan(__float2bfloat16(NAN * one)));
  // Rounding these to a float first would land on a tie.
  CHECK(__double2bfloat16(257.0 + 0x1p-40 * one) == 258 && __int2bfloat16_rn((257 << 20) + one) == 258 << 20);
  CHECK(__hfma((nv_bfloat16)(7.0f * one), (nv_bfloat16)37.0f, (nv_bfloat16)-0x1p-100f) == 258);
  const half2 pair = __floats2half2_rn(x, -1);
  const float2 squares = __half22float2(__hfma2(pair, pair, __float2half2_rn(1)));
  CHECK(squares.x == 7.25f && squares.y == 2 && __high2float(__lowhigh2highlow(pair)) == x);
  CHECK(__low2float(__hmul2(__float2bfloat162_rn(x), __floats2bfloat162_rn(2, 3))) == 5);

  const int4 cell = __ldcs(cells + one - 1);
  __stcg(cells + 1, make_int4(cell.w, cell.z, cell.y, cell.x));
  CHECK(__ldcv(&cells[1].x) == 4 && __ldg(&cells[0].y) == 2);

  unsigned lane, sum = 5;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("{ .reg .b32 t; shl.b32 t, %1, %2; add.u32 %0, %0, t; }" : "+r"(sum) : "r"(word), "n"(4));
  CHECK(lane == 0 && sum == 0x0f012005);
}
