/* How a folder's weights were quantized: “quantization_config” in config.json. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"

typedef struct
{
  gboolean is_stated;   /* and so an FP8 weight must have scales */
  gint64 tile_sizes[2]; /* the rows and columns that share one, or 0 */
} GgoQuantization;

/* @config is the whole document. Fails for any way but FP8 and MXFP4. */
gboolean ggo_quantization_read (GgoQuantization *self, const GgoJson *config, GError **error);
