#include "ggml-gobject/models/convert/ggo-conversion-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"
#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"
#include "ggml-gobject/models/checkpoint/ggo-recipe-private.h"
#include "ggml-gobject/models/convert/ggo-export-private.h"
#include "ggml-gobject/models/convert/ggo-target-private.h"
#include "ggml-gobject/models/vision/ggo-vision-tower-private.h"

#include <stdlib.h>

#define QUANTIZATION_VERSION 2

/* What can be asked for, and llama.cpp's number for such a file. */
typedef struct
{
  GgoDataType type;
  GgoWeightMix mix;
  guint32 number;
} FileType;

static const FileType file_types[] = {
  { GGO_DATA_TYPE_F32, .number = 0 },
  { GGO_DATA_TYPE_F16, .number = 1 },
  { GGO_DATA_TYPE_BF16, .number = 32 },
  { GGO_DATA_TYPE_Q8_0, .number = 7 },
  { GGO_DATA_TYPE_Q6_K, .number = 18 },
  { GGO_DATA_TYPE_Q5_K, .number = 16 },
  { GGO_DATA_TYPE_Q5_0, .number = 8 },
  { GGO_DATA_TYPE_Q4_K, .number = 14 },
  { GGO_DATA_TYPE_Q4_0, .number = 2 },
  { GGO_DATA_TYPE_Q5_K, GGO_WEIGHT_MIX_Q5_K_M, 17 },
  { GGO_DATA_TYPE_Q4_K, GGO_WEIGHT_MIX_Q4_K_M, 15 },
};

static const FileType *
find_file_type (const GgoRecipe *recipe)
{
  for (gsize i = 0; i < G_N_ELEMENTS (file_types); i++)
    if (file_types[i].type == recipe->type && file_types[i].mix == recipe->mix)
      return &file_types[i];
  return NULL;
}

typedef struct
{
  GgoRecipe recipe;
  GHashTable *weights; /* by their names in GGUF */
  gboolean is_from_folder;
  gboolean is_projector;
  GgoWeightWriter *writer;
} Conversion;

static GgoWeightRole
get_role (const Conversion *self, const char *name, GgoTensor *tensor)
{
  if (ggo_tensor_get_rank (tensor) < 2 ||
      !ggo_data_type_is_real (ggo_tensor_get_data_type (tensor)))
    return GGO_WEIGHT_ROLE_EXACT;

  /* Its tower for sound is not ours to judge. */
  if (self->is_projector && (g_str_has_prefix (name, "a.") || g_str_has_prefix (name, "mm.a.")))
    return GGO_WEIGHT_ROLE_EXACT;
  return ggo_recipe_get_role (name, !g_hash_table_contains (self->weights, "output.weight"));
}

static gboolean
convert_weight (Conversion *self, const char *name, GError **error)
{
  g_auto (GgoBuilder) builder = { 0 };
  GgoTensor *tensor = g_hash_table_lookup (self->weights, name);
  GgoDataType stored = ggo_tensor_get_data_type (tensor), type;
  GgoWeightRole role = get_role (self, name, tensor);

  /* llama.cpp wants the exact weights as F32. */
  if (role == GGO_WEIGHT_ROLE_EXACT && self->is_from_folder)
    type = GGO_DATA_TYPE_F32;
  else
    type = ggo_recipe_choose_type (&self->recipe, role, name, tensor);

  if (type != stored && ggo_data_type_is_quantized (stored))
    tensor = GGO_BUILD (&builder, cast, tensor, GGO_DATA_TYPE_F32);
  if (type != ggo_tensor_get_data_type (tensor))
    tensor = GGO_BUILD (&builder, cast, tensor, type);
  g_hash_table_insert (self->weights, g_strdup (name), g_object_ref (tensor));
  return ggo_builder_check (&builder, error);
}

/* The layers of a vision tower are not the model's, and come after them. */
static gint64
get_layer (const char *name)
{
  gint64 layer = ggo_recipe_get_layer (name);

  return layer < 0 || g_str_has_prefix (name, "blk.") ? layer : G_MAXINT;
}

static int
compare_names (const void *a, const void *b)
{
  const char *first = *(const char *const *) a, *second = *(const char *const *) b;
  gint64 distance = get_layer (first) - get_layer (second);

  return distance != 0 ? (distance > 0) - (distance < 0) : strcmp (first, second);
}

/* In the order of @names, or if that is NULL, of the layers. */
static gboolean
add_weights (Conversion *self, char **names, GCancellable *cancellable, GError **error)
{
  guint count;
  g_autofree char **sorted = (char **) g_hash_table_get_keys_as_array (self->weights, &count);

  qsort (sorted, count, sizeof *sorted, compare_names);
  for (guint i = 0; i < count; i++)
    {
      GgoTensor *tensor = g_hash_table_lookup (self->weights, sorted[i]);

      if (g_str_has_prefix (sorted[i], "blk."))
        ggo_recipe_survey (&self->recipe, get_role (self, sorted[i], tensor), sorted[i], tensor);
    }

  for (guint i = 0; i < count; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !convert_weight (self, sorted[i], error))
      return FALSE;

  for (char **name = names != NULL ? names : sorted; *name != NULL; name++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !ggo_weight_writer_add_tensor (self->writer, *name,
                                       g_hash_table_lookup (self->weights, *name), error))
      return FALSE;
  return TRUE;
}

static gboolean
add_file (Conversion *self, GgoWeightFile *file, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) names = ggo_weight_file_get_tensor_names (file, error);
  g_autoptr (GHashTable) weights =
      g_hash_table_new_full (ggo_weight_hash_name, g_str_equal, g_free, g_object_unref);

  if (names == NULL || !ggo_weight_writer_copy_metadata (self->writer, file, error))
    return FALSE;

  for (char **name = names; *name != NULL; name++)
    {
      GgoTensor *tensor;

      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          (tensor = ggo_weight_file_get_tensor (file, *name, error)) == NULL)
        return FALSE;
      g_hash_table_insert (weights, g_strdup (*name), tensor);
    }

  self->weights = weights;
  return add_weights (self, names, cancellable, error);
}

/* GGUF has no FP8 with scales for blocks. F16 has 7 more bits than that. */
static GgoLoadSettings
make_settings (const Conversion *self, GFile *file)
{
  return (GgoLoadSettings){
    .file = file,
    .fp8_type = self->recipe.type == GGO_DATA_TYPE_F32 ? GGO_DATA_TYPE_F32 : GGO_DATA_TYPE_F16,
  };
}

static gboolean
add_folder (Conversion *self, GFile *file, GCancellable *cancellable, GError **error)
{
  const GgoLoadSettings settings = make_settings (self, file);
  g_autoptr (GHashTable) weights = ggo_export_folder (&settings, self->writer, cancellable, error);

  self->weights = weights;
  self->is_from_folder = TRUE;
  return weights != NULL && add_weights (self, NULL, cancellable, error);
}

static gboolean
describe_types (const Conversion *self, GError **error)
{
  const FileType *file_type = find_file_type (&self->recipe);

  return file_type == NULL ||
         (ggo_weight_writer_set_metadata (self->writer, "general.file_type",
                                          g_variant_new_uint32 (file_type->number), error) &&
          ggo_weight_writer_set_metadata (self->writer, "general.quantization_version",
                                          g_variant_new_uint32 (QUANTIZATION_VERSION), error));
}

GgoWeightWriter *
ggo_conversion_prepare (GFile *file,
                        GgoDataType type,
                        GgoWeightMix mix,
                        GFile *target,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_GGUF);
  g_autoptr (GgoWeightFile) source = NULL;
  Conversion self = { .writer = writer };
  gboolean ok;

  if (!ggo_recipe_init (&self.recipe, type, mix, error))
    return NULL;
  if (find_file_type (&self.recipe) == NULL && type != GGO_DATA_TYPE_INVALID)
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
          _ ("The weight type must be F32, F16, BF16, Q8_0, Q6_K, Q5_K, Q5_0, Q4_K or Q4_0"));
      return NULL;
    }

  source = ggo_weight_file_load_model (file, GGO_WEIGHT_FILE_FLAGS_NONE, cancellable, error);
  if (source == NULL || !ggo_target_check (target, file, source, cancellable, error))
    return NULL;

  ok = ggo_weight_file_get_format (source) == GGO_WEIGHT_FORMAT_GGUF
           ? add_file (&self, source, cancellable, error)
           : add_folder (&self, file, cancellable, error);
  return ok && describe_types (&self, error) ? g_steal_pointer (&writer) : NULL;
}

static gboolean
refuse_tower (const GError *cause, GError **error)
{
  g_set_error (error, cause->domain, cause->code,
               _ ("%s. To convert the model without its vision tower, set “text-only”, or use "
                  "--text-only in the command"),
               cause->message);
  return FALSE;
}

static gboolean
add_tower (Conversion *self,
           const GgoTower *tower,
           const GgoLoadSettings *settings,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GHashTable) weights = ggo_tower_export (tower, settings, cancellable, &failure);

  if (weights == NULL)
    return g_cancellable_set_error_if_cancelled (cancellable, error)
               ? FALSE
               : refuse_tower (failure, error);

  self->weights = weights;
  self->is_from_folder = TRUE;
  return ggo_export_settings (tower->gguf_settings, GGO_TOWER_ARCHITECTURE, self->writer, error) &&
         ggo_weight_writer_set_metadata (self->writer, "general.type",
                                         g_variant_new_string ("mmproj"), error) &&
         add_weights (self, NULL, cancellable, error);
}

gboolean
ggo_conversion_prepare_projector (GFile *file,
                                  GgoDataType type,
                                  GgoWeightMix mix,
                                  GFile *target,
                                  GgoWeightWriter **result,
                                  GCancellable *cancellable,
                                  GError **error)
{
  g_autoptr (GgoWeightWriter) writer = ggo_weight_writer_new (GGO_WEIGHT_FORMAT_GGUF);
  Conversion self = { .recipe.type = ggo_vision_choose_type (type, mix),
                      .is_projector = TRUE,
                      .writer = writer };
  const GgoLoadSettings settings = make_settings (&self, file);
  g_autoptr (GgoCheckpoint) checkpoint = ggo_checkpoint_open (&settings, TRUE, cancellable, NULL);
  g_autoptr (GError) refusal = NULL;
  g_autoptr (GgoTower) tower =
      checkpoint != NULL ? ggo_vision_detect_tower (checkpoint, &refusal) : NULL;

  *result = NULL;
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  /* A GGUF model's projector stays usable beside the result, but a folder's tower would be lost. */
  if (refusal != NULL && ggo_tower_is_in_folder (checkpoint))
    return refuse_tower (refusal, error);
  if (tower == NULL || (checkpoint->is_gguf && ggo_weight_file_reads_from (tower->file, target)))
    return TRUE;

  if (!ggo_target_check (target, file, checkpoint->file, cancellable, error) ||
      !(checkpoint->is_gguf ? add_file (&self, tower->file, cancellable, error)
                            : add_tower (&self, tower, &settings, cancellable, error)) ||
      !describe_types (&self, error))
    return FALSE;

  *result = g_steal_pointer (&writer);
  return TRUE;
}
