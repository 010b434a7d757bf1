/* Writes a tokenizer's keys, and keeps the first failure. */
#include "ggml-gobject/text/tokenizer/ggo-exporter-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

/* Consumes the floating @value. */
static void
set_as (const GgoExporter *self, const char *key, GVariant *value, GgoMetadataType type)
{
  g_autoptr (GVariant) own = g_variant_ref_sink (value);

  if (ggo_work_poll (self->work))
    ggo_work_check (self->work, ggo_weight_writer_set_metadata_as (self->writer, key, own, type,
                                                                   self->work->error));
}

void
ggo_exporter_set (const GgoExporter *self, const char *key, GVariant *value)
{
  set_as (self, key, value, GGO_METADATA_TYPE_NONE);
}

void
ggo_exporter_set_strings (const GgoExporter *self, const char *key, GVariant *value)
{
  set_as (self, key, value, GGO_METADATA_TYPE_STRING);
}

void
ggo_exporter_add_string (GVariantBuilder *strings, const GString *text)
{
  g_variant_builder_add_value (
      strings, g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, text->str, text->len, 1));
}

void
ggo_exporter_refuse (const GgoExporter *self, const char *part)
{
  if (!self->work->failed)
    ggo_work_fail (
        self->work, GGO_ERROR_UNSUPPORTED,
        _ ("GGUF has no name for this tokenizer's %s, so the file would give other tokens"), part);
}
