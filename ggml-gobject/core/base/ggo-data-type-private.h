/* What the engine's table says about a type. The order of GgoDataType's members means nothing. */
#pragma once

#include "ggml-gobject/core/base/ggo-data-type.h"

G_BEGIN_DECLS

/* All three are FALSE for a value that is no type. A real type is a float or quantized. */
gboolean ggo_data_type_is_float (GgoDataType type);
gboolean ggo_data_type_is_quantized (GgoDataType type);
gboolean ggo_data_type_is_real (GgoDataType type);

/* -1 if GGUF has no such type. */
int ggo_data_type_get_gguf_id (GgoDataType type);

/* GGO_DATA_TYPE_INVALID if we have no such type. */
GgoDataType ggo_data_type_from_gguf_id (guint32 id);

G_END_DECLS
