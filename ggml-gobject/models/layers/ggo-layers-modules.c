/* Applies adapters to the modules of a graph that is being built, or lists those for an adapter. */
#include "ggml-gobject/models/layers/ggo-layers-private.h"

GgoTensor *
ggo_layers_adapt_indexed (GgoLayers *layers,
                          GgoTensor *x,
                          GgoTensor *indices,
                          GgoTensor *y,
                          const char *name,
                          const char *gguf,
                          GgoModule module)
{
  g_autofree char *full = NULL;

  if (layers->modules == NULL && layers->loras == NULL)
    return y;

  full = ggo_layers_spell (layers, FALSE, name);
  for (guint i = 0; layers->loras != NULL && i < layers->loras->len; i++)
    {
      const GgoScaledLora *scaled = &g_array_index (layers->loras, GgoScaledLora, i);

      y = ggo_lora_apply (scaled->lora, scaled->scale, &layers->builder, full, x, indices, y);
    }

  if (layers->modules != NULL)
    {
      module.name = g_steal_pointer (&full);
      ggo_modules_add (layers->modules, &module,
                       gguf != NULL ? ggo_layers_spell (layers, TRUE, gguf) : NULL);
    }
  return y;
}

GgoTensor *
ggo_layers_adapt (GgoLayers *layers,
                  GgoTensor *x,
                  GgoTensor *y,
                  const char *name,
                  const char *gguf,
                  GgoModule module)
{
  return ggo_layers_adapt_indexed (layers, x, NULL, y, name, gguf, module);
}

void
ggo_layers_reorder (GgoLayers *layers, const char *gguf, GgoReordering reordering)
{
  static const char *const endings[] = { "", ".weight", ".bias" };
  g_autofree char *full = layers->modules != NULL ? ggo_layers_spell (layers, TRUE, gguf) : NULL;
  GgoModule *module =
      full != NULL ? g_hash_table_lookup (layers->modules->by_gguf_name, full) : NULL;

  if (module != NULL)
    module->reordering = reordering;

  for (gsize i = 0; layers->exported != NULL && i < G_N_ELEMENTS (endings); i++)
    {
      g_autofree char *name = g_strconcat (gguf, endings[i], NULL);
      GgoTensor *weight = ggo_layers_find_exported (layers, name);

      if (weight != NULL && reordering.axis < (int) ggo_tensor_get_rank (weight))
        ggo_layers_export_as (layers, name,
                              ggo_reordering_apply (&reordering, &layers->builder, weight, TRUE));
    }
}

GgoTensor *
ggo_layers_linear_either (GgoLayers *layers,
                          GgoTensor *x,
                          const char *name,
                          const char *other,
                          const char *gguf,
                          gint64 n_outputs,
                          GgoLinearFlags flags)
{
  const GgoModule module = { .n_outputs = n_outputs, .n_inputs = ggo_layers_get_length (x, -1) };
  gboolean is_other = ggo_layers_has (layers, other, NULL);
  GgoTensor *y =
      ggo_layers_linear_full (layers, x, is_other ? other : name, gguf, n_outputs, flags);

  return ggo_layers_adapt (layers, x, y, is_other ? name : other, NULL, module);
}
