#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"

GgoComputePlan *
ggo_builder_make_plan (GgoBuilder *builder,
                       GgoTensor *output,
                       const char *const *backends,
                       GError **error)
{
  return ggo_builder_make_plan_full (builder, &output, 1, backends, error);
}

GgoComputePlan *
ggo_builder_make_plan_full (GgoBuilder *builder,
                            GgoTensor **outputs,
                            gsize n_outputs,
                            const char *const *backends,
                            GError **error)
{
  /* A choice by cost could differ between prompt and decoding, and hold each weight twice. */
  static const char *const cpu[] = { "cpu", NULL };
  g_autoptr (GgoComputeGraph) graph = NULL;
  GgoComputePlan *plan;

  if (!ggo_builder_check (builder, error))
    return NULL;
  graph = ggo_compute_graph_new (outputs, n_outputs, error);
  if (graph == NULL)
    return NULL;

  plan = ggo_compute_plan_new (graph);
  ggo_compute_plan_set_backends (plan, backends != NULL && backends[0] != NULL ? backends : cpu);
  return plan;
}

static gboolean
has_name (gconstpointer tensor, gconstpointer name)
{
  return g_strcmp0 (ggo_tensor_get_name ((GgoTensor *) tensor), name) == 0;
}

GgoTensor *
ggo_builder_run (GgoBuilder *builder,
                 GgoComputePlan *plan,
                 GCancellable *cancellable,
                 GError **error,
                 ...)
{
  g_autoptr (GHashTable) inputs = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) needed = ggo_compute_graph_get_inputs (ggo_compute_plan_get_graph (plan));
  g_autoptr (GPtrArray) results = NULL;
  va_list args;

  va_start (args, error);
  for (char *name = va_arg (args, char *); name != NULL; name = va_arg (args, char *))
    {
      GgoTensor *input = va_arg (args, GgoTensor *);

      if (g_ptr_array_find_with_equal_func (needed, name, has_name, NULL))
        g_hash_table_insert (inputs, name, input);
    }
  va_end (args);

  if (!ggo_builder_check (builder, error))
    return NULL;
  results = ggo_compute_plan_compute (plan, inputs, cancellable, error);
  return results != NULL ? g_object_ref (g_ptr_array_index (results, 0)) : NULL;
}

gpointer
ggo_builder_allocate (GgoBuilder *builder, gint64 count, gsize size)
{
  gsize n_bytes;
  gpointer memory;

  if (!g_size_checked_mul (&n_bytes, (gsize) MAX (count, 1), size))
    n_bytes = G_MAXSIZE;
  memory = ggo_memory_allocate (n_bytes, N_ ("a model's inputs"),
                                builder->error == NULL ? &builder->error : NULL);
  return memory != NULL ? memset (memory, 0, n_bytes) : NULL;
}

GgoTensor *
ggo_builder_constant (GgoBuilder *builder,
                      GgoDataType type,
                      gconstpointer data,
                      const gint64 *shape,
                      gsize rank)
{
  gsize size = (gsize) ggo_data_type_get_block_byte_size (type);
  g_autoptr (GBytes) bytes = NULL;

  if (data == NULL && builder->error != NULL)
    return ggo_builder_keep (builder, NULL);

  for (gsize i = 0; i < rank; i++)
    size *= (gsize) shape[i];
  bytes = g_bytes_new_static (data, size);
  return GGO_BUILD (builder, new_from_bytes, type, shape, rank, bytes);
}

GgoTensor *
ggo_builder_range (GgoBuilder *builder, gint64 length)
{
  g_autofree gint32 *values = ggo_builder_allocate (builder, length, sizeof *values);

  for (gint64 i = 0; values != NULL && i < length; i++)
    values[i] = (gint32) i;
  return ggo_builder_constant (builder, GGO_DATA_TYPE_I32, values, GGO_DIMS (length));
}
