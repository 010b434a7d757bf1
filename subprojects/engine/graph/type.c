#include "graph/type.h"

#define PLAIN(name, kind, size, id)                                                                \
  [GGE_TYPE_##name] = { #name, GGE_KIND_##kind, 1, size, size, id },
#define QUANTIZED(name, length, size, id, ...)                                                     \
  [GGE_TYPE_##name] = { #name, GGE_KIND_QUANTIZED, length, size, 1, id },

/* clang-format off */
const GgeTypeInfo gge_types[GGE_N_TYPES] = {
  [GGE_TYPE_INVALID] = { "INVALID", GGE_KIND_NONE, 1, 1, 1, -1 },
  GGE_FOREACH_PLAIN_TYPE (PLAIN)
  GGE_FOREACH_QUANTIZED_TYPE (QUANTIZED)
};
/* clang-format on */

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
