/* Data types. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */

/* X (name, kind, bytes, id in GGUF or -1). A BOOL is written as 0 or 1, and read as true unless 0. */
#define GGE_FOREACH_PLAIN_TYPE(X) \
  X (F32,  FLOAT,    4,  0) \
  X (F16,  FLOAT,    2,  1) \
  X (BF16, FLOAT,    2, 30) \
  X (I8,   SIGNED,   1, 24) \
  X (I16,  SIGNED,   2, 25) \
  X (I32,  SIGNED,   4, 26) \
  X (I64,  SIGNED,   8, 27) \
  X (U8,   UNSIGNED, 1, -1) \
  X (U16,  UNSIGNED, 2, -1) \
  X (U32,  UNSIGNED, 4, -1) \
  X (U64,  UNSIGNED, 8, -1) \
  X (BOOL, BOOL,     1, -1)

/* X (name, elements in a block, bytes in a block, id in GGUF, header's offset, header's bytes).
 * The header holds the scales of the whole block, at its start or its end, and is 16-bit fields or
 * one byte. The other bytes are a multiple of four.
 *
 * A new type is a row at the end, a member of GgoDataType, and a file in kernels/types/. */
#define GGE_FOREACH_QUANTIZED_TYPE(X) \
  X (Q4_0,     32,  18,  2,   0, 2) \
  X (Q4_1,     32,  20,  3,   0, 4) \
  X (Q5_0,     32,  22,  6,   0, 2) \
  X (Q5_1,     32,  24,  7,   0, 4) \
  X (Q8_0,     32,  34,  8,   0, 2) \
  X (Q2_K,    256,  84, 10,  80, 4) \
  X (Q3_K,    256, 110, 11, 108, 2) \
  X (Q4_K,    256, 144, 12,   0, 4) \
  X (Q5_K,    256, 176, 13,   0, 4) \
  X (Q6_K,    256, 210, 14, 208, 2) \
  X (IQ4_NL,   32,  18, 20,   0, 2) \
  X (IQ4_XS,  256, 136, 23,   0, 4) \
  X (IQ2_XXS, 256,  66, 16,   0, 2) \
  X (IQ2_XS,  256,  74, 17,   0, 2) \
  X (IQ2_S,   256,  82, 22,   0, 2) \
  X (IQ3_XXS, 256,  98, 18,   0, 2) \
  X (IQ3_S,   256, 110, 21,   0, 2) \
  X (IQ1_S,   256,  50, 19,   0, 2) \
  X (IQ1_M,   256,  56, 29,   0, 0) \
  X (TQ1_0,   256,  54, 34,  52, 2) \
  X (TQ2_0,   256,  66, 35,  64, 2) \
  X (MXFP4,    32,  17, 39,   0, 1) \
  X (NVFP4,    64,  36, 40,   0, 0) \
  X (Q1_0,    128,  18, 41,   0, 2) \
  X (Q2_0,     64,  18, 42,   0, 2) \
  X (FP8,      32,  36, -1,   0, 0)

/* The order means nothing: ask for a type's kind. */
typedef enum
{
  GGE_TYPE_INVALID,
#define GGE_MEMBER(name, ...) GGE_TYPE_##name,
  GGE_FOREACH_PLAIN_TYPE (GGE_MEMBER)
  GGE_FOREACH_QUANTIZED_TYPE (GGE_MEMBER)
#undef GGE_MEMBER
  GGE_N_TYPES
} GgeType;

/* clang-format on */

typedef enum
{
  GGE_KIND_NONE,
  GGE_KIND_FLOAT,
  GGE_KIND_SIGNED,
  GGE_KIND_UNSIGNED,
  GGE_KIND_BOOL,
  GGE_KIND_QUANTIZED,
} GgeKind;

/* A plain type is one whose blocks hold one element. */
typedef struct
{
  const char *name;
  GgeKind kind;
  int block_length; /* elements */
  int block_size;   /* bytes */
  int alignment;
  int gguf_id; /* -1 if GGUF has no such type */
} GgeTypeInfo;

#define GGE_MAX_BLOCK_LENGTH 256

extern const GgeTypeInfo gge_types[GGE_N_TYPES];

static inline bool
gge_type_is_quantized (GgeType type)
{
  return gge_types[type].kind == GGE_KIND_QUANTIZED;
}

/* Floats of any width, and quantized types: all that is computed in F32. */
static inline bool
gge_type_is_real (GgeType type)
{
  return gge_types[type].kind == GGE_KIND_FLOAT || gge_type_is_quantized (type);
}

static inline bool
gge_type_is_integer (GgeType type)
{
  return gge_types[type].kind == GGE_KIND_SIGNED || gge_types[type].kind == GGE_KIND_UNSIGNED;
}

/* The bytes that @n elements take. @n is a whole number of blocks, and may be negative. */
static inline int64_t
gge_type_bytes (GgeType type, int64_t n)
{
  const GgeTypeInfo *info = &gge_types[type];

  return (info->block_length == 1 ? n : n / info->block_length) * info->block_size;
}

/* The type of a result computed from @a and @b, or GGE_TYPE_INVALID if they do not mix.
 * Equal types give that type, quantized ones count as F32, and F32 absorbs narrow floats. */
GgeType gge_type_combine (GgeType a, GgeType b);
