#include "ggml-gobject/onnx/ggo-onnx-graph-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <stdlib.h>
#include <string.h>

static void
value_free (gpointer data)
{
  GgoOnnxValue *value = data;

  g_clear_object (&value->tensor);
  g_free (value);
}

void
ggo_onnx_graph_free (GgoOnnxGraph *self)
{
  for (guint i = 0; i < self->file->nodes->len; i++)
    {
      g_free (self->steps[i].inputs);
      g_free (self->steps[i].outputs);
      for (gsize j = 0; j < G_N_ELEMENTS (self->steps[i].kept); j++)
        g_clear_object (&self->steps[i].kept[j]);
    }
  g_free (self->steps);
  g_hash_table_unref (self->values);
  ggo_onnx_file_free (self->file);
  g_free (self);
}

static int
compare_phrases (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Name → tensor, for weights and the results of Constant. */
static GHashTable *
list_constants (const GgoOnnxFile *file)
{
  GHashTable *constants = g_hash_table_new (ggo_weight_hash_name, g_str_equal);
  gpointer name, weight;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, file->weights);
  while (g_hash_table_iter_next (&iter, &name, &weight))
    g_hash_table_insert (constants, name, weight);

  for (guint i = 0; i < file->nodes->len; i++)
    {
      const GgoOnnxNode *node = &g_array_index (file->nodes, GgoOnnxNode, i);
      const GgoOnnxAttribute *value = ggo_onnx_find_attribute (node, "value");

      if (g_str_equal (node->operator_name, "Constant") && value != NULL && node->outputs->len > 0)
        g_hash_table_insert (constants, node->outputs->pdata[0], value->tensor);
    }
  g_hash_table_remove (constants, "");
  return constants;
}

static GHashTable *
list_inputs (const GgoOnnxFile *file)
{
  GHashTable *inputs = g_hash_table_new (ggo_weight_hash_name, g_str_equal);

  for (guint i = 0; i < file->inputs->len; i++)
    {
      GgoOnnxPort *port = &g_array_index (file->inputs, GgoOnnxPort, i);

      g_hash_table_insert (inputs, (gpointer) port->name, port);
    }
  return inputs;
}

static gboolean
check_supported (const GgoOnnxFile *file, GError **error)
{
  g_autofree char **phrases = NULL;
  g_autofree char *list = NULL;
  guint n_phrases;

  phrases = (char **) g_hash_table_get_keys_as_array (file->unsupported, &n_phrases);
  if (n_phrases == 0)
    return TRUE;

  qsort (phrases, n_phrases, sizeof *phrases, compare_phrases);
  list = g_strjoinv (", ", phrases);
  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
               _ ("The model needs what is not supported: %s"), list);
  return FALSE;
}

static gboolean
find_operators (GgoOnnxGraph *self,
                const GgoOnnxFacts *facts,
                GCancellable *cancellable,
                GError **error)
{
  GgoOnnxFile *file = self->file;

  if (file->opset > GGO_ONNX_NEWEST_OPSET)
    ggo_onnx_file_note_unsupported (file, _ ("opset %" PRId64), file->opset);

  for (guint i = 0; i < file->nodes->len; i++)
    {
      const GgoOnnxNode *node = &g_array_index (file->nodes, GgoOnnxNode, i);
      g_autofree char *name =
          g_strconcat (node->domain, *node->domain != '\0' ? "." : "", node->operator_name, NULL);
      const GgoOnnxOperator *op = g_hash_table_lookup (ggo_onnx_get_operators (), name);

      if (op == NULL)
        ggo_onnx_file_note_unsupported (file, "%s", name);
      else if (!ggo_onnx_operator_check (op, node, facts, file, error))
        return FALSE;

      self->steps[i] = (GgoOnnxStep){ .node = node, .op = op };
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
    }

  return check_supported (file, error);
}

static GgoOnnxValue *
define (GgoOnnxGraph *self, const GgoOnnxValue *value, GError **error)
{
  GgoOnnxValue *copy;

  if (g_hash_table_contains (self->values, value->name))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("“%s” is defined twice"), value->name);
      return NULL;
    }

  copy = g_memdup2 (value, sizeof *value);
  g_hash_table_insert (self->values, (gpointer) value->name, copy);
  return copy;
}

static GgoOnnxValue *
use (GgoOnnxGraph *self, const char *name, GError **error)
{
  GgoOnnxValue *value = g_hash_table_lookup (self->values, name);

  if (value != NULL)
    value->n_readers++;
  else
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("“%s” is used before it is defined"),
                 name);
  return value;
}

static gboolean
has_bit (guint bits, guint index)
{
  return index < 32 && bits & 1u << index;
}

static gboolean
link_step (GgoOnnxGraph *self, GgoOnnxStep *step, GError **error)
{
  gboolean known = TRUE;

  step->n_inputs = step->node->inputs->len;
  step->n_outputs = step->node->outputs->len;
  step->inputs = g_new0 (GgoOnnxValue *, step->n_inputs);
  step->outputs = g_new0 (GgoOnnxValue *, step->n_outputs);
  step->fixed = TRUE;

  for (guint i = 0; i < step->n_inputs; i++)
    {
      const char *name = g_ptr_array_index (step->node->inputs, i);

      if (*name == '\0')
        continue;
      step->inputs[i] = use (self, name, error);
      if (step->inputs[i] == NULL)
        return FALSE;
      step->fixed = step->fixed && step->inputs[i]->fixed;
      known = known && (step->inputs[i]->known || has_bit (step->op->unread, i));
    }

  for (guint i = 0; i < step->n_outputs; i++)
    {
      GgoOnnxValue value = { .name = g_ptr_array_index (step->node->outputs, i),
                             .producer = step,
                             .fixed = step->fixed,
                             .known = known };

      if (*value.name == '\0')
        continue;
      step->outputs[i] = define (self, &value, error);
      if (step->outputs[i] == NULL)
        return FALSE;
    }
  return TRUE;
}

static gboolean
link_steps (GgoOnnxGraph *self, GCancellable *cancellable, GError **error)
{
  const GgoOnnxFile *file = self->file;
  gpointer name, weight;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, file->weights);
  while (g_hash_table_iter_next (&iter, &name, &weight))
    define (self,
            &(GgoOnnxValue){ .name = name,
                             .fixed = TRUE,
                             .known = TRUE,
                             .stored = TRUE,
                             .tensor = g_object_ref (weight) },
            NULL);

  for (guint i = 0; i < file->inputs->len; i++)
    if (!define (self, &(GgoOnnxValue){ .name = g_array_index (file->inputs, GgoOnnxPort, i).name },
                 error))
      return FALSE;

  for (guint i = 0; i < file->nodes->len; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !link_step (self, &self->steps[i], error))
      return FALSE;

  for (guint i = 0; i < file->outputs->len; i++)
    {
      GgoOnnxValue *value = use (self, g_array_index (file->outputs, GgoOnnxPort, i).name, error);

      if (value == NULL)
        return FALSE;
      value->is_output = TRUE;
    }
  return TRUE;
}

static void
mark_what_decides_shapes (GgoOnnxGraph *self)
{
  for (guint i = self->file->nodes->len; i-- > 0;)
    {
      const GgoOnnxStep *step = &self->steps[i];
      gboolean needed = FALSE;

      for (guint j = 0; j < step->n_outputs; j++)
        needed = needed || (step->outputs[j] != NULL && step->outputs[j]->decides_shape);

      for (guint j = 0; j < step->n_inputs; j++)
        if (step->inputs[j] != NULL &&
            ((needed && !has_bit (step->op->unread, j)) || has_bit (step->op->shaping, j)))
          step->inputs[j]->decides_shape = TRUE;
    }
}

static gboolean
lower_step (GgoOnnxGraph *self,
            GgoOnnxStep *step,
            gboolean loading,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new_with_free_func (g_free);
  g_auto (GgoBuilder) builder = { 0 };
  GgoOnnxCall call = { &builder, step, self->file->opset, cancellable, scratch, loading };
  GgoTensor *result;

  ggo_onnx_store_weights (&call, step, step->op->unstored);
  result = step->op->lower (&call);
  if (builder.error == NULL && !step->fixed)
    result = ggo_onnx_match (&call, result);
  ggo_onnx_set_output (&call, 0, result);

  if (builder.error != NULL && builder.error->domain == GGO_ERROR)
    g_prefix_error (&builder.error, "%s “%s”: ", step->op->name,
                    step->n_outputs > 0 ? (const char *) step->node->outputs->pdata[0] : "");
  if (!ggo_builder_check (&builder, error))
    return FALSE;

  for (guint i = 0; i < step->n_outputs; i++)
    {
      GgoOnnxValue *value = step->outputs[i];

      if (value == NULL)
        continue;
      value->stored =
          step->fixed && step->op->view && (step->n_inputs == 0 || step->inputs[0]->stored);

      /* A step such as Identity hands on its input, and one tensor has one name. */
      if (!step->fixed && (value->is_output || ggo_tensor_get_name (value->tensor) == NULL))
        ggo_tensor_set_name (value->tensor, value->name);
    }
  step->done = step->fixed;
  return TRUE;
}

static GgoOnnxValue *
get_port_value (GgoOnnxGraph *self, GArray *ports, guint index)
{
  return g_hash_table_lookup (self->values, g_array_index (ports, GgoOnnxPort, index).name);
}

static gboolean
is_lowered (const GgoOnnxValue *value)
{
  return value->fixed && (value->producer == NULL || value->producer->done);
}

/* Running into work that is left to the first call is no failure. */
static gboolean
check_at_load (GError *failure, GError **error)
{
  if (failure == NULL || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return TRUE;

  g_propagate_error (error, g_error_copy (failure));
  return FALSE;
}

static gboolean
lower_at_load (GgoOnnxGraph *self, GgoOnnxStep *step, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  double work = 1;

  for (guint i = 0; i < step->n_inputs; i++)
    if (step->inputs[i] != NULL && !is_lowered (step->inputs[i]))
      return TRUE;
  if (!lower_step (self, step, TRUE, cancellable, &failure))
    return check_at_load (failure, error);

  for (guint i = 0; i < step->n_inputs; i++)
    if (step->inputs[i] != NULL)
      work += ggo_onnx_get_work (step->inputs[i]);
  for (guint i = 0; i < step->n_outputs; i++)
    if (step->outputs[i] != NULL)
      step->outputs[i]->work = work + (double) ggo_tensor_get_n_elements (step->outputs[i]->tensor);
  return TRUE;
}

/* Adds the inputs of @step that follow from the weights to @facts. */
static gboolean
learn_inputs (GgoOnnxStep *step, GgoOnnxFacts *facts, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < step->n_inputs; i++)
    {
      g_auto (GgoBuilder) builder = { 0 };
      GgoOnnxCall call = { &builder, step, .cancellable = cancellable, .loading = TRUE };
      GgoOnnxValue *value = step->inputs[i];

      if (value == NULL || !is_lowered (value))
        continue;
      if (has_bit (step->op->shaping, i) && ggo_tensor_get_n_elements (value->tensor) == 1)
        ggo_onnx_store (&call, value);
      if (builder.error == NULL)
        g_hash_table_insert (facts->constants, (gpointer) value->name, value->tensor);
      else if (!check_at_load (builder.error, error))
        return FALSE;
    }
  return TRUE;
}

/* Lowers the steps that follow from the weights, if that computes next to nothing. Their results
 * may show what the file does not spell out, such as the rank of a quantized weight. */
static gboolean
lower_fixed_steps (GgoOnnxGraph *self,
                   GgoOnnxFacts *facts,
                   GCancellable *cancellable,
                   GError **error)
{
  for (guint i = 0; i < self->file->nodes->len; i++)
    {
      GgoOnnxStep *step = &self->steps[i];

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;

      if (step->fixed)
        {
          if (!lower_at_load (self, step, cancellable, error))
            return FALSE;
        }
      else if (step->op->find_unsupported != NULL)
        {
          if (!learn_inputs (step, facts, cancellable, error))
            return FALSE;
          ggo_onnx_operator_find_unsupported (step->op, step->node, facts, self->file);
        }
    }
  return TRUE;
}

/* A call binds the elements of an input that decides a shape, but only of a small one. */
static void
find_large_deciders (GgoOnnxGraph *self)
{
  GArray *inputs = self->file->inputs;

  for (guint i = 0; i < inputs->len; i++)
    {
      const GgoOnnxPort *port = &g_array_index (inputs, GgoOnnxPort, i);
      double n_elements = 1;

      for (int axis = 0; axis < port->rank; axis++)
        n_elements *= (double) MAX (port->shape[axis], 0);
      if (n_elements > GGO_ONNX_MAX_LIST_LENGTH && get_port_value (self, inputs, i)->decides_shape)
        ggo_onnx_file_note_unsupported (
            self->file, _ ("a shape that depends on an input of more than %d elements"),
            GGO_ONNX_MAX_LIST_LENGTH);
    }
}

static gboolean
resolve (GgoOnnxGraph *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) constants = list_constants (self->file);
  g_autoptr (GHashTable) inputs = list_inputs (self->file);
  GgoOnnxFacts facts = { constants, inputs };

  if (!find_operators (self, &facts, cancellable, error) || !link_steps (self, cancellable, error))
    return FALSE;

  mark_what_decides_shapes (self);
  find_large_deciders (self);
  return lower_fixed_steps (self, &facts, cancellable, error) &&
         check_supported (self->file, error);
}

GgoOnnxGraph *
ggo_onnx_graph_load (GFile *file,
                     GgoWeightFileFlags flags,
                     GCancellable *cancellable,
                     GError **error)
{
  GgoOnnxFile *contents = ggo_onnx_file_read (file, flags, cancellable, error);
  g_autoptr (GgoOnnxGraph) self = NULL;

  if (contents == NULL)
    return NULL;

  self = g_new0 (GgoOnnxGraph, 1);
  self->file = contents;
  self->values = g_hash_table_new_full (ggo_weight_hash_name, g_str_equal, NULL, value_free);
  self->steps = g_new0 (GgoOnnxStep, contents->nodes->len);

  if (!resolve (self, cancellable, error))
    {
      ggo_model_file_prefix_error (error, file);
      return NULL;
    }
  return g_steal_pointer (&self);
}

GgoComputeGraph *
ggo_onnx_graph_lower (GgoOnnxGraph *self,
                      GgoTensor *const *inputs,
                      GCancellable *cancellable,
                      GError **error)
{
  const GgoOnnxFile *file = self->file;
  g_autofree GgoTensor **outputs = g_new (GgoTensor *, file->outputs->len);

  for (guint i = 0; i < file->inputs->len; i++)
    g_set_object (&get_port_value (self, file->inputs, i)->tensor, inputs[i]);

  for (guint i = 0; i < file->nodes->len; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        (!self->steps[i].done && !lower_step (self, &self->steps[i], FALSE, cancellable, error)))
      return NULL;

  for (guint i = 0; i < file->outputs->len; i++)
    outputs[i] = get_port_value (self, file->outputs, i)->tensor;
  return ggo_compute_graph_new (outputs, file->outputs->len, error);
}
