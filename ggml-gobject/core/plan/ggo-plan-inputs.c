#include "ggml-gobject/core/plan/ggo-plan-inputs-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define MAX_NAMES_SHOWN 8

typedef struct GgoInput
{
  GgeGraph *expression; /* what gives the buffer, if the tensor had none that will do */
  GgeBuffer *buffer;
} GgoInput;

static gboolean
fail_unknown (const GgeGraph *graph, const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (size_t i = 0; i < MIN (graph->n_inputs, MAX_NAMES_SHOWN); i++)
    g_string_append_printf (known, "%s“%s”", i > 0 ? ", " : "",
                            gge_node_get_input_name (graph->inputs[i]));

  if (graph->n_inputs > MAX_NAMES_SHOWN)
    g_string_append (known, ", …");

  if (graph->n_inputs == 0)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INPUT, _ ("The graph has no input “%s”; it has none"),
                 name);
  else
    g_set_error (error, GGO_ERROR, GGO_ERROR_INPUT, _ ("The graph has no input “%s”; it has %s"),
                 name, known->str);
  return FALSE;
}

static gboolean
check_fit (const GgeNode *input, const GgeNode *value, GError **error)
{
  GgeType type = value->type;

  if (type == input->type && gge_shape_equal (&value->shape, &input->shape))
    return TRUE;

  g_set_error (error, GGO_ERROR, type != input->type ? GGO_ERROR_TYPE : GGO_ERROR_SHAPE,
               _ ("Expected %s %s, got %s %s"), gge_types[input->type].name,
               GGE_SHAPE_TEXT (&input->shape), gge_types[type].name,
               GGE_SHAPE_TEXT (&value->shape));
  return FALSE;
}

static gboolean
bind_one (GgoPlanInputs *self,
          const GgoPlanRunner *runner,
          gsize index,
          GgoTensor *tensor,
          GError **error)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (tensor, error);
  GgoInput *input = &self->values[index];
  GgeError failure;

  if (node == NULL || !check_fit (runner->graph->inputs[index], node, error))
    return FALSE;

  if (node->op == &gge_op_constant && !gge_buffer_is_lazy (node->buffer) &&
      (uintptr_t) node->buffer->data % gge_types[node->type].alignment == 0)
    {
      input->buffer = gge_buffer_ref (node->buffer);
      return TRUE;
    }

  input->expression = gge_graph_new (&node, 1, &failure);
  if (input->expression == NULL)
    return ggo_error_set_from_engine (error, &failure);

  if (!ggo_graph_check_closed (input->expression, error))
    return FALSE;

  if (self->resources == NULL)
    self->resources = g_ptr_array_copy (runner->resources, NULL, NULL);
  self->invokes |= ggo_graph_list_needs (input->expression, self->resources);
  self->work += ggo_graph_estimate_work (input->expression);
  return TRUE;
}

gboolean
ggo_plan_inputs_bind (GgoPlanInputs *self,
                      const GgoPlanRunner *runner,
                      GHashTable *table,
                      GError **error)
{
  GHashTableIter iter;
  gpointer name, tensor;

  self->length = runner->graph->n_inputs;
  self->data = g_new0 (const void *, self->length);
  self->values = g_new0 (GgoInput, self->length);
  if (table == NULL)
    return TRUE;

  g_hash_table_iter_init (&iter, table);
  while (g_hash_table_iter_next (&iter, &name, &tensor))
    {
      GgeNode **place = name != NULL ? g_hash_table_lookup (runner->input_index, name) : NULL;

      if (place == NULL)
        return fail_unknown (runner->graph, name != NULL ? name : "", error);

      if (!bind_one (self, runner, place - runner->graph->inputs, tensor, error))
        {
          g_prefix_error (error, _ ("Input “%s”: "), (const char *) name);
          return FALSE;
        }
    }

  return TRUE;
}

gboolean
ggo_plan_inputs_resolve (GgoPlanInputs *self, const GgeControl *control, GgeError *failure)
{
  GgeControl silent = *control;

  silent.progress = NULL;
  silent.trace = NULL;

  for (gsize i = 0; i < self->length; i++)
    {
      GgoInput *input = &self->values[i];

      if (input->expression != NULL)
        {
          input->buffer = ggo_graph_evaluate (input->expression, &silent, failure);
          if (input->buffer == NULL)
            return FALSE;
        }
      if (input->buffer != NULL)
        self->data[i] = input->buffer->data;
    }

  return TRUE;
}

void
ggo_plan_inputs_clear (GgoPlanInputs *self)
{
  for (gsize i = 0; i < self->length; i++)
    {
      gge_graph_unref (self->values[i].expression);
      gge_buffer_unref (self->values[i].buffer);
    }

  g_free (self->data);
  g_free (self->values);
  g_clear_pointer (&self->resources, g_ptr_array_unref);
}
