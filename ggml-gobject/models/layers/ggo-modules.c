#include "ggml-gobject/models/layers/ggo-modules-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

#define BUILD(...) GGO_BUILD (builder, __VA_ARGS__)

GgoTensor *
ggo_reordering_apply (const GgoReordering *self,
                      GgoBuilder *builder,
                      GgoTensor *x,
                      gboolean to_gguf)
{
  GgoTensor *parts[] = { BUILD (slice, x, self->axis, 0, self->first, 1),
                         BUILD (slice, x, self->axis, self->first, G_MAXINT64, 1) };
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (parts[1], &rank);

  if (builder->error != NULL)
    return x;

  x = BUILD (reshape, parts[1],
             GGO_DIMS (self->n_blocks * (self->axis == 1 ? shape[0] : 1),
                       to_gguf ? self->n_outer : self->n_inner,
                       to_gguf ? self->n_inner : self->n_outer, -1));
  parts[1] = BUILD (reshape, BUILD (swapaxes, x, 1, 2), shape, rank);
  return self->first > 0 ? BUILD (concat, parts, 2, self->axis) : parts[1];
}

static void
free_module (gpointer data)
{
  g_autofree GgoModule *module = data;

  g_free (module->name);
}

void
ggo_modules_init (GgoModules *self)
{
  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_module);
  self->by_gguf_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

void
ggo_modules_clear (GgoModules *self)
{
  g_clear_pointer (&self->by_gguf_name, g_hash_table_unref);
  g_clear_pointer (&self->by_name, g_hash_table_unref);
}

void
ggo_modules_add (GgoModules *self, const GgoModule *module, char *gguf)
{
  GgoModule *own = g_hash_table_lookup (self->by_name, module->name);

  if (own == NULL)
    {
      own = g_memdup2 (module, sizeof *module);
      g_hash_table_insert (self->by_name, own->name, own);
    }
  else
    g_free (module->name);
  if (gguf != NULL)
    g_hash_table_insert (self->by_gguf_name, gguf, own);
}

const GgoModule *
ggo_modules_find (const GgoModules *self, const char *prefixes, const char *name)
{
  g_auto (GStrv) list = g_strsplit (prefixes, " ", 0);
  const GgoModule *module = g_hash_table_lookup (self->by_name, name);

  for (char **prefix = list; module == NULL && *prefix != NULL; prefix++)
    if (g_str_has_prefix (name, *prefix))
      module = g_hash_table_lookup (self->by_name, name + strlen (*prefix));
  return module;
}

GgoLora *
ggo_lora_new (void)
{
  GgoLora *self = g_atomic_rc_box_new0 (GgoLora);

  self->pairs = ggo_lora_pairs_new ();
  return self;
}

static void
clear_lora (gpointer data)
{
  g_hash_table_unref (((GgoLora *) data)->pairs);
}

void
ggo_lora_unref (GgoLora *self)
{
  g_atomic_rc_box_release_full (self, clear_lora);
}

static gboolean
has_shape (GgoTensor *x, gint64 n_matrices, gsize axis, gint64 length)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (x, &rank);

  return n_matrices > 0 ? rank == 3 && shape[0] == n_matrices && shape[axis + 1] == length
                        : rank == 2 && shape[axis] == length;
}

static gboolean
fits (const GgoModule *module, const GgoLoraPair *pair)
{
  return pair->is_table == module->is_table &&
         has_shape (pair->a, module->n_experts, !pair->is_table, module->n_inputs) &&
         has_shape (pair->b, module->n_experts, 0, module->n_outputs);
}

gboolean
ggo_lora_add (GgoLora *self,
              const GgoModule *module,
              const GgoLoraPair *pair,
              gboolean from_gguf,
              gboolean to_gguf,
              GCancellable *cancellable,
              GError **error)
{
  g_auto (GgoBuilder) own = { 0 };
  GgoBuilder *builder = &own;
  GgoTensor *halves[] = { pair->b, pair->a }; /* by the axis of the module's matrix that each has */
  guint64 sum = ggo_checksum_add (ggo_checksum_add_string (0, module->name), &pair->scale,
                                  sizeof pair->scale);
  GgoLoraPair added = *pair;

  if (module->n_outputs == 0)
    return TRUE;
  if (!fits (module, pair) || g_hash_table_contains (self->pairs, module->name))
    {
      if (module->n_experts > 0)
        g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE,
                     _ ("The adapter does not fit the model's “%s”, of %" PRId64
                        " inputs and %" PRId64 " outputs in each of %" PRId64
                        " experts. It was made for another model"),
                     module->name, module->n_inputs, module->n_outputs, module->n_experts);
      else
        g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE,
                     _ ("The adapter does not fit the model's “%s”, of %" PRId64
                        " inputs and %" PRId64 " outputs. It was made for another model"),
                     module->name, module->n_inputs, module->n_outputs);
      return FALSE;
    }

  for (int axis = 0; axis < 2; axis++)
    {
      GgoTensor *x = halves[axis];

      if (ggo_data_type_is_quantized (ggo_tensor_get_data_type (x)))
        x = BUILD (cast, x, GGO_DATA_TYPE_F32);
      if (from_gguf != to_gguf && module->reordering.n_blocks > 0 &&
          module->reordering.axis == axis)
        x = ggo_reordering_apply (&module->reordering, builder, x, to_gguf);
      halves[axis] = BUILD (share, BUILD (evaluate, x, cancellable));
      if (!ggo_builder_check (builder, error) ||
          !ggo_checksum_add_tensor (&sum, halves[axis], cancellable, error))
        return FALSE;
    }

  added.b = g_object_ref (halves[0]);
  added.a = g_object_ref (halves[1]);
  g_hash_table_insert (self->pairs, g_strdup (module->name), g_memdup2 (&added, sizeof added));
  self->checksum += sum;
  return TRUE;
}

static GgoTensor *
multiply (GgoBuilder *builder, GgoTensor *x, GgoTensor *weights, GgoTensor *indices)
{
  return indices != NULL ? BUILD (indexed_matmul, x, weights, indices)
                         : BUILD (matmul, x, BUILD (transpose, weights));
}

GgoTensor *
ggo_lora_apply (const GgoLora *self,
                double scale,
                GgoBuilder *builder,
                const char *module,
                GgoTensor *x,
                GgoTensor *indices,
                GgoTensor *y)
{
  const GgoLoraPair *pair = g_hash_table_lookup (self->pairs, module);

  if (pair == NULL)
    return y;

  x = pair->is_table ? BUILD (cast, BUILD (take, pair->a, x, 0), GGO_DATA_TYPE_F32)
                     : multiply (builder, x, pair->a, indices);
  x = BUILD (multiply_scalar, x, pair->scale * scale);
  return BUILD (add, y, multiply (builder, x, pair->b, indices));
}
