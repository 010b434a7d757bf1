/* Data types. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum
{
  GGE_TYPE_INVALID,
  GGE_TYPE_F32,
  GGE_TYPE_F16,
  GGE_TYPE_BF16,
  GGE_TYPE_I8,
  GGE_TYPE_I16,
  GGE_TYPE_I32,
  GGE_TYPE_I64,
  GGE_TYPE_U8,
  GGE_TYPE_U16,
  GGE_TYPE_U32,
  GGE_TYPE_U64,
  GGE_TYPE_BOOL, /* a byte; we write 0 or 1, and read anything but 0 as true */
  GGE_TYPE_Q4_0,
  GGE_TYPE_Q4_1,
  GGE_TYPE_Q5_0,
  GGE_TYPE_Q5_1,
  GGE_TYPE_Q8_0,
  GGE_TYPE_Q2_K,
  GGE_TYPE_Q3_K,
  GGE_TYPE_Q4_K,
  GGE_TYPE_Q5_K,
  GGE_TYPE_Q6_K,
  GGE_TYPE_IQ4_NL,
  GGE_TYPE_IQ4_XS,
  GGE_N_TYPES
} GgeType;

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
