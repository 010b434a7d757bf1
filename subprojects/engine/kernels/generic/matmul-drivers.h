/* Makes multiply_TYPE() and dot_TYPE() for each float type. The including file has defined
 * multiply(), and either dot(), or dot_columns() and DOT_COLUMNS. */
#pragma once

#include "kernels/matmul-private.h"

#ifdef DOT_COLUMNS
GGE_INLINE void
dot (const GgeProduct *p, GgeType type)
{
  int column = 0;

  for (; column + DOT_COLUMNS <= p->n_columns; column += DOT_COLUMNS)
    dot_columns (p, type, column, DOT_COLUMNS);
  for (; column < p->n_columns; column++)
    dot_columns (p, type, column, 1);
}
#endif

#define DEFINE_KERNELS(TYPE)                                                                       \
  static void multiply_##TYPE (const GgeProduct *p) { multiply (p, GGE_TYPE_##TYPE); }             \
  static void dot_##TYPE (const GgeProduct *p) { dot (p, GGE_TYPE_##TYPE); }

DEFINE_KERNELS (F32)
DEFINE_KERNELS (F16)
DEFINE_KERNELS (BF16)
