/* Checks the kernels of each CPU level against the portable ones, and times them.
 *
 * A family is a file check-FAMILY.c:
 *
 *   CHECK_FAMILY (example)
 *   {
 *     if (check_kernel (tested->example.scale != previous->example.scale, "scale"))
 *       {
 *         float *x = check_floats (n, -1, 1);
 *         float *expected = check_alloc (n * sizeof (float));
 *         float *actual = check_alloc (n * sizeof (float));
 *
 *         portable->example.scale (expected, x, n);
 *         tested->example.scale (actual, x, n);
 *         check_close (actual, expected, n, 1e-6, 0);
 *         CHECK_BENCH (n, "element", tested->example.scale (actual, x, n));
 *       }
 *   }
 *
 * It is called once for each level that the CPU has, the portable one included. @previous is the
 * level below, or all zeros. Meanwhile gge_kernels equals @tested. */
#pragma once

#include "base/error.h"
#include "kernels/kernels.h"

#include <stddef.h>

typedef void (*CheckFunc) (const GgeKernels *tested,
                           const GgeKernels *previous,
                           const GgeKernels *portable);

void check_register (const char *family, CheckFunc func);

#define CHECK_FAMILY(family)                                                                       \
  static void check_family (const GgeKernels *, const GgeKernels *, const GgeKernels *);           \
  __attribute__ ((constructor)) static void register_family (void)                                 \
  {                                                                                                \
    check_register (#family, check_family);                                                        \
  }                                                                                                \
  static void check_family (const GgeKernels *tested, const GgeKernels *previous,                  \
                            const GgeKernels *portable)

/* Ends the last kernel's check. If @is_new at this level, begins that of the named kernel, with
 * the random sequence restarted. Returns @is_new. */
bool check_kernel (bool is_new, const char *format, ...) GGE_PRINTF (2, 3);

/* @size bytes of NaN, aligned to 64, between guards. When the kernel's check ends, the guards are
 * verified and the memory is freed. Under AddressSanitizer, reading a guard fails too. */
void *check_alloc (size_t size);
void *check_bytes (size_t size);                        /* the same, random */
float *check_floats (int64_t n, float low, float high); /* the same, uniform in a range */

uint32_t check_random (void);
int64_t check_random_range (int64_t low, int64_t high); /* both included */

/* These report a failure of the current kernel, and return whether all was well. */
bool check_fail (const char *format, ...) GGE_PRINTF (1, 2);
bool check_equal (const void *actual, const void *expected, size_t size);
/* Allows @absolute + @relative * |expected|. NaN matches NaN, and an infinity only itself. */
bool check_close (const float *actual,
                  const float *expected,
                  int64_t n,
                  double relative,
                  double absolute);

/* With --bench, times @call, which handles @count of @unit. Otherwise does nothing. */
#define CHECK_BENCH(count, unit, call)                                                             \
  for (int64_t n_calls_; (n_calls_ = check_bench_next ((double) (count), unit)) > 0;)              \
    for (; n_calls_ > 0; n_calls_--)                                                               \
  call

int64_t check_bench_next (double count, const char *unit);
