/* Reads a tokenizer's keys from GGUF metadata, and keeps the first failure. */
#pragma once

#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

typedef struct
{
  GgoPipeline *pipeline;
  GgoWeightTable *table;
  GgoWork *work;
} GgoImporter;

/* The value of @key if it has @type, or else NULL. */
GVariant *ggo_importer_get (const GgoImporter *self, const char *key, const char *type);
/* The same, but these fail for a value of another type. */
GVariant *ggo_importer_get_checked (const GgoImporter *self, const char *key, const char *type);
gboolean ggo_importer_get_boolean (const GgoImporter *self, const char *key, gboolean fallback);
const char *
ggo_importer_get_string (const GgoImporter *self, const char *key, const char *fallback);

/* A token, or -1. A missing key falls back on the token of that @spelling, if there is one. */
gint32 ggo_importer_get_id (const GgoImporter *self, const char *key, const char *spelling);
/* A number for each of @count tokens, or NULL if the file has none of that @type. */
gconstpointer ggo_importer_get_numbers (const GgoImporter *self,
                                        const char *key,
                                        const char *type,
                                        gsize size,
                                        gsize count);

/* An array for ggo_importer_copy_string(), or NULL once the work has failed. */
GVariant *ggo_importer_get_strings (const GgoImporter *self, const char *key);
/* Sets @out to string @i, which may hold NUL. One that is not UTF-8 comes out empty. */
void ggo_importer_copy_string (GVariant *strings, gsize i, GString *out);

/* Adds the stages of @document to the pipeline, and frees it. */
void ggo_importer_take_stages (const GgoImporter *self, GgoJsonDocument *document);
#define ggo_importer_add_stages(self, ...)                                                         \
  ggo_importer_take_stages (self, ggo_stages_parse (__VA_ARGS__))

/* In ggo-pipeline-ranks.c. Reads the vocabulary and the stages, and makes a BPE without scores. */
gboolean ggo_importer_read_ranks (const GgoImporter *self);
