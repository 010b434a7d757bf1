/* Reads and writes runs of elements of any type, for operators that compute in one.
 * Element i lies at @offset + i * @stride elements from view->data, which need not be
 * aligned. Runs with stride 1 take SIMD kernels. */
#pragma once

#include "graph/shape.h"

/* Any type, also quantized. */
void gge_load_f32 (const GgeView *view, int64_t offset, int64_t stride, int64_t n, float *values);

/* Integer and boolean types. U64 keeps its bits. */
void gge_load_i64 (const GgeView *view, int64_t offset, int64_t stride, int64_t n, int64_t *values);

/* Any plain type; a quantized one only in whole blocks with stride 1. To integers, values are
 * truncated and saturate, and NaN gives 0. */
void
gge_store_f32 (const GgeView *view, int64_t offset, int64_t stride, int64_t n, const float *values);

/* Integer types, which wrap, and boolean. */
void gge_store_i64 (const GgeView *view,
                    int64_t offset,
                    int64_t stride,
                    int64_t n,
                    const int64_t *values);

/* The same kind of run, in memory that need not belong to a view. */
typedef struct
{
  void *data;
  GgeType type;
  int64_t offset;
  int64_t stride;
} GgeRun;

/* Copies @n elements between runs that do not overlap, converting as the functions above do.
 * Within one type the bytes are kept, and a quantized one moves in whole blocks with stride 1. */
void gge_convert (const GgeRun *to, const GgeRun *from, int64_t n);

/* Estimated nanoseconds for each element of gge_convert(), and for the call. */
double gge_convert_get_cost (GgeType to, GgeType from, int64_t from_stride);
#define GGE_CONVERT_CALL_NS 8.0

/* Calls an inline @function with the size of a plain @type as a constant last argument. */
#define GGE_WITH_ELEMENT_SIZE(type, function, ...)                                                 \
  (gge_types[type].block_size == 1   ? function (__VA_ARGS__, 1)                                   \
   : gge_types[type].block_size == 2 ? function (__VA_ARGS__, 2)                                   \
   : gge_types[type].block_size == 4 ? function (__VA_ARGS__, 4)                                   \
                                     : function (__VA_ARGS__, 8))
