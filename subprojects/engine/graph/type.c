#include "graph/type.h"

#define PLAIN(name, kind, size) [GGE_TYPE_##name] = { #name, GGE_KIND_##kind, 1, size, size }
#define BLOCKS(name, length, size)                                                                 \
  [GGE_TYPE_##name] = { #name, GGE_KIND_QUANTIZED, length, size, 1 }

const GgeTypeInfo gge_types[GGE_N_TYPES] = {
  [GGE_TYPE_INVALID] = { "INVALID", GGE_KIND_NONE, 1, 1, 1 },
  PLAIN (F32, FLOAT, 4),
  PLAIN (F16, FLOAT, 2),
  PLAIN (BF16, FLOAT, 2),
  PLAIN (I8, SIGNED, 1),
  PLAIN (I16, SIGNED, 2),
  PLAIN (I32, SIGNED, 4),
  PLAIN (I64, SIGNED, 8),
  PLAIN (U8, UNSIGNED, 1),
  PLAIN (U16, UNSIGNED, 2),
  PLAIN (U32, UNSIGNED, 4),
  PLAIN (U64, UNSIGNED, 8),
  PLAIN (BOOL, BOOL, 1),
  BLOCKS (Q4_0, 32, 18),
  BLOCKS (Q4_1, 32, 20),
  BLOCKS (Q5_0, 32, 22),
  BLOCKS (Q5_1, 32, 24),
  BLOCKS (Q8_0, 32, 34),
  BLOCKS (Q2_K, 256, 84),
  BLOCKS (Q3_K, 256, 110),
  BLOCKS (Q4_K, 256, 144),
  BLOCKS (Q5_K, 256, 176),
  BLOCKS (Q6_K, 256, 210),
  BLOCKS (IQ4_NL, 32, 18),
  BLOCKS (IQ4_XS, 256, 136),
};

GgeType
gge_type_combine (GgeType a, GgeType b)
{
  if (gge_type_is_quantized (a))
    a = GGE_TYPE_F32;
  if (gge_type_is_quantized (b))
    b = GGE_TYPE_F32;

  if (a == b)
    return a;
  if (gge_type_is_real (a) && gge_type_is_real (b) && (a == GGE_TYPE_F32 || b == GGE_TYPE_F32))
    return GGE_TYPE_F32;
  return GGE_TYPE_INVALID;
}
