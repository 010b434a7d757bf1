/* Every operator of the engine, with its inputs. Parameters, where there are any, are declared
 * in the header named after the operator's file. */
#pragma once

#include "graph/op.h"
#include "ops/elementwise/elementwise.h"

extern const GgeOp gge_op_where; /* condition, a, b */
extern const GgeOp gge_op_copy;  /* x: the same elements, dense and aligned */
extern const GgeOp gge_op_cast;  /* x; parameters: the GgeType to cast to */

extern const GgeOp gge_op_reshape;   /* x */
extern const GgeOp gge_op_permute;   /* x */
extern const GgeOp gge_op_slice;     /* x */
extern const GgeOp gge_op_broadcast; /* x */

extern const GgeOp gge_op_concat;     /* parts...; parameters: the axis, an int */
extern const GgeOp gge_op_take;       /* x, indices; parameters: the axis, an int */
extern const GgeOp gge_op_write;      /* state, value, position; parameters: the axis, an int */
extern const GgeOp gge_op_write_ring; /* the same */
extern const GgeOp gge_op_select;     /* index, branches... */

extern const GgeOp gge_op_matmul;         /* a, b */
extern const GgeOp gge_op_indexed_matmul; /* x, weights, indices */

/* Linear quantization. The parameters of the product are its GgeType, which is I32 or F32. */
extern const GgeOp gge_op_quantize;       /* x, scale, zero point */
extern const GgeOp gge_op_dequantize;     /* the same */
extern const GgeOp gge_op_integer_matmul; /* a, b, and the zero point of each */
extern const GgeOp gge_op_unpack_blocks;  /* codes, scales, zero points */

extern const GgeOp gge_op_sum;    /* x */
extern const GgeOp gge_op_mean;   /* x */
extern const GgeOp gge_op_prod;   /* x */
extern const GgeOp gge_op_max;    /* x */
extern const GgeOp gge_op_min;    /* x */
extern const GgeOp gge_op_argmax; /* x */
extern const GgeOp gge_op_argmin; /* x */

extern const GgeOp gge_op_softmax;     /* x */
extern const GgeOp gge_op_log_softmax; /* x */
extern const GgeOp gge_op_layer_norm;  /* x */
extern const GgeOp gge_op_rms_norm;    /* x */
extern const GgeOp gge_op_rope;        /* x, positions, frequencies */
extern const GgeOp gge_op_attention;   /* query, key, value, then any of length, sinks, mask */

/* query, key, value, state, log decay, then beta if given */
extern const GgeOp gge_op_linear_attention;

/* Parameters: in ops/lanes.h. */
extern const GgeOp gge_op_take_along_axis; /* x, indices; parameters: the axis, an int */
extern const GgeOp gge_op_scatter;         /* x, indices, updates */
extern const GgeOp gge_op_cumsum;          /* x */
extern const GgeOp gge_op_top_k;           /* x */

/* Parameters: a GgeWindow. */
extern const GgeOp gge_op_conv;           /* x, weight, then bias if given */
extern const GgeOp gge_op_conv_transpose; /* x, weight, then bias if given */
extern const GgeOp gge_op_max_pool;       /* x */
extern const GgeOp gge_op_average_pool;   /* x */

/* No inputs. Parameters: a GgeResizeAxis. */
extern const GgeOp gge_op_resize_sources; /* I64 [taps, results]; if nearest, [results] */
extern const GgeOp gge_op_resize_weights; /* F32 [taps, results] */
extern const GgeOp gge_op_resize_band;    /* F32 [results, gge_resize_find_sources()] */
extern const GgeOp gge_op_resize_inside;  /* BOOL [results]: whether it lies within the input */

extern const GgeOp gge_op_resample_filter; /* no inputs */
extern const GgeOp gge_op_resample;        /* x, which is F32 and has an axis; its filter */
