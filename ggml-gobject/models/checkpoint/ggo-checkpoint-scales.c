/* Weights that are stored as several tensors: their values, and scales. */
#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-blocks-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"
#include "ggml-gobject/models/checkpoint/ggo-checkpoint-scales-private.h"

/* What follows the name of an FP8 weight in that of its scales. Both are factors. */
static const char *const scale_suffixes[] = { "_scale_inv", "_scale" };

char *
ggo_checkpoint_find_scales (GgoCheckpoint *self, const char *full)
{
  for (gsize i = 0; i < G_N_ELEMENTS (scale_suffixes); i++)
    {
      g_autofree char *name = g_strconcat (full, scale_suffixes[i], NULL);

      if (ggo_weight_file_has_tensor (self->file, name))
        return g_steal_pointer (&name);
    }
  return NULL;
}

static GgoTensor *
take (GgoCheckpoint *self, const char *full, GError **error)
{
  g_hash_table_add (self->used, g_strdup (full));
  return ggo_weight_file_get_tensor (self->file, full, error);
}

static gint64
count_tiles (gint64 length, gint64 size)
{
  return (length + size - 1) / size;
}

/* The size of @count tiles along @length, or 0. The last may be partial, which only @stated can
 * tell. */
static gint64
measure_tiles (gint64 length, gint64 count, gint64 stated)
{
  if (stated > 0 && count_tiles (length, stated) == count)
    return stated;
  return length % count == 0 ? length / count : 0;
}

/* The axes of the scales are the first ones of the weight, and each that they lack is one tile. */
static gboolean
find_tiles (GgoCheckpoint *self, GgoTensor *weight, GgoTensor *scales, GgoTiles *tiles)
{
  gsize rank, scales_rank;
  const gint64 *shape = ggo_tensor_get_shape (weight, &rank);
  const gint64 *counts = ggo_tensor_get_shape (scales, &scales_rank);
  gint64 sizes[2];

  if (scales_rank > rank || ggo_tensor_get_n_elements (scales) == 0)
    return FALSE;

  for (gsize i = 0; i < rank; i++)
    {
      gint64 count = i < scales_rank ? counts[i] : 1;

      if (i + 2 >= rank)
        sizes[i + 2 - rank] =
            measure_tiles (shape[i], count, self->quantization.tile_sizes[i + 2 - rank]);
      else if (count != shape[i])
        return FALSE;
    }

  *tiles = (GgoTiles){ sizes[0], sizes[1] };
  return sizes[0] > 0 && sizes[1] > 0;
}

/* U8 scales are exponents. */
static GgoTensor *
get_scales (GgoCheckpoint *self, GgoBuilder *builder, const char *name, GgoTensor *weight)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (weight, &rank);
  GgoTensor *scales = name != NULL ? ggo_builder_keep (builder, take (self, name, &builder->latest))
                                   : GGO_BUILD (builder, new_scalar, GGO_DATA_TYPE_F32, 1);

  if (builder->error == NULL && ggo_tensor_get_data_type (scales) == GGO_DATA_TYPE_U8)
    scales = ggo_builder_keep (builder,
                               ggo_weight_widen (scales, GGO_BYTE_FLOAT_E8M0, &builder->latest));
  if (ggo_tensor_get_n_elements (scales) == 1)
    scales = GGO_BUILD (builder, broadcast_to, GGO_BUILD (builder, reshape, scales, NULL, 0), shape,
                        rank - 2);
  return scales;
}

static GgoTensor *
join_fp8 (GgoCheckpoint *self, const char *full, GgoTensor *bytes, GError **error)
{
  g_auto (GgoBuilder) builder = { 0 };
  g_autofree char *name = ggo_checkpoint_find_scales (self, full);
  GgoTensor *scales = get_scales (self, &builder, name, bytes);
  g_autoptr (GBytes) numbers = NULL;
  GgoTiles tiles;

  if (!ggo_builder_check (&builder, error))
    return NULL;

  if (name == NULL && self->quantization.is_stated)
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                 _ ("The tensor “%s” is FP8, but its scales, “%s%s”, are missing"), full, full,
                 scale_suffixes[0]);
  else if (!ggo_data_type_is_float (ggo_tensor_get_data_type (scales)) ||
           !find_tiles (self, bytes, scales, &tiles))
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                 _ ("The tensor “%s” is not floats that cut “%s” into equal blocks"), name, full);
  else
    numbers = ggo_tensor_peek_bytes (
        ggo_checkpoint_compute (self, &builder,
                                GGO_BUILD (&builder, cast, scales, GGO_DATA_TYPE_F32)),
        NULL, NULL);

  if (!ggo_builder_check (&builder, error) || numbers == NULL)
    return NULL;
  return ggo_weight_join_fp8 (bytes, numbers, tiles, error);
}

static GgoTensor *
join_mxfp4 (GgoCheckpoint *self, const char *full, GError **error)
{
  g_autofree char *name =
      g_strdup_printf ("%.*s_scales", (int) (strlen (full) - strlen (GGO_MXFP4_SUFFIX)), full);
  g_autoptr (GgoTensor) pairs = take (self, full, error);
  g_autoptr (GgoTensor) exponents = pairs != NULL ? take (self, name, error) : NULL;
  GgoTensor *weight = exponents != NULL ? ggo_weight_join_mxfp4 (pairs, exponents, error) : NULL;

  if (weight == NULL && exponents != NULL)
    g_prefix_error (error, _ ("The tensor “%s”: "), full);
  return weight;
}

GgoTensor *
ggo_checkpoint_assemble (GgoCheckpoint *self, const char *full, GError **error)
{
  g_autoptr (GgoTensor) bytes = NULL;
  GgoByteFloat encoding;

  if (g_str_has_suffix (full, GGO_MXFP4_SUFFIX))
    return join_mxfp4 (self, full, error);

  bytes = ggo_weight_file_get_stored (self->file, full, &encoding, error);
  if (bytes == NULL)
    return NULL;
  if (encoding != GGO_BYTE_FLOAT_E4M3 || ggo_tensor_get_rank (bytes) < 2 ||
      ggo_tensor_get_n_elements (bytes) == 0)
    return take (self, full, error);

  g_hash_table_add (self->used, g_strdup (full));
  return join_fp8 (self, full, bytes, error);
}

GgoTensor *
ggo_checkpoint_get_factors (GgoCheckpoint *self,
                            GgoBuilder *builder,
                            const char *name,
                            gint64 count)
{
  g_autofree char *key = NULL, *own = NULL;
  gpointer stored_name, factors;

  if (!self->is_gguf || !g_str_has_suffix (name, ".weight"))
    return NULL;

  /* They are kept under a name that no file has, to tell them from those of Gemma 4's routing,
   * which are spelled alike and which that family has asked for by then. */
  key = g_strconcat (name, "*", NULL);
  own = g_strdup_printf ("%.*sscale", (int) (strlen (name) - strlen ("weight")), name);
  factors = g_hash_table_lookup (self->tensors, key);
  if (factors != NULL || g_hash_table_contains (self->tensors, own) ||
      !ggo_checkpoint_has (self, own))
    return factors;

  factors = ggo_checkpoint_get (self, builder, own, GGO_WEIGHT_ROLE_EXACT, FALSE, GGO_DIMS (count));
  if (g_hash_table_steal_extended (self->tensors, own, &stored_name, NULL))
    {
      g_free (stored_name);
      g_hash_table_insert (self->tensors, g_steal_pointer (&key), factors);
    }
  return factors;
}
