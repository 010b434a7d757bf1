#include "ggml-gobject/models/checkpoint/ggo-quantization-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define SECTION "quantization_config"

static gboolean
refuse (const char *key, const char *value, GError **error)
{
  g_set_error (
      error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
      _ ("The weights were quantized in a way that is not supported: “%s” of “quantization_config” "
         "in config.json is “%.200s”. Use FP8, MXFP4 or the original weights, or a GGUF file"),
      key, value);
  return FALSE;
}

static gboolean
require_text (const GgoJson *object, const char *key, const char *wanted, GError **error)
{
  const char *text = ggo_json_get_string (object, key, "missing");

  return g_str_equal (text, wanted) || refuse (key, text, error);
}

static void
read_tiles (GgoQuantization *self, const GgoJson *sizes)
{
  for (gsize i = 0; i < 2 && ggo_json_length (sizes) == 2; i++)
    self->tile_sizes[i] = CLAMP (ggo_json_to_int (ggo_json_at (sizes, i), 0), 0, G_MAXINT);
}

static gboolean
read_compressed_tensors (GgoQuantization *self, const GgoJson *section, GError **error)
{
  const GgoJson *groups = ggo_json_get (section, "config_groups");
  const GgoJson *sparsity = ggo_json_get (section, "sparsity_config");

  if (!g_str_equal (ggo_json_get_string (section, "format", ""), "naive-quantized") &&
      !require_text (section, "format", "float-quantized", error))
    return FALSE;
  if (ggo_json_length (sparsity) > 0 && !require_text (sparsity, "format", "dense", error))
    return FALSE;
  if (ggo_json_length (ggo_json_get (section, "transform_config")) > 0)
    return refuse ("transform_config", _ ("not empty"), error);

  for (gsize i = 0; i < ggo_json_length (groups); i++)
    {
      const GgoJson *weights = ggo_json_get (ggo_json_at (groups, i), "weights");

      if (!require_text (weights, "type", "float", error))
        return FALSE;
      if (ggo_json_to_int (ggo_json_get (weights, "num_bits"), 0) != 8)
        return refuse ("num_bits", _ ("not 8"), error);
      read_tiles (self, ggo_json_get (weights, "block_structure"));
    }
  return TRUE;
}

gboolean
ggo_quantization_read (GgoQuantization *self, const GgoJson *config, GError **error)
{
  static const char *const plain_methods[] = { "fp8", "fbgemm_fp8", "mxfp8", "mxfp4", NULL };
  const GgoJson *section = ggo_json_get (config, SECTION);
  const char *method;

  if (ggo_json_type (section) == GGO_JSON_NULL)
    section = ggo_json_get (ggo_json_get (config, "text_config"), SECTION);
  *self = (GgoQuantization){ .is_stated = ggo_json_type (section) != GGO_JSON_NULL };
  if (!self->is_stated)
    return TRUE;

  read_tiles (self, ggo_json_get (section, "weight_block_size"));
  method = ggo_json_get_string (section, "quant_method", "missing");
  if (g_str_equal (method, "compressed-tensors"))
    return read_compressed_tensors (self, section, error);
  if (g_str_equal (method, "modelopt"))
    return require_text (section, "quant_algo", "FP8", error);
  return g_strv_contains (plain_methods, method) || refuse ("quant_method", method, error);
}
