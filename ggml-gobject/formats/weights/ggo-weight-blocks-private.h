/* Weights that files lay out in another way than tensors do. Each function gives a lazy constant,
 * which rearranges the bytes of other constants as it is read. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

/* The floats that the U8 @bytes stand for, without rounding: BF16 for E8M0, and otherwise F16. */
GgoTensor *ggo_weight_widen (GgoTensor *bytes, GgoByteFloat encoding, GError **error);

/* Each matrix is cut into tiles with a scale each. Those at its ends may be partial. */
typedef struct
{
  gint64 height;
  gint64 width;
} GgoTiles;

/* @bytes are U8 matrices of E4M3 floats, and @scales has an F32 for each of their @tiles. The
 * result is FP8, or F32 if no blocks of that type fit the rows and the tiles. */
GgoTensor *ggo_weight_join_fp8 (GgoTensor *bytes, GBytes *scales, GgoTiles tiles, GError **error);

/* @pairs are U8 of [..., n, 16], with two neighbouring floats in each, and @exponents are U8 of
 * [..., n]. The result is MXFP4 of [..., 32 n]. */
GgoTensor *ggo_weight_join_mxfp4 (GgoTensor *pairs, GgoTensor *exponents, GError **error);
