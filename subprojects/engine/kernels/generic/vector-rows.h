/* Turns a level's lists of functions into row kernels. The including file has
 *
 * - DEFINE_FUNCTION (name, value), which defines compute_NAME (x, y) on its own vector type;
 * - map (compute_NAME, form, out, a, b, n), its one loop over a run. */
#pragma once

#include "kernels/vector.h"

#define GGE_DEFINE_ROW(name, form, second)                                                         \
  static void row_##name##_##form (float *out, const float *a, const float *b, int64_t n)          \
  {                                                                                                \
    map (compute_##name, GGE_FORM_##form, out, a, second, n);                                      \
  }

#define GGE_DEFINE_UNARY_ROW(name, value, cost)                                                    \
  DEFINE_FUNCTION (name, value)                                                                    \
  GGE_DEFINE_ROW (name, VECTORS, a)

#define GGE_DEFINE_BINARY_ROW(name, value, cost)                                                   \
  DEFINE_FUNCTION (name, value)                                                                    \
  GGE_DEFINE_ROW (name, VECTORS, b)                                                                \
  GGE_DEFINE_ROW (name, SCALAR_A, b)                                                               \
  GGE_DEFINE_ROW (name, SCALAR_B, b)

#define GGE_INSTALL_UNARY_ROW(name, value, cost)                                                   \
  kernels->rows[GGE_FN_##name] = (GgeRowKernel){ { row_##name##_VECTORS }, cost };

#define GGE_INSTALL_BINARY_ROW(name, value, cost)                                                  \
  kernels->rows[GGE_FN_##name] =                                                                   \
      (GgeRowKernel){ { row_##name##_VECTORS, row_##name##_SCALAR_A, row_##name##_SCALAR_B },      \
                      cost };

/* The conversions of the 16-bit type @name, over the level's loops @widen (@how, values, halves, n)
 * and narrow (narrow_NAME, halves, values, n). */
#define GGE_DEFINE_HALF(name, widen, how)                                                          \
  static void name##_to_f32 (float *values, const void *halves, int64_t n)                         \
  {                                                                                                \
    widen (how, values, halves, n);                                                                \
  }                                                                                                \
  static void name##_from_f32 (void *halves, const float *values, int64_t n)                       \
  {                                                                                                \
    narrow (narrow_##name, halves, values, n);                                                     \
  }

#define GGE_INSTALL_HALF(name)                                                                     \
  kernels->name##_to_f32 = name##_to_f32;                                                          \
  kernels->name##_from_f32 = name##_from_f32;
