#include "ggml-gobject/models/convert/ggo-conversion-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file.h"
#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"
#include "ggml-gobject/models/checkpoint/ggo-recipe-private.h"
#include "ggml-gobject/models/convert/ggo-export-private.h"
#include "ggml-gobject/models/convert/ggo-target-private.h"

#include <stdlib.h>

#define QUANTIZATION_VERSION 2

/* The types that can be asked for, and llama.cpp's number for a file that is mostly of each. */
typedef struct
{
  GgoDataType type;
  guint32 number;
} FileType;

static const FileType file_types[] = {
  { GGO_DATA_TYPE_F32, 0 },   { GGO_DATA_TYPE_F16, 1 },   { GGO_DATA_TYPE_BF16, 32 },
  { GGO_DATA_TYPE_Q8_0, 7 },  { GGO_DATA_TYPE_Q6_K, 18 }, { GGO_DATA_TYPE_Q5_0, 8 },
  { GGO_DATA_TYPE_Q4_K, 14 }, { GGO_DATA_TYPE_Q4_0, 2 },
};

static const FileType *
find_file_type (GgoDataType type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (file_types); i++)
    if (file_types[i].type == type)
      return &file_types[i];
  return NULL;
}

typedef struct
{
  GgoDataType type; /* invalid to keep the types of matrices */
  gboolean is_tied;
  gboolean is_from_folder;
  GgoWeightWriter *writer;
} Conversion;

static gboolean
add_weight (const Conversion *self, const char *name, GgoTensor *tensor, GError **error)
{
  g_auto (GgoBuilder) builder = { 0 };
  GgoDataType stored = ggo_tensor_get_data_type (tensor), type;
  GgoWeightRole role = ggo_tensor_get_rank (tensor) >= 2 && ggo_data_type_is_real (stored)
                           ? ggo_recipe_get_role (name, self->is_tied)
                           : GGO_WEIGHT_ROLE_EXACT;

  /* llama.cpp wants the exact weights as F32. */
  if (role == GGO_WEIGHT_ROLE_EXACT && self->is_from_folder)
    type = GGO_DATA_TYPE_F32;
  else
    type = ggo_recipe_choose_type (self->type, role, tensor);

  if (type != stored && ggo_data_type_is_quantized (stored))
    tensor = GGO_BUILD (&builder, cast, tensor, GGO_DATA_TYPE_F32);
  if (type != ggo_tensor_get_data_type (tensor))
    tensor = GGO_BUILD (&builder, cast, tensor, type);
  return ggo_builder_check (&builder, error) &&
         ggo_weight_writer_add_tensor (self->writer, name, tensor, error);
}

static gboolean
add_file (Conversion *self, GgoWeightFile *file, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) names = ggo_weight_file_get_tensor_names (file, error);

  if (names == NULL || !ggo_weight_writer_copy_metadata (self->writer, file, error))
    return FALSE;

  self->is_tied = !ggo_weight_file_has_tensor (file, "output.weight");
  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (GgoTensor) tensor = NULL;

      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          (tensor = ggo_weight_file_get_tensor (file, *name, error)) == NULL ||
          !add_weight (self, *name, tensor, error))
        return FALSE;
    }
  return TRUE;
}

static gint64
get_layer (const char *name)
{
  return g_str_has_prefix (name, "blk.") ? g_ascii_strtoll (name + strlen ("blk."), NULL, 10) : -1;
}

static int
compare_names (const void *a, const void *b)
{
  const char *first = *(const char *const *) a, *second = *(const char *const *) b;
  gint64 distance = get_layer (first) - get_layer (second);

  return distance != 0 ? (int) distance : strcmp (first, second);
}

static gboolean
add_folder (Conversion *self, GFile *file, GCancellable *cancellable, GError **error)
{
  const GgoLoadSettings settings = { .file = file };
  g_autoptr (GHashTable) weights = ggo_export_folder (&settings, self->writer, cancellable, error);
  g_autofree gpointer *names = NULL;
  guint n_names;

  if (weights == NULL)
    return FALSE;

  self->is_from_folder = TRUE;
  self->is_tied = !g_hash_table_contains (weights, "output.weight");
  names = g_hash_table_get_keys_as_array (weights, &n_names);
  qsort (names, n_names, sizeof *names, compare_names);
  for (guint i = 0; i < n_names; i++)
    if (!add_weight (self, names[i], g_hash_table_lookup (weights, names[i]), error))
      return FALSE;
  return TRUE;
}

static gboolean
describe_types (const Conversion *self, GError **error)
{
  const FileType *file_type = find_file_type (self->type);

  return file_type == NULL ||
         (ggo_weight_writer_set_metadata (self->writer, "general.file_type",
                                          g_variant_new_uint32 (file_type->number), error) &&
          ggo_weight_writer_set_metadata (self->writer, "general.quantization_version",
                                          g_variant_new_uint32 (QUANTIZATION_VERSION), error));
}

GgoWeightWriter *
ggo_conversion_prepare (GFile *file,
                        GgoDataType type,
                        GFile *target,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_GGUF);
  g_autoptr (GgoWeightFile) source = NULL;
  Conversion self = { .type = type, .writer = writer };
  gboolean ok;

  if (find_file_type (type) == NULL && type != GGO_DATA_TYPE_INVALID)
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
          "The weight type must be F32, F16, BF16, Q8_0, Q6_K, Q5_0, Q4_K or Q4_0");
      return NULL;
    }

  source = ggo_weight_file_load (file, cancellable, error);
  if (source == NULL || !ggo_target_check (target, file, source, cancellable, error))
    return NULL;

  ok = ggo_weight_file_get_format (source) == GGO_WEIGHT_FORMAT_GGUF
           ? add_file (&self, source, cancellable, error)
           : add_folder (&self, file, cancellable, error);
  return ok && describe_types (&self, error) ? g_steal_pointer (&writer) : NULL;
}
