#include "ggml-gobject/core/ops/ggo-operator-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-vfunc-private.h"

/**
 * GgoOperator:
 *
 * The base class of operations that you define, in C or through a language binding.
 *
 * A subclass has a shape rule, [vfunc@GGML.Operator.infer], and a way to compute.
 * [vfunc@GGML.Operator.compute] runs alone within its run, on the caller's thread or main
 * context. In C, `compute_tile` takes its place for an operator that is thread-safe: its tiles
 * run on any threads, beside each other and beside other nodes.
 *
 * [method@GGML.Operator.apply] puts the operator into an expression. It is never folded, merged
 * or fused, so it runs once in each run that needs its result, unless that is empty.
 */
typedef struct
{
  char *name;
} GgoOperatorPrivate;

enum
{
  PROP_NAME = 1,
  PROP_THREAD_SAFE,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_TYPE_WITH_PRIVATE (GgoOperator, ggo_operator, G_TYPE_OBJECT)

/**
 * GgoOperatorClass::infer:
 * @self: an operator
 * @operands: (element-type GgoTensor): the tensors that it is applied to
 * @error: return location for an error
 *
 * Checks the types and shapes of @operands, and says what the result is like.
 *
 * Only the type and shape of the returned tensor count. It may be an operand, an expression over
 * them, or a new input.
 *
 * Returns: (transfer full) (nullable): a tensor like the result, or %NULL to refuse
 */
static GgoTensor *
ggo_operator_real_infer (GgoOperator *self, GPtrArray *operands, GError **error)
{
  if (operands->len > 0)
    return g_object_ref (operands->pdata[0]);

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                       _ ("Without a shape rule it needs an operand"));
  return NULL;
}

/**
 * GgoOperatorClass::compute:
 * @self: an operator
 * @inputs: (element-type GgoTensor): copies of the operands' values, which it may change or keep
 * @cancellable: (nullable): that of the run
 * @error: return location for an error
 *
 * Computes the result, with the type and shape that the shape rule gave.
 *
 * Returns: (transfer full) (nullable): a tensor that [method@GGML.Tensor.get_bytes] can read,
 *   or %NULL to fail the run
 */
static GgoTensor *
ggo_operator_real_compute (GgoOperator *self,
                           GPtrArray *inputs,
                           GCancellable *cancellable,
                           GError **error)
{
  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_OPERATOR, _ ("It has no compute function"));
  return NULL;
}

static gint64
ggo_operator_real_count_tiles (GgoOperator *self, GPtrArray *operands)
{
  return 1;
}

static void
ggo_operator_finalize (GObject *object)
{
  GgoOperatorPrivate *priv = ggo_operator_get_instance_private (GGO_OPERATOR (object));

  g_free (priv->name);

  G_OBJECT_CLASS (ggo_operator_parent_class)->finalize (object);
}

static void
ggo_operator_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoOperator *self = GGO_OPERATOR (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, ggo_operator_get_name (self));
      break;
    case PROP_THREAD_SAFE:
      g_value_set_boolean (value, ggo_operator_get_thread_safe (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_operator_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoOperatorPrivate *priv = ggo_operator_get_instance_private (GGO_OPERATOR (object));

  if (id == PROP_NAME)
    priv->name = g_value_dup_string (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
ggo_operator_class_init (GgoOperatorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_operator_finalize;
  object_class->get_property = ggo_operator_get_property;
  object_class->set_property = ggo_operator_set_property;

  klass->infer = ggo_operator_real_infer;
  klass->compute = ggo_operator_real_compute;
  klass->count_tiles = ggo_operator_real_count_tiles;

  /**
   * GgoOperator:name:
   *
   * What errors, explanations and [method@GGML.Tensor.get_operation] call the operation. By
   * default it is the name of the type.
   */
  properties[PROP_NAME] =
      g_param_spec_string ("name", NULL, NULL, NULL,
                           G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * GgoOperator:thread-safe:
   *
   * Whether the class has a `compute_tile` function, which only C can provide.
   */
  properties[PROP_THREAD_SAFE] = g_param_spec_boolean ("thread-safe", NULL, NULL, FALSE,
                                                       G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_operator_init (GgoOperator *self)
{
}

/**
 * ggo_operator_get_name:
 * @self: an operator
 *
 * Gets [property@GGML.Operator:name].
 *
 * Returns: the name
 */
const char *
ggo_operator_get_name (GgoOperator *self)
{
  GgoOperatorPrivate *priv = ggo_operator_get_instance_private (self);

  g_return_val_if_fail (GGO_IS_OPERATOR (self), NULL);

  return priv->name != NULL ? priv->name : G_OBJECT_TYPE_NAME (self);
}

/**
 * ggo_operator_get_thread_safe:
 * @self: an operator
 *
 * Gets [property@GGML.Operator:thread-safe].
 *
 * Returns: whether the operator runs in tiles, on any threads
 */
gboolean
ggo_operator_get_thread_safe (GgoOperator *self)
{
  g_return_val_if_fail (GGO_IS_OPERATOR (self), FALSE);

  return GGO_OPERATOR_GET_CLASS (self)->compute_tile != NULL;
}

/**
 * ggo_operator_fail:
 * @self: an operator
 * @message: what went wrong
 *
 * Makes the [vfunc@GGML.Operator.infer] or [vfunc@GGML.Operator.compute] that calls this fail,
 * whatever it returns. Anywhere else it does nothing.
 *
 * This is for bindings that cannot hand a `GError` back from a virtual function.
 */
void
ggo_operator_fail (GgoOperator *self, const char *message)
{
  g_return_if_fail (GGO_IS_OPERATOR (self));
  g_return_if_fail (message != NULL);

  ggo_vfunc_fail (message);
}

/* Calls the shape rule if not @compute, and brings all the ways to fail down to one. */
static GgoTensor *
call_vfunc (GgoOperator *self,
            gboolean compute,
            GPtrArray *tensors,
            GCancellable *cancellable,
            GError **error)
{
  GgoOperatorClass *klass = GGO_OPERATOR_GET_CLASS (self);
  g_autoptr (GError) thrown = NULL;
  g_autoptr (GgoTensor) result = NULL;
  GgoVfuncCall call;

  ggo_vfunc_begin (&call);
  result = compute ? klass->compute (self, tensors, cancellable, &thrown)
                   : klass->infer (self, tensors, &thrown);
  ggo_vfunc_end (&call, &thrown);

  if (thrown != NULL)
    g_propagate_error (error, g_steal_pointer (&thrown));
  else if (result == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_OPERATOR,
                         compute
                             ? _ ("Its compute function raised an exception or returned no tensor")
                             : _ ("Its shape rule raised an exception or returned no tensor"));
  else
    return g_steal_pointer (&result);
  return NULL;
}

GgoTensor *
ggo_operator_call_compute (GgoOperator *self,
                           GPtrArray *inputs,
                           GCancellable *cancellable,
                           GError **error)
{
  return call_vfunc (self, TRUE, inputs, cancellable, error);
}

static gboolean
infer_params (GgoOperator *self, GPtrArray *nodes, GgoOperatorParams *params, GError **error)
{
  g_autoptr (GPtrArray) operands = NULL;
  g_autoptr (GgoTensor) like = NULL;
  g_autoptr (GgeNode) model = NULL;
  gboolean across_blocks;

  if (nodes->len > GGO_OPERATOR_MAX_OPERANDS)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("An operator takes at most %d operands, not %u"), GGO_OPERATOR_MAX_OPERANDS,
                   nodes->len);
      return FALSE;
    }

  operands = ggo_tensor_array_new ((GgeNode **) nodes->pdata, nodes->len);
  like = call_vfunc (self, FALSE, operands, NULL, error);
  model = like != NULL ? ggo_tensor_dup_node (like, error) : NULL;
  if (model == NULL)
    return FALSE;

  /* Blocks that run along another axis than the last have no dense form. */
  across_blocks = gge_type_is_quantized (model->type) && model->block_axis != model->shape.rank - 1;
  params->type = across_blocks ? GGE_TYPE_F32 : model->type;
  params->shape = model->shape;
  params->n_tiles = GGO_OPERATOR_GET_CLASS (self)->count_tiles (self, operands);
  if (params->n_tiles < 1 || params->n_tiles > G_MAXINT)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_OPERATOR, _ ("It asks for %" PRId64 " tiles"),
                   params->n_tiles);
      return FALSE;
    }
  return TRUE;
}

/**
 * ggo_operator_apply:
 * @self: an operator
 * @operands: (array length=n_operands) (nullable): up to 64 tensors
 * @n_operands: the number of operands
 * @error: return location for an error
 *
 * Makes the expression that applies the operator to @operands, and keeps it alive.
 *
 * The shape rule is called now, and its error is this function's.
 *
 * Returns: (transfer full): the expression
 */
GgoTensor *
ggo_operator_apply (GgoOperator *self, GgoTensor **operands, gsize n_operands, GError **error)
{
  GgoOperatorParams params = { .object = self };
  g_autoptr (GPtrArray) nodes = NULL;
  GgeError failure;
  GgeNode *node;

  g_return_val_if_fail (GGO_IS_OPERATOR (self), NULL);

  nodes = ggo_tensor_dup_operands (operands, n_operands, ggo_operator_get_name (self), error);
  if (nodes == NULL)
    return NULL;

  if (!infer_params (self, nodes, &params, error))
    {
      g_prefix_error (error, "%s: ", ggo_operator_get_name (self));
      return NULL;
    }

  node = gge_node_new (ggo_operator_get_thread_safe (self) ? &ggo_op_tiled : &ggo_op_on_caller,
                       (GgeNode **) nodes->pdata, (int) nodes->len, &params, &failure);
  if (node != NULL)
    g_object_ref (self);
  return ggo_tensor_new_checked (node, &failure, error);
}
