#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/tensor/ggo-constant-pool-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/ggo-enum-types.h"

#include <stdlib.h>

/**
 * GgoTensor:
 *
 * An array of up to eight dimensions, with NumPy's conventions.
 *
 * A tensor is a constant, a named input, state, the result of a run, or an expression over other
 * tensors. Operations compute nothing: they check shapes and types and return an expression,
 * which a [class@GGML.ComputePlan] runs.
 *
 * Tensors may be used from any thread.
 */
struct _GgoTensor
{
  GObject parent_instance;

  GgeType type;
  GgeShape shape;
  gboolean is_result;

  GgoMutex lock;     /* guards the fields below */
  GgeNode *node;     /* NULL if bare or released */
  GgeNode *source;   /* the observed node that this is the value of */
  gboolean writable; /* a result that nothing was built on */
  char *name;        /* what get_name() returned last; to free() */
  char *operation;
};

enum
{
  PROP_NAME = 1,
  PROP_DATA_TYPE,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (GgoTensor, ggo_tensor, G_TYPE_OBJECT)

static void
ggo_tensor_finalize (GObject *object)
{
  GgoTensor *self = GGO_TENSOR (object);

  gge_node_unref (self->node);
  gge_node_unref (self->source);
  free (self->name);
  g_free (self->operation);
  ggo_mutex_clear (&self->lock);

  G_OBJECT_CLASS (ggo_tensor_parent_class)->finalize (object);
}

static void
ggo_tensor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTensor *self = GGO_TENSOR (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, ggo_tensor_get_name (self));
      break;
    case PROP_DATA_TYPE:
      g_value_set_enum (value, self->type);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_tensor_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_NAME)
    ggo_tensor_set_name (GGO_TENSOR (object), g_value_get_string (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
ggo_tensor_class_init (GgoTensorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = ggo_tensor_finalize;
  object_class->get_property = ggo_tensor_get_property;
  object_class->set_property = ggo_tensor_set_property;

  /**
   * GgoTensor:name:
   *
   * The name by which observers, explanations and the inputs of a run know the tensor.
   */
  properties[PROP_NAME] =
      g_param_spec_string ("name", NULL, NULL, NULL,
                           G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  /**
   * GgoTensor:data-type:
   *
   * The type of the elements.
   */
  properties[PROP_DATA_TYPE] =
      g_param_spec_enum ("data-type", NULL, NULL, GGO_TYPE_DATA_TYPE, GGO_DATA_TYPE_INVALID,
                         G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_tensor_init (GgoTensor *self)
{
  ggo_mutex_init (&self->lock);
}

GgoTensor *
ggo_tensor_new_take (GgeNode *node)
{
  GgoTensor *self = g_object_new (GGO_TYPE_TENSOR, NULL);

  self->type = node->type;
  self->shape = node->shape;
  self->node = node;
  return self;
}

GgoTensor *
ggo_tensor_new_checked (GgeNode *node, const GgeError *failure, GError **error)
{
  if (node != NULL)
    return ggo_tensor_new_take (node);

  ggo_error_set_from_engine (error, failure);
  return NULL;
}

GPtrArray *
ggo_tensor_array_new (GgeNode *const *nodes, gsize n_nodes)
{
  GPtrArray *tensors = g_ptr_array_new_full (n_nodes, g_object_unref);

  for (gsize i = 0; i < n_nodes; i++)
    g_ptr_array_add (tensors, ggo_tensor_new_take (gge_node_ref (nodes[i])));
  return tensors;
}

GgeNode *
ggo_node_new_constant_like (const GgeNode *model, GgeType type, GgeBuffer *value, GgeError *failure)
{
  g_autoptr (GgeNode) node = gge_node_new_constant (type, &model->shape, value, failure);
  char *name = gge_node_dup_name (model);
  gboolean ok = node != NULL && (name == NULL || gge_node_set_name (node, name, failure));

  free (name);
  return ok ? g_steal_pointer (&node) : NULL;
}

static void
unref_buffer (void *buffer)
{
  gge_buffer_unref (buffer);
}

GgoTensor *
ggo_tensor_new_result (const GgeNode *source,
                       GgeType type,
                       GgeBuffer *value,
                       gboolean observed,
                       GError **error)
{
  GgeError failure;
  /* The plan shares @value, to use it again when we let go. A buffer of our own counts only the
   * aliases that we hand out, and takes with it whatever was packed from it. */
  g_autoptr (GgeBuffer) own =
      gge_buffer_wrap (value->data, value->size, 0, unref_buffer, gge_buffer_ref (value), &failure);
  GgeNode *node = own != NULL ? ggo_node_new_constant_like (source, type, own, &failure) : NULL;
  GgoTensor *self = ggo_tensor_new_checked (node, &failure, error);

  if (self == NULL)
    return NULL;

  self->is_result = self->writable = TRUE;
  if (observed)
    self->source = gge_node_ref ((GgeNode *) source);
  return self;
}

GgoTensor *
ggo_tensor_mark_as_result (GgoTensor *constant)
{
  if (constant != NULL)
    constant->is_result = TRUE;
  return constant;
}

/* Locks a tensor that came from outside, if it is fit for use. */
static GgoMutexLocker *
lock_sound (GgoTensor *self, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  if (!GGO_IS_TENSOR (self))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           self == NULL ? _ ("Expected a tensor, got NULL")
                                        : _ ("Expected a tensor, got another object"));
      return NULL;
    }

  locker = ggo_mutex_locker_new (&self->lock);
  if (self->node == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                           self->type == GGE_TYPE_INVALID
                               ? _ ("The tensor was made without a constructor")
                               : _ ("The tensor was released"));
      return NULL;
    }

  return g_steal_pointer (&locker);
}

GgeNode *
ggo_tensor_dup_node (GgoTensor *self, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = lock_sound (self, error);

  return locker != NULL ? gge_node_ref (self->node) : NULL;
}

GgeBuffer *
ggo_tensor_dup_buffer (GgoTensor *self, gboolean *writable, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = lock_sound (self, error);

  if (locker == NULL || self->node->op != &gge_op_constant)
    return NULL;

  *writable = self->writable;
  return gge_buffer_ref (self->node->buffer);
}

/* Leaves a result's memory to the aliases that are still out. */
static gboolean
detach_from_aliases (GgoTensor *self, GError **error)
{
  const GgeBuffer *shared = self->node->buffer;
  g_autoptr (GgeBuffer) copy = ggo_buffer_new_copy (shared->data, shared->size, NULL, error);
  GgeError failure;
  GgeNode *node;

  if (copy == NULL)
    return FALSE;

  node = ggo_node_new_constant_like (self->node, self->type, copy, &failure);
  if (node == NULL)
    return ggo_error_set_from_engine (error, &failure);

  gge_node_unref (self->node);
  self->node = node;
  return TRUE;
}

static GgeNode *
dup_operand (GgoTensor *self, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = lock_sound (self, error);

  if (locker == NULL)
    return NULL;
  if (self->writable && !gge_buffer_is_exclusive (self->node->buffer) &&
      !detach_from_aliases (self, error))
    return NULL;

  self->writable = FALSE;
  return gge_node_ref (self->node);
}

GgoTensor *
ggo_tensor_share (GgoTensor *self, GError **error)
{
  GgeNode *node = dup_operand (self, error);

  return node != NULL ? ggo_tensor_new_take (node) : NULL;
}

GPtrArray *
ggo_tensor_dup_operands (GgoTensor *const *tensors,
                         gsize n_tensors,
                         const char *user,
                         GError **error)
{
  g_autoptr (GPtrArray) nodes = NULL;

  if (n_tensors > G_MAXINT)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT, _ ("%s: too many tensors"), user);
      return NULL;
    }

  nodes = g_ptr_array_new_full (n_tensors, (GDestroyNotify) gge_node_unref);
  for (gsize i = 0; i < n_tensors; i++)
    {
      GgeNode *node = dup_operand (tensors != NULL ? tensors[i] : NULL, error);

      if (node == NULL)
        {
          g_prefix_error (error, _ ("%s, tensor %zu: "), user, i);
          return NULL;
        }
      g_ptr_array_add (nodes, ggo_constant_scope_substitute (node));
    }

  return g_steal_pointer (&nodes);
}

GgoTensor *
ggo_tensor_apply (const GgeOp *op,
                  GgoTensor *const *inputs,
                  gsize n_inputs,
                  const void *params,
                  GError **error)
{
  g_autoptr (GPtrArray) nodes = ggo_tensor_dup_operands (inputs, n_inputs, op->name, error);
  GgeError failure;
  GgeNode *node;

  if (nodes == NULL)
    return NULL;

  node = gge_node_new (op, (GgeNode **) nodes->pdata, (int) nodes->len, params, &failure);
  return ggo_tensor_new_checked (node, &failure, error);
}

GgeNode *
ggo_tensor_dup_source (GgoTensor *self)
{
  g_autoptr (GgoMutexLocker) locker = lock_sound (self, NULL);

  if (locker == NULL)
    return NULL;
  return gge_node_ref (self->source != NULL ? self->source : self->node);
}

/**
 * ggo_tensor_get_data_type:
 * @self: a tensor
 *
 * Gets the type of the elements.
 *
 * Returns: the data type
 */
GgoDataType
ggo_tensor_get_data_type (GgoTensor *self)
{
  g_return_val_if_fail (GGO_IS_TENSOR (self), GGO_DATA_TYPE_INVALID);

  return (GgoDataType) self->type;
}

/**
 * ggo_tensor_get_shape:
 * @self: a tensor
 * @rank: (out) (optional): the number of axes
 *
 * Gets the length of each axis, outermost first.
 *
 * Returns: (array length=rank) (transfer none): the shape
 */
const gint64 *
ggo_tensor_get_shape (GgoTensor *self, gsize *rank)
{
  g_return_val_if_fail (GGO_IS_TENSOR (self), NULL);

  if (rank != NULL)
    *rank = self->shape.rank;
  return (const gint64 *) self->shape.dims;
}

/**
 * ggo_tensor_get_rank:
 * @self: a tensor
 *
 * Gets the number of axes.
 *
 * Returns: the rank, from 0 to 8
 */
int
ggo_tensor_get_rank (GgoTensor *self)
{
  g_return_val_if_fail (GGO_IS_TENSOR (self), 0);

  return self->shape.rank;
}

/**
 * ggo_tensor_get_n_elements:
 * @self: a tensor
 *
 * Gets the product of the shape.
 *
 * Returns: the number of elements
 */
gint64
ggo_tensor_get_n_elements (GgoTensor *self)
{
  g_return_val_if_fail (GGO_IS_TENSOR (self), 0);

  return self->type != GGE_TYPE_INVALID ? gge_shape_count (&self->shape) : 0;
}

/**
 * ggo_tensor_get_byte_size:
 * @self: a tensor
 *
 * Gets the size of the elements when they are stored without gaps.
 *
 * Returns: the size in bytes
 */
guint64
ggo_tensor_get_byte_size (GgoTensor *self)
{
  g_return_val_if_fail (GGO_IS_TENSOR (self), 0);

  if (self->type == GGE_TYPE_INVALID)
    return 0;
  return gge_type_bytes (self->type, gge_shape_count (&self->shape));
}

/**
 * ggo_tensor_is_result:
 * @self: a tensor
 *
 * Tells whether the library has computed the tensor's values, as it has those that a run or a model
 * returns. Otherwise it is a constant, an input, state or an expression.
 *
 * Returns: whether @self is a result
 *
 * Since: 0.2
 */
gboolean
ggo_tensor_is_result (GgoTensor *self)
{
  g_return_val_if_fail (GGO_IS_TENSOR (self), FALSE);

  return self->is_result;
}

/**
 * ggo_tensor_get_name:
 * @self: a tensor
 *
 * Gets the name. A result has the name of the tensor that it is the value of.
 *
 * Returns: (nullable): the name, valid until it is changed
 */
const char *
ggo_tensor_get_name (GgoTensor *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  char *name;

  g_return_val_if_fail (GGO_IS_TENSOR (self), NULL);

  locker = lock_sound (self, NULL);
  if (locker == NULL)
    return NULL;

  /* The name lives in the node, which other tensors may stand for too. */
  name = gge_node_dup_name (self->node);
  if (g_strcmp0 (name, self->name) == 0)
    free (name);
  else
    {
      free (self->name);
      self->name = name;
    }
  return self->name;
}

/**
 * ggo_tensor_set_name:
 * @self: a tensor
 * @name: (nullable): the new name
 *
 * Names the tensor. An input keeps the name that it was made with.
 *
 * A plan chooses the nodes to observe when it is prepared, so name them before that.
 */
void
ggo_tensor_set_name (GgoTensor *self, const char *name)
{
  g_autoptr (GgeNode) node = NULL;
  GgeError failure;

  g_return_if_fail (GGO_IS_TENSOR (self));

  node = ggo_tensor_dup_node (self, NULL);
  if (node != NULL && g_strcmp0 (name, ggo_tensor_get_name (self)) != 0 &&
      gge_node_set_name (node, name, &failure))
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_NAME]);
}

/**
 * ggo_tensor_named:
 * @self: a tensor
 * @name: (nullable): the new name
 *
 * Does what [method@GGML.Tensor.set_name] does, in the middle of an expression.
 *
 * Returns: (transfer none): @self
 */
GgoTensor *
ggo_tensor_named (GgoTensor *self, const char *name)
{
  ggo_tensor_set_name (self, name);
  return self;
}

/**
 * ggo_tensor_get_id:
 * @self: a tensor
 *
 * Identifies the node that @self stands for, or that it is the observed value of.
 *
 * Functions that list nodes return new objects; those for the same node have the same number.
 * A node that was made later has a higher one.
 *
 * Returns: the number, or 0 if @self was released
 */
guint64
ggo_tensor_get_id (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_source (self);

  return node != NULL ? node->serial + 1 : 0;
}

/**
 * ggo_tensor_get_operation:
 * @self: a tensor
 *
 * Gets the name of the operation that makes the tensor, such as "gelu".
 *
 * Leaves give "input", "state" or "constant", and so does a result. The tensor of
 * [signal@GGML.ComputePlan::node-computed] gives the operation of its node.
 *
 * Returns: (nullable): the name, or %NULL if @self was released
 */
const char *
ggo_tensor_get_operation (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_source (self);
  g_autoptr (GgoMutexLocker) locker = NULL;

  if (node == NULL)
    return NULL;

  locker = ggo_mutex_locker_new (&self->lock);
  if (self->operation == NULL)
    self->operation = g_strdup (gge_node_get_op_name (node));
  return self->operation;
}

/**
 * ggo_tensor_get_operands:
 * @self: a tensor
 *
 * Gets the tensors that [method@GGML.Tensor.get_operation] is applied to.
 *
 * Returns: (transfer container) (element-type GgoTensor): the operands, in order
 */
GPtrArray *
ggo_tensor_get_operands (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_source (self);

  if (node == NULL)
    return ggo_tensor_array_new (NULL, 0);
  return ggo_tensor_array_new (node->inputs, node->n_inputs);
}

/**
 * ggo_tensor_to_string:
 * @self: a tensor
 *
 * Describes the tensor without its values, as in `hidden = gelu F32 [2, 3]`.
 *
 * Returns: (transfer full): the description
 */
char *
ggo_tensor_to_string (GgoTensor *self)
{
  const char *name, *operation;

  g_return_val_if_fail (GGO_IS_TENSOR (self), NULL);

  if (self->type == GGE_TYPE_INVALID)
    return g_strdup ("invalid");

  name = ggo_tensor_get_name (self);
  operation = ggo_tensor_get_operation (self);
  return g_strdup_printf ("%s%s%s %s %s", name != NULL ? name : "", name != NULL ? " = " : "",
                          operation != NULL ? operation : "released", gge_types[self->type].name,
                          GGE_SHAPE_TEXT (&self->shape));
}

/**
 * ggo_tensor_release:
 * @self: a tensor
 *
 * Lets go of the tensor's memory now, without waiting for a garbage collector.
 *
 * Expressions, graphs, runs and bytes that were made from @self keep what they need. Any further
 * use of @self is a %GGO_ERROR_INVALID_OBJECT; releasing it again does nothing.
 */
void
ggo_tensor_release (GgoTensor *self)
{
  GgeNode *node, *source;

  g_return_if_fail (GGO_IS_TENSOR (self));

  ggo_mutex_lock (&self->lock);
  node = g_steal_pointer (&self->node);
  source = g_steal_pointer (&self->source);
  ggo_mutex_unlock (&self->lock);

  gge_node_unref (node);
  gge_node_unref (source);
}

/**
 * ggo_get_allocated_bytes:
 *
 * Gets the large memory that the library holds in this process: constants, state, results,
 * packed weights, arenas, tokenizers, and what it has read of files. Mapped files and borrowed
 * bytes do not count.
 *
 * Returns: the size in bytes
 */
guint64
ggo_get_allocated_bytes (void)
{
  return gge_buffer_get_total_size ();
}
