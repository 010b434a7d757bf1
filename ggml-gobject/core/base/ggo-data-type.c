#include "ggml-gobject/core/base/ggo-data-type.h"

#include "graph/type.h"

G_STATIC_ASSERT ((int) GGO_DATA_TYPE_BOOL == (int) GGE_TYPE_BOOL);
G_STATIC_ASSERT ((int) GGO_DATA_TYPE_IQ4_XS == (int) GGE_N_TYPES - 1);

static const GgeTypeInfo *
get_info (GgoDataType type)
{
  static const GgeTypeInfo invalid = { .name = "INVALID" };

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
