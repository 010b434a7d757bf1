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
