#include "ggml-gobject/core/base/ggo-data-type-private.h"

#include "graph/type.h"

#define ASSERT_SAME(name, ...)                                                                     \
  G_STATIC_ASSERT ((int) GGO_DATA_TYPE_##name == (int) GGE_TYPE_##name);

GGE_FOREACH_PLAIN_TYPE (ASSERT_SAME)
GGE_FOREACH_QUANTIZED_TYPE (ASSERT_SAME)

static const GgeTypeInfo *
get_info (GgoDataType type)
{
  static const GgeTypeInfo invalid = { .name = "INVALID", .gguf_id = -1 };

  return type != GGO_DATA_TYPE_INVALID && (guint) type < GGE_N_TYPES ? &gge_types[type] : &invalid;
}

/**
 * ggo_data_type_get_name:
 * @type: a data type
 *
 * Gets the name by which messages call @type, such as "F32" or "Q4_K".
 *
 * Returns: the name, or "INVALID"
 */
const char *
ggo_data_type_get_name (GgoDataType type)
{
  return get_info (type)->name;
}

/**
 * ggo_data_type_get_block_n_elements:
 * @type: a data type
 *
 * Gets the number of elements that are stored together.
 *
 * Returns: 1 unless @type is quantized, or 0 if it is invalid
 */
int
ggo_data_type_get_block_n_elements (GgoDataType type)
{
  return get_info (type)->block_length;
}

/**
 * ggo_data_type_get_block_byte_size:
 * @type: a data type
 *
 * Gets the size of a block, which is that of an element unless @type is quantized.
 *
 * Returns: the size in bytes, or 0 if @type is invalid
 */
int
ggo_data_type_get_block_byte_size (GgoDataType type)
{
  return get_info (type)->block_size;
}

gboolean
ggo_data_type_is_float (GgoDataType type)
{
  return get_info (type)->kind == GGE_KIND_FLOAT;
}

gboolean
ggo_data_type_is_quantized (GgoDataType type)
{
  return get_info (type)->kind == GGE_KIND_QUANTIZED;
}

gboolean
ggo_data_type_is_real (GgoDataType type)
{
  return ggo_data_type_is_float (type) || ggo_data_type_is_quantized (type);
}

int
ggo_data_type_get_gguf_id (GgoDataType type)
{
  return get_info (type)->gguf_id;
}

GgoDataType
ggo_data_type_from_gguf_id (guint32 id)
{
  for (int type = 0; type < GGE_N_TYPES; type++)
    if (gge_types[type].gguf_id == (gint64) id)
      return (GgoDataType) type;
  return GGO_DATA_TYPE_INVALID;
}
