#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

/**
 * GgoDataType:
 * @GGO_DATA_TYPE_INVALID: no type; every function refuses it
 * @GGO_DATA_TYPE_F32: IEEE 754 single precision
 * @GGO_DATA_TYPE_F16: IEEE 754 half precision
 * @GGO_DATA_TYPE_BF16: the upper half of a single-precision number
 * @GGO_DATA_TYPE_I8: signed 8-bit integer
 * @GGO_DATA_TYPE_I16: signed 16-bit integer
 * @GGO_DATA_TYPE_I32: signed 32-bit integer
 * @GGO_DATA_TYPE_I64: signed 64-bit integer
 * @GGO_DATA_TYPE_U8: unsigned 8-bit integer
 * @GGO_DATA_TYPE_U16: unsigned 16-bit integer
 * @GGO_DATA_TYPE_U32: unsigned 32-bit integer
 * @GGO_DATA_TYPE_U64: unsigned 64-bit integer
 * @GGO_DATA_TYPE_BOOL: a byte that is 0 or 1
 * @GGO_DATA_TYPE_Q4_0: blocks of 32 4-bit values, with a scale
 * @GGO_DATA_TYPE_Q4_1: blocks of 32 4-bit values, with a scale and a minimum
 * @GGO_DATA_TYPE_Q5_0: blocks of 32 5-bit values, with a scale
 * @GGO_DATA_TYPE_Q5_1: blocks of 32 5-bit values, with a scale and a minimum
 * @GGO_DATA_TYPE_Q8_0: blocks of 32 8-bit values, with a scale
 * @GGO_DATA_TYPE_Q2_K: blocks of 256 2-bit values, with quantized scales
 * @GGO_DATA_TYPE_Q3_K: blocks of 256 3-bit values, with quantized scales
 * @GGO_DATA_TYPE_Q4_K: blocks of 256 4-bit values, with quantized scales
 * @GGO_DATA_TYPE_Q5_K: blocks of 256 5-bit values, with quantized scales
 * @GGO_DATA_TYPE_Q6_K: blocks of 256 6-bit values, with quantized scales
 * @GGO_DATA_TYPE_IQ4_NL: blocks of 32 4-bit indices into a fixed table, with a scale
 * @GGO_DATA_TYPE_IQ4_XS: blocks of 256 4-bit indices into a fixed table, with a scale for each 32
 *
 * The type of a tensor's elements.
 *
 * The quantized types have ggml's layouts. Their blocks run along the last axis, whose length
 * is a whole number of blocks.
 */
/**
 * GGO_DATA_TYPE_IQ2_XXS:
 *
 * Blocks of 256 values from a codebook, at 2.06 bits each.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_IQ2_XS:
 *
 * Blocks of 256 values from a codebook, at 2.31 bits each.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_IQ2_S:
 *
 * Blocks of 256 values from a codebook, at 2.56 bits each.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_IQ3_XXS:
 *
 * Blocks of 256 values from a codebook, at 3.06 bits each.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_IQ3_S:
 *
 * Blocks of 256 values from a codebook, at 3.44 bits each.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_IQ1_S:
 *
 * Blocks of 256 values from a codebook, at 1.56 bits each.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_IQ1_M:
 *
 * Blocks of 256 values from a codebook, at 1.75 bits each.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_TQ1_0:
 *
 * Blocks of 256 ternary values, five to a byte, with a scale.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_TQ2_0:
 *
 * Blocks of 256 ternary values, four to a byte, with a scale.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_MXFP4:
 *
 * Blocks of 32 4-bit floats, with a power of two as scale.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_NVFP4:
 *
 * Blocks of 64 4-bit floats, with an 8-bit scale for each 16.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_Q1_0:
 *
 * Blocks of 128 signs, with a scale.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_Q2_0:
 *
 * Blocks of 64 2-bit values, with a scale.
 *
 * Since: 0.2
 */
/**
 * GGO_DATA_TYPE_FP8:
 *
 * Blocks of an F32 scale and 32 8-bit floats (E4M3). This is how a model holds FP8 weights, whose
 * scales files keep in other tensors. No file format has this type.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_DATA_TYPE_INVALID,
  GGO_DATA_TYPE_F32,
  GGO_DATA_TYPE_F16,
  GGO_DATA_TYPE_BF16,
  GGO_DATA_TYPE_I8,
  GGO_DATA_TYPE_I16,
  GGO_DATA_TYPE_I32,
  GGO_DATA_TYPE_I64,
  GGO_DATA_TYPE_U8,
  GGO_DATA_TYPE_U16,
  GGO_DATA_TYPE_U32,
  GGO_DATA_TYPE_U64,
  GGO_DATA_TYPE_BOOL,
  GGO_DATA_TYPE_Q4_0,
  GGO_DATA_TYPE_Q4_1,
  GGO_DATA_TYPE_Q5_0,
  GGO_DATA_TYPE_Q5_1,
  GGO_DATA_TYPE_Q8_0,
  GGO_DATA_TYPE_Q2_K,
  GGO_DATA_TYPE_Q3_K,
  GGO_DATA_TYPE_Q4_K,
  GGO_DATA_TYPE_Q5_K,
  GGO_DATA_TYPE_Q6_K,
  GGO_DATA_TYPE_IQ4_NL,
  GGO_DATA_TYPE_IQ4_XS,
  GGO_DATA_TYPE_IQ2_XXS,
  GGO_DATA_TYPE_IQ2_XS,
  GGO_DATA_TYPE_IQ2_S,
  GGO_DATA_TYPE_IQ3_XXS,
  GGO_DATA_TYPE_IQ3_S,
  GGO_DATA_TYPE_IQ1_S,
  GGO_DATA_TYPE_IQ1_M,
  GGO_DATA_TYPE_TQ1_0,
  GGO_DATA_TYPE_TQ2_0,
  GGO_DATA_TYPE_MXFP4,
  GGO_DATA_TYPE_NVFP4,
  GGO_DATA_TYPE_Q1_0,
  GGO_DATA_TYPE_Q2_0,
  GGO_DATA_TYPE_FP8,
} GgoDataType;

GGO_AVAILABLE_IN_ALL
const char *ggo_data_type_get_name (GgoDataType type);
GGO_AVAILABLE_IN_ALL
int ggo_data_type_get_block_n_elements (GgoDataType type);
GGO_AVAILABLE_IN_ALL
int ggo_data_type_get_block_byte_size (GgoDataType type);

G_END_DECLS
