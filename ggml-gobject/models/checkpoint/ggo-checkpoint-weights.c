/* Hands out a checkpoint's weights, and knows which were never asked for. */
#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-evict-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/models/checkpoint/ggo-checkpoint-scales-private.h"

/* How much of the progress goes to quantizing, where there is any. */
#define QUANTIZING_SHARE 0.9

/* Two matrices are compared this many elements at a time. */
#define COMPARED_ELEMENTS (1 << 20)

void
ggo_checkpoint_set_prefixes (GgoCheckpoint *self, const char *prefixes)
{
  g_autofree char *all = g_strconcat (" ", prefixes, NULL);

  g_strfreev (self->prefixes);
  self->prefixes = g_strsplit (all, " ", 0);
}

/* The name of one of a stack's matrices. Any other name stays. */
static char *
spell_part (const char *name, gint64 index)
{
  const char *star = strchr (name, '*');

  if (star == NULL)
    return g_strdup (name);
  return g_strdup_printf ("%.*s%" G_GINT64_FORMAT "%s", (int) (star - name), name, index, star + 1);
}

/* The name under which the file has @name, or the first matrix of that stack; or NULL. */
static char *
locate (GgoCheckpoint *self, const char *name)
{
  g_autofree char *first = spell_part (name, 0);

  for (char **prefix = self->prefixes; self->file != NULL && *prefix != NULL; prefix++)
    {
      g_autofree char *full = g_strconcat (*prefix, first, NULL);
      g_autofree char *blocks = g_strconcat (full, GGO_MXFP4_SUFFIX, NULL);

      if (ggo_weight_file_has_tensor (self->file, full))
        return g_steal_pointer (&full);
      if (!self->is_gguf && ggo_weight_file_has_tensor (self->file, blocks))
        return g_steal_pointer (&blocks);
    }
  return NULL;
}

gboolean
ggo_checkpoint_has (GgoCheckpoint *self, const char *name)
{
  g_autofree char *full = locate (self, name);

  return full != NULL || g_hash_table_contains (self->tensors, name);
}

void
ggo_checkpoint_skip (GgoCheckpoint *self, const char *name)
{
  char *full = locate (self, name);
  char *scales = full != NULL ? ggo_checkpoint_find_scales (self, full) : NULL;

  if (full != NULL)
    g_hash_table_add (self->used, full);
  if (scales != NULL)
    g_hash_table_add (self->used, scales);
}

/* The first name that matches, or with @unused, the first that is unused and does not. */
static const char *
search (GgoCheckpoint *self, const char *patterns, gboolean unused)
{
  g_auto (GStrv) parts = g_strsplit (patterns != NULL ? patterns : "", " ", 0);
  g_autoptr (GPtrArray) specs =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);

  for (char **part = parts; *part != NULL; part++)
    g_ptr_array_add (specs, g_pattern_spec_new (*part));

  for (char **name = self->names; *name != NULL && !g_cancellable_is_cancelled (self->cancellable);
       name++)
    {
      gboolean matches = unused && g_hash_table_contains (self->used, *name);

      for (guint i = 0; i < specs->len && !matches; i++)
        matches = g_pattern_spec_match_string (specs->pdata[i], *name);
      if (matches != unused)
        return *name;
    }
  return NULL;
}

const char *
ggo_checkpoint_find (GgoCheckpoint *self, const char *patterns)
{
  return search (self, patterns, FALSE);
}

const char *
ggo_checkpoint_find_unused (GgoCheckpoint *self, const char *harmless)
{
  g_autofree char *patterns = g_strconcat (GGO_ROUNDING_SCALES " ", harmless, NULL);

  return search (self, patterns, TRUE);
}

GgoTensor *
ggo_checkpoint_compute (GgoCheckpoint *self, GgoBuilder *builder, GgoTensor *x)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GgoComputePlan) plan = ggo_builder_make_plan (builder, x, NULL, &error);
  GgoTensor *result = NULL;

  if (plan != NULL)
    {
      /* Folding would keep every intermediate value. */
      ggo_compute_plan_set_folding (plan, FALSE);
      ggo_compute_plan_set_n_threads (plan, self->settings->n_threads);
      result = ggo_builder_run (builder, plan, self->cancellable, &error, NULL);
    }
  builder->latest = g_steal_pointer (&error);
  return ggo_builder_keep (builder, result);
}

/* Up to @n_rows rows from @first on, as F32. NULL if they cannot be read. */
static GBytes *
read_rows (GgoCheckpoint *self, GgoTensor *matrix, gint64 first, gint64 n_rows)
{
  g_auto (GgoBuilder) builder = { 0 };
  GgoTensor *rows = GGO_BUILD (&builder, slice, matrix, 0, first, first + n_rows, 1);

  rows =
      ggo_checkpoint_compute (self, &builder, GGO_BUILD (&builder, cast, rows, GGO_DATA_TYPE_F32));
  ggo_tensor_evict (matrix);
  return builder.error == NULL ? ggo_tensor_peek_bytes (rows, NULL, NULL) : NULL;
}

static GgoTensor *
find_matrix (GgoCheckpoint *self, const char *name)
{
  g_autofree char *full = locate (self, name);
  g_autoptr (GgoTensor) tensor =
      full != NULL ? ggo_weight_file_get_tensor (self->file, full, NULL) : NULL;

  if (tensor == NULL || ggo_tensor_get_rank (tensor) != 2 ||
      ggo_tensor_get_n_elements (tensor) == 0)
    return NULL;
  return g_steal_pointer (&tensor);
}

/* What cannot be read is no copy, and the error comes when it is asked for. */
gboolean
ggo_checkpoint_is_copy (GgoCheckpoint *self, const char *name, const char *copy)
{
  g_autoptr (GgoTensor) first = find_matrix (self, name);
  g_autoptr (GgoTensor) second = find_matrix (self, copy);
  const gint64 *shape;
  gint64 step;
  gsize rank;

  if (first == NULL || second == NULL)
    return FALSE;

  shape = ggo_tensor_get_shape (first, &rank);
  if (memcmp (shape, ggo_tensor_get_shape (second, &rank), 2 * sizeof *shape) != 0)
    return FALSE;

  step = MAX (COMPARED_ELEMENTS / shape[1], 1);
  for (gint64 row = 0; row < (self->dry ? 1 : shape[0]); row += step)
    {
      g_autoptr (GBytes) a = read_rows (self, first, row, step);
      g_autoptr (GBytes) b = read_rows (self, second, row, step);

      if (a == NULL || b == NULL || !g_bytes_equal (a, b))
        return FALSE;
    }

  g_hash_table_add (self->used, locate (self, copy));
  return TRUE;
}

static gboolean
check_tensor (GgoTensor *tensor, const char *name, const gint64 *wanted, gsize rank, GError **error)
{
  GgoDataType type = ggo_tensor_get_data_type (tensor);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *description = NULL;
  gsize actual_rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &actual_rank);
  gboolean fits = actual_rank == rank && ggo_data_type_is_real (type);

  for (gsize i = 0; i < rank; i++)
    {
      fits = fits && (wanted[i] == GGO_ANY_LENGTH ? shape[i] > 0 && shape[i] <= GGO_MAX_SETTING
                                                  : shape[i] == wanted[i]);
      g_string_append (text, i > 0 ? ", " : "");
      if (wanted[i] == GGO_ANY_LENGTH)
        g_string_append (text, "n");
      else
        g_string_append_printf (text, "%" G_GINT64_FORMAT, wanted[i]);
    }
  if (fits)
    return TRUE;

  description = ggo_tensor_to_string (tensor);
  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
               _ ("The model's settings call for “%s” to be floats of shape [%s], but it is %s"),
               name, text->str, description);
  return FALSE;
}

/* Norms and biases lie between the matrices, whose pages reading them would bring back. */
static GgoTensor *
copy_vector (GgoBuilder *builder, GgoTensor *stored)
{
  g_autoptr (GBytes) bytes =
      ggo_tensor_get_bytes (GGO_BUILD (builder, cast, stored, GGO_DATA_TYPE_F32), &builder->latest);

  ggo_tensor_evict (stored);
  if (bytes == NULL)
    return ggo_builder_keep (builder, NULL);
  return GGO_BUILD (builder, new_from_bytes, GGO_DATA_TYPE_F32,
                    GGO_DIMS (ggo_tensor_get_n_elements (stored)), bytes);
}

/* FP8 is quantized too, but is multiplied as exactly as floats are. */
static gboolean
has_levels (GgoTensor *tensor)
{
  GgoDataType type = ggo_tensor_get_data_type (tensor);

  return ggo_data_type_is_quantized (type) && type != GGO_DATA_TYPE_FP8;
}

static GgoTensor *
convert (GgoCheckpoint *self,
         GgoBuilder *builder,
         const char *name,
         GgoTensor *stored,
         GgoTensor *matrix,
         GgoWeightRole role)
{
  gboolean is_fp8 = ggo_tensor_get_data_type (stored) == GGO_DATA_TYPE_FP8;
  GgoTensor *converted = is_fp8 ? GGO_BUILD (builder, cast, matrix, GGO_DATA_TYPE_F32) : matrix;
  GgoDataType type;

  if (self->is_surveying)
    {
      ggo_recipe_survey (&self->recipe, role, name, matrix);
      return matrix;
    }

  /* Each plan folds its own part of such a table, and should not need the file for that. */
  if (role == GGO_WEIGHT_ROLE_EXACT)
    return self->dry
               ? converted
               : GGO_BUILD (builder, share, ggo_checkpoint_compute (self, builder, converted));
  if (is_fp8 && self->settings->fp8_type != GGO_DATA_TYPE_INVALID)
    return GGO_BUILD (builder, cast, matrix, self->settings->fp8_type);

  /* Quantizing twice would add the errors of both types. */
  type = ggo_recipe_choose_type (&self->recipe, role, name, matrix);
  if (type == ggo_tensor_get_data_type (stored) || has_levels (stored))
    return matrix;

  converted = GGO_BUILD (builder, cast, converted, type);
  if (self->dry)
    return converted;

  /* Once, here, so that all plans share the result. */
  converted = GGO_BUILD (builder, share, ggo_checkpoint_compute (self, builder, converted));
  ggo_tensor_evict (stored);

  self->n_bytes_read +=
      is_fp8 ? (guint64) ggo_tensor_get_n_elements (stored) : ggo_tensor_get_byte_size (stored);
  self->settings->progress (
      self->settings->loader,
      QUANTIZING_SHARE *
          MIN ((double) self->n_bytes_read / (double) ggo_weight_file_get_byte_size (self->file),
               1));
  return converted;
}

/* Gives the tensor as the file stores it, and counts it as used. */
static GgoTensor *
fetch (GgoCheckpoint *self, const char *name, GError **error)
{
  g_autofree char *full = locate (self, name);

  if (full == NULL)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                   _ ("The tensor “%s” is missing, which a model of the type “%s” needs"), name,
                   self->architecture);
      return NULL;
    }

  return ggo_checkpoint_assemble (self, full, error);
}

static GgoTensor *
fetch_stack (GgoCheckpoint *self, const char *name, const gint64 shape[3], GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_object_unref);

  for (gint64 i = 0; i < shape[0]; i++)
    {
      g_autofree char *part_name = spell_part (name, i);
      GgoTensor *part = fetch (self, part_name, error);

      if (part == NULL)
        return NULL;
      g_ptr_array_add (parts, part);
      if (!check_tensor (part, part_name, shape + 1, 2, error))
        return NULL;
      if (ggo_tensor_get_data_type (part) != ggo_tensor_get_data_type (parts->pdata[0]))
        {
          g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                       _ ("The tensor “%s” has another type than those of the experts before it"),
                       part_name);
          return NULL;
        }
    }
  return ggo_tensor_stack_lazily (parts, error);
}

/* Some vectors are stored as a matrix of one row or column. */
static gboolean
is_flat (GgoTensor *tensor)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &rank);

  return rank == 2 && (shape[0] == 1 || shape[1] == 1);
}

GgoTensor *
ggo_checkpoint_get (GgoCheckpoint *self,
                    GgoBuilder *builder,
                    const char *name,
                    GgoWeightRole role,
                    gboolean transposed,
                    const gint64 *shape,
                    gsize rank)
{
  GgoTensor *tensor = g_hash_table_lookup (self->tensors, name);
  g_autofree char *full = NULL;
  GgoTensor *stored;

  if (tensor != NULL)
    return tensor;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, &builder->latest))
    return ggo_builder_keep (builder, NULL);

  /* The first error is the one that counts. */
  if (builder->error != NULL)
    return ggo_builder_keep (builder, NULL);

  full = locate (self, name);
  stored = strchr (name, '*') != NULL ? fetch_stack (self, name, shape, &builder->latest)
                                      : fetch (self, name, &builder->latest);
  tensor = stored = ggo_builder_keep (builder, stored);
  if (transposed && !self->is_gguf && ggo_tensor_get_data_type (stored) != GGO_DATA_TYPE_MXFP4)
    tensor = GGO_BUILD (builder, swapaxes, stored, -1, -2);
  else if (rank == 1 && is_flat (stored))
    tensor = GGO_BUILD (builder, reshape, stored, GGO_DIMS (-1));
  if (builder->error != NULL || !check_tensor (tensor, full, shape, rank, &builder->latest))
    return ggo_builder_keep (builder, NULL);

  tensor = rank == 1 ? copy_vector (builder, stored)
                     : convert (self, builder, name, stored, tensor, role);
  if (builder->error == NULL)
    {
      self->is_quantized |= has_levels (tensor);
      self->n_bytes += ggo_tensor_get_byte_size (tensor);
      g_hash_table_insert (self->tensors, g_strdup (name), g_object_ref (tensor));
    }
  return tensor;
}

gboolean
ggo_checkpoint_begin_survey (GgoCheckpoint *self)
{
  self->is_surveying = self->recipe.mix != GGO_WEIGHT_MIX_NONE;
  return self->is_surveying;
}

void
ggo_checkpoint_end_survey (GgoCheckpoint *self)
{
  g_hash_table_remove_all (self->tensors);
  self->n_bytes = 0;
  self->is_surveying = FALSE;
}

guint64
ggo_checkpoint_get_byte_size (GgoCheckpoint *self)
{
  return self->n_bytes;
}

gboolean
ggo_checkpoint_is_quantized (GgoCheckpoint *self)
{
  return self->is_quantized;
}

typedef struct
{
  void (*progress) (GObject *loader, double fraction);
  GObject *loader;
  double start;
} Relay;

static void
relay_progress (GgoComputePlan *plan, double fraction, gpointer data)
{
  const Relay *relay = data;

  relay->progress (relay->loader, relay->start + (1 - relay->start) * fraction);
}

static void
end_relay (gpointer plan)
{
  g_signal_handlers_disconnect_matched (plan, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL,
                                        g_object_get_data (plan, "ggo-relay"));
  g_object_unref (plan);
}

static void
evict (gpointer name, gpointer tensor, gpointer data)
{
  ggo_tensor_evict (tensor);
}

gboolean
ggo_checkpoint_prepare (GgoCheckpoint *self, GgoComputePlan *plan, GError **error)
{
  /* Signals of an async call come later, but before it ends, and until then it has the loader.
   * The plan outlives that, and is prepared again after a device has failed. */
  Relay relay = { self->settings->progress, self->settings->loader,
                  self->n_bytes_read > 0 ? QUANTIZING_SHARE : 0 };
  gpointer data = g_memdup2 (&relay, sizeof relay);

  g_object_set_data_full (G_OBJECT (plan), "ggo-relay", data, g_free);
  g_signal_connect (plan, "progress", G_CALLBACK (relay_progress), data);
  ggo_compute_plan_set_n_threads (plan, self->settings->n_threads);
  if (!ggo_compute_plan_prepare (plan, self->cancellable, error))
    return FALSE;
  ggo_discard_on_caller (g_object_ref (plan), end_relay);

  /* Reading a matrix may have mapped its neighbours again, after they were packed. */
  g_hash_table_foreach (self->tensors, evict, NULL);
  return TRUE;
}
