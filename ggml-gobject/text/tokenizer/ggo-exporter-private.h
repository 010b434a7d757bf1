/* What the two halves of the export to GGUF share. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

typedef enum
{
  GGO_EXPORT_BYTE_LEVEL,
  GGO_EXPORT_SENTENCE_PIECE,
  GGO_EXPORT_UNIGRAM,
  GGO_EXPORT_WORD_PIECE,
} GgoExportKind;

typedef struct
{
  const GgoPipeline *pipeline;
  const GgoJson *options, *merges; /* of the model */
  GPtrArray *normalizers;          /* of GgoJson, with sequences flattened */
  GPtrArray *splitters;
  GgoExportKind kind;
  gint32 n_tokens;
  GgoWeightWriter *writer;
  GgoWork *work;
} GgoExporter;

/* Both consume the floating @value. */
void ggo_exporter_set (const GgoExporter *self, const char *key, GVariant *value);
void ggo_exporter_set_strings (const GgoExporter *self, const char *key, GVariant *value);
/* Adds to a builder of "aay" for ggo_exporter_set_strings(), since a token may hold a NUL. */
void ggo_exporter_add_string (GVariantBuilder *strings, const GString *text);
void ggo_exporter_refuse (const GgoExporter *self, const char *part);

/* Writes the model, and the keys that stand for its normalizer and pre-tokenizer. */
void ggo_exporter_write_stages (const GgoExporter *self);
