#pragma once

#include <stdint.h>

#define GGE_N_ELEMENTS(array) (sizeof (array) / sizeof ((array)[0]))
#define GGE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GGE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GGE_CLAMP(x, low, high) GGE_MIN (GGE_MAX (x, low), high)
#define GGE_INLINE static inline __attribute__ ((always_inline))
#define GGE_PRAGMA(text) _Pragma (#text)

/* Unrolls all of the next loop, which has up to @most turns. Given a count, clang unrolls by it
 * before inlining has made the bounds constants, and then keeps sums in memory. */
#ifdef __clang__
#define GGE_UNROLL_ALL(most) GGE_PRAGMA (clang loop unroll (full))
#else
#define GGE_UNROLL_ALL(most) GGE_PRAGMA (GCC unroll most)
#endif

#define GGE_CACHE_LINE 64

static inline int64_t
gge_div_ceil (int64_t a, int64_t b)
{
  return (a + b - 1) / b;
}

static inline int64_t
gge_round_up (int64_t a, int64_t multiple)
{
  return gge_div_ceil (a, multiple) * multiple;
}
