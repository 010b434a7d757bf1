/* What weight files hold, whatever their format: named tensors and metadata, in order. The
 * readers fill a table, and the writers are given one. */
#pragma once

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/formats/io/ggo-data-file-private.h"
#include "ggml-gobject/formats/table/ggo-weight-types.h"

/* Past one of these, the error is GGO_ERROR_LIMIT. */
#define GGO_WEIGHT_MAX_TENSORS (1 << 20)
#define GGO_WEIGHT_MAX_KEYS (1 << 16)
#define GGO_WEIGHT_MAX_NAME_LENGTH 65535
#define GGO_WEIGHT_MAX_RANK 8
#define GGO_WEIGHT_MAX_SHARDS 16384

/* Floats of one byte, by their bits of exponent and mantissa. */
typedef enum
{
  GGO_BYTE_FLOAT_NONE,
  GGO_BYTE_FLOAT_E4M3,
  GGO_BYTE_FLOAT_E5M2,
  GGO_BYTE_FLOAT_E8M0,
} GgoByteFloat;

typedef struct
{
  char *name;
  GgoDataType type;
  char *foreign_type;    /* the file's name for the type, if that is GGO_DATA_TYPE_INVALID */
  GgoByteFloat encoding; /* what U8 elements stand for */
  gint64 shape[GGO_WEIGHT_MAX_RANK];
  gsize rank;
  guint64 offset; /* from the start of the file's tensor data */
  guint64 size;
  GgoDataFile *file; /* of a tensor that was read; the table has the reference */
  guint64 file_offset;
  GgoTensor *tensor;  /* to write, or made from the file when first asked for */
  GgoTensor *widened; /* likewise, if there is an encoding */
} GgoWeight;

typedef struct
{
  char *key;
  GgoMetadataType type;
  GVariant *value;
  GVariant *exact; /* the value with its strings as bytes, if some are no valid text */
  GBytes *encoded; /* the type and value as GGUF stores them, if they are to be written */
} GgoMetadata;

typedef struct
{
  GgoWeightFormat format;
  gboolean is_private; /* only its owner may read the file that it is written to */
  GPtrArray *weights;
  GHashTable *weights_by_name;
  GPtrArray *metadata;
  GHashTable *metadata_by_key;

  /* What it was read from, an index too. */
  GPtrArray *files; /* GgoDataFile */
} GgoWeightTable;

/* For names that a file chooses. With g_str_hash(), it could make them all collide. */
guint ggo_weight_hash_name (gconstpointer name);

GgoWeightTable *ggo_weight_table_new (void);
GgoWeightTable *ggo_weight_table_ref (GgoWeightTable *table);
void ggo_weight_table_unref (GgoWeightTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoWeightTable, ggo_weight_table_unref)

/* A copy of a table for writing, with the weights from @first up to @end. */
GgoWeightTable *
ggo_weight_table_copy (const GgoWeightTable *table, gboolean with_metadata, guint first, guint end);

/* Both add a zeroed entry, and fail for a name that is taken, too long or no valid text. */
GgoWeight *
ggo_weight_table_add_weight (GgoWeightTable *table, const char *name, gsize length, GError **error);
GgoMetadata *ggo_weight_table_add_metadata (GgoWeightTable *table,
                                            const char *key,
                                            gsize length,
                                            GError **error);

GgoWeight *ggo_weight_table_find_weight (const GgoWeightTable *table, const char *name);
GgoMetadata *ggo_weight_table_find_metadata (const GgoWeightTable *table, const char *key);
void ggo_weight_table_remove_metadata (GgoWeightTable *table, const char *key);

/* Both change nothing, and give FALSE, if @from is missing or @to is taken. */
gboolean ggo_weight_table_rename_weight (GgoWeightTable *table, const char *from, const char *to);
gboolean ggo_weight_table_rename_metadata (GgoWeightTable *table, const char *from, const char *to);

/* Takes over @name, the file's name for a type that is no GgoDataType. Gives whether the weight
 * can be read all the same. */
gboolean ggo_weight_set_foreign_type (GgoWeight *weight, char *name);

/* Sets the size from the type and shape. */
gboolean ggo_weight_measure (GgoWeight *weight, GError **error);

/* Finds the weight's place in @file, whose tensor data begins at @start. */
gboolean ggo_weight_locate (GgoWeight *weight, GgoDataFile *file, guint64 start, GError **error);

/* Sets a GGO_ERROR, and is FALSE in a way that static analysis can see. */
#define ggo_weight_fail(error, code, ...) (g_set_error (error, GGO_ERROR, code, __VA_ARGS__), FALSE)
