/* GGUF: a header of metadata and tensor descriptions, then the tensors' data, each aligned. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define GGO_GGUF_MAGIC "GGUF"
#define GGO_GGUF_DEFAULT_ALIGNMENT 32
#define GGO_GGUF_ARRAY 9 /* the one value type that is no GgoMetadataType */

#define GGO_GGUF_KEY_ALIGNMENT "general.alignment"
#define GGO_GGUF_KEY_SPLIT_INDEX "split.no"
#define GGO_GGUF_KEY_SPLIT_COUNT "split.count"
#define GGO_GGUF_KEY_SPLIT_TENSORS "split.tensors.count"

/* Past one of these, the error is GGO_ERROR_LIMIT. */
#define GGO_GGUF_MAX_HEADER_SIZE ((gsize) 256 << 20)
#define GGO_GGUF_MAX_DEPTH 16
#define GGO_GGUF_MAX_ARRAYS (1 << 18)

typedef struct
{
  guint32 code;
  gsize size; /* in the file; 0 for strings */
  char variant_type[2];
  gsize variant_size;
} GgoGgufValueType;

#define GGO_N_METADATA_TYPES (GGO_METADATA_TYPE_STRING + 1)

extern const GgoGgufValueType ggo_gguf_value_types[GGO_N_METADATA_TYPES];

/* Gives GGO_DATA_TYPE_INVALID for a type that we lack, and then sets @foreign_name. */
GgoDataType ggo_gguf_type_from_code (guint32 code, char **foreign_name);
gboolean ggo_gguf_type_to_code (GgoDataType type, guint32 *code);

/* Both give -1 for a value that is no integer, or is too large; @fallback is for a missing key. */
gint64 ggo_gguf_variant_to_integer (GVariant *value);
gint64 ggo_gguf_get_integer (const GgoWeightTable *table, const char *key, gint64 fallback);

/* A split file is named PREFIX-00001-of-00003.gguf; @index counts from 0. */
char *ggo_gguf_split_name (const char *prefix, guint index, guint count);
/* The prefix of such a name, or NULL. */
char *ggo_gguf_split_prefix (const char *name, guint index, guint count);

/* Adds the file's tensors to @weights and its metadata to @metadata, which may be one table. */
gboolean ggo_gguf_read (GgoDataFile *file,
                        GgoWeightTable *weights,
                        GgoWeightTable *metadata,
                        GCancellable *cancellable,
                        GError **error);

/* Gives a model from Ollama's store the keys and names that llama.cpp knows, or refuses it. Leaves
 * any other file as it is. */
gboolean ggo_gguf_translate_from_ollama (GgoWeightTable *table, GError **error);

/* Whether ggml could read @weight. */
gboolean ggo_gguf_check_weight (const GgoWeight *weight, GError **error);

/* Gives the type and bytes of a value, with its elements converted to @type unless that is
 * GGO_METADATA_TYPE_NONE. */
GBytes *ggo_gguf_encode_value (GVariant *value, GgoMetadataType type, GError **error);

/* Returns the header for @table without its padding, and sets the offsets of the weights. */
GBytes *ggo_gguf_write_header (GgoWeightTable *table, gsize alignment, GError **error);
