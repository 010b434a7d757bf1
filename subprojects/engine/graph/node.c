#include "graph/node.h"

#include "base/i18n.h"
#include "base/lock.h"
#include "base/macros.h"
#include "graph/op.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OPERANDS_SHOWN 5

const GgeOp gge_op_constant = { .name = "constant" };
const GgeOp gge_op_input = { .name = "input" };
const GgeOp gge_op_state = { .name = "state" };

static _Atomic (uint64_t) next_serial;

static bool
check_shape (GgeType type, const GgeShape *shape, int block_axis, GgeError *error)
{
  const GgeTypeInfo *info = &gge_types[type];
  int64_t count = 1;

  for (int i = 0; i < shape->rank; i++)
    {
      if (shape->dims[i] < 0)
        return gge_error_set (error, GGE_ERROR_SHAPE, _ ("Shape %s has a negative dimension"),
                              GGE_SHAPE_TEXT (shape));
      if (__builtin_mul_overflow (count, GGE_MAX (shape->dims[i], 1), &count) ||
          count > GGE_MAX_ELEMENTS)
        return gge_error_set (
            error, GGE_ERROR_LIMIT,
            _ ("Shape %s is too large: its size overflows the limit of 2^48 elements"),
            GGE_SHAPE_TEXT (shape));
    }

  if ((uint64_t) count > SIZE_MAX / sizeof (int64_t))
    return gge_error_set (error, GGE_ERROR_LIMIT, _ ("Shape %s is too large for the address space"),
                          GGE_SHAPE_TEXT (shape));
  if (info->block_length > 1 &&
      (shape->rank == 0 || shape->dims[block_axis] % info->block_length != 0))
    return gge_error_set (error, GGE_ERROR_SHAPE,
                          _ ("Shape %s does not fit %s, whose rows hold a multiple of %d elements"),
                          GGE_SHAPE_TEXT (shape), info->name, info->block_length);
  return true;
}

bool
gge_tensor_size (GgeType type, const GgeShape *shape, size_t *size, GgeError *error)
{
  if (type <= GGE_TYPE_INVALID || type >= GGE_N_TYPES)
    return gge_error_set (error, GGE_ERROR_TYPE, _ ("%d is not a valid data type"), (int) type);
  if (shape->rank < 0 || shape->rank > GGE_MAX_RANK)
    return gge_error_set (error, GGE_ERROR_SHAPE, _ ("Rank %d is not between 0 and %d"),
                          shape->rank, GGE_MAX_RANK);
  if (!check_shape (type, shape, shape->rank - 1, error))
    return false;

  *size = (size_t) gge_type_bytes (type, gge_shape_count (shape));
  return true;
}

/* One allocation holds the node, its inputs and its parameters. */
static GgeNode *
allocate (const GgeOp *op, int n_inputs, GgeError *error)
{
  size_t inputs_size = sizeof (GgeNode *) * (size_t) n_inputs;
  GgeNode *node = gge_alloc (1, sizeof *node + inputs_size + op->params_size, error);

  if (!node)
    return NULL;

  node->op = op;
  node->n_inputs = n_inputs;
  node->inputs = (GgeNode **) (node + 1);
  node->params = (char *) node->inputs + inputs_size;
  node->serial = atomic_fetch_add_explicit (&next_serial, 1, memory_order_relaxed);
  atomic_init (&node->ref_count, 1);
  return node;
}

static GgeNode *
new_leaf (const GgeOp *op, GgeType type, const GgeShape *shape, size_t *size, GgeError *error)
{
  GgeNode *node = gge_tensor_size (type, shape, size, error) ? allocate (op, 0, error) : NULL;

  if (!node)
    return NULL;

  node->type = type;
  node->shape = *shape;
  node->block_axis = shape->rank - 1;
  return node;
}

static char *
copy_text (const char *text, GgeError *error)
{
  size_t size = strlen (text) + 1;
  char *copy = gge_alloc (size, 1, error);

  return copy ? memcpy (copy, text, size) : NULL;
}

GgeNode *
gge_node_new_constant (GgeType type, const GgeShape *shape, GgeBuffer *buffer, GgeError *error)
{
  size_t size;
  GgeNode *node = new_leaf (&gge_op_constant, type, shape, &size, error);

  if (!node)
    return NULL;

  if (buffer->size != size)
    {
      gge_error_set (error, GGE_ERROR_SHAPE, _ ("A tensor of %s %s takes %zu bytes, not %zu"),
                     gge_types[type].name, GGE_SHAPE_TEXT (shape), size, buffer->size);
      gge_node_unref (node);
      return NULL;
    }

  node->buffer = gge_buffer_ref (buffer);
  return node;
}

GgeNode *
gge_node_new_input (const char *name, GgeType type, const GgeShape *shape, GgeError *error)
{
  GgeNode *node;
  size_t size;

  if (!name || !name[0])
    {
      gge_error_set (error, GGE_ERROR_ARGUMENT, _ ("An input needs a name"));
      return NULL;
    }

  node = new_leaf (&gge_op_input, type, shape, &size, error);
  if (!node)
    return NULL;

  node->name = copy_text (name, error);
  if (node->name)
    return node;
  gge_node_unref (node);
  return NULL;
}

GgeNode *
gge_node_new_state (GgeType type, const GgeShape *shape, GgeError *error)
{
  size_t size;
  GgeNode *node = new_leaf (&gge_op_state, type, shape, &size, error);

  if (!node)
    return NULL;

  node->buffer = gge_buffer_new (size, GGE_BUFFER_ZEROED, error);
  if (node->buffer)
    return node;
  gge_node_unref (node);
  return NULL;
}

static bool
infer (GgeNode *node, GgeError *error)
{
  GgeError cause;

  node->block_axis = -1;
  if (!node->op->infer (node, error))
    return false;
  if (node->block_axis < 0)
    node->block_axis = node->shape.rank - 1;

  if (!check_shape (node->type, &node->shape, node->block_axis, &cause))
    return gge_node_fail (node, error, cause.status, "%s", cause.message);
  return true;
}

GgeNode *
gge_node_new (const GgeOp *op,
              GgeNode *const *inputs,
              int n_inputs,
              const void *params,
              GgeError *error)
{
  GgeNode *node = allocate (op, n_inputs, error);

  if (!node)
    return NULL;

  for (int i = 0; i < n_inputs; i++)
    node->inputs[i] = inputs[i];
  if (op->params_size > 0)
    memcpy (node->params, params, op->params_size);

  if (!infer (node, error))
    {
      free (node);
      return NULL;
    }

  for (int i = 0; i < n_inputs; i++)
    gge_node_ref (inputs[i]);
  return node;
}

GgeNode *
gge_node_ref (GgeNode *node)
{
  atomic_fetch_add_explicit (&node->ref_count, 1, memory_order_relaxed);
  return node;
}

static void
drop_reference (GgeNode *node, GgeNode **dead)
{
  if (atomic_fetch_sub_explicit (&node->ref_count, 1, memory_order_acq_rel) == 1)
    {
      node->next_dead = *dead;
      *dead = node;
    }
}

/* Keeps a list instead of recursing, as a chain may be longer than the stack is deep. */
void
gge_node_unref (GgeNode *node)
{
  GgeNode *dead = NULL;

  if (node)
    drop_reference (node, &dead);

  while (dead)
    {
      node = dead;
      dead = node->next_dead;

      for (int i = 0; i < node->n_inputs; i++)
        drop_reference (node->inputs[i], &dead);
      if (node->op->finalize)
        node->op->finalize (node->params);
      gge_buffer_unref (node->buffer);
      free (node->name);
      free (node);
    }
}

bool
gge_node_set_name (GgeNode *node, const char *name, GgeError *error)
{
  char *copy = NULL;
  char *old;

  if (node->op == &gge_op_input)
    return gge_error_set (error, GGE_ERROR_ARGUMENT, _ ("Input “%s” cannot be renamed"),
                          node->name);

  if (name)
    {
      copy = copy_text (name, error);
      if (!copy)
        return false;
    }

  gge_lock ();
  old = node->name;
  node->name = copy;
  gge_unlock ();

  free (old);
  return true;
}

char *
gge_node_dup_name (const GgeNode *node)
{
  char *name;

  gge_lock ();
  name = node->name ? strdup (node->name) : NULL;
  gge_unlock ();
  return name;
}

const char *
gge_node_get_input_name (const GgeNode *input)
{
  return input->name;
}

const char *
gge_node_get_op_name (const GgeNode *node)
{
  return node->op->get_name ? node->op->get_name (node->params) : node->op->name;
}

bool
gge_node_fail (const GgeNode *node, GgeError *error, GgeStatus status, const char *format, ...)
{
  char operands[MAX_OPERANDS_SHOWN * (sizeof (GgeShapeText) + 16)] = "";
  size_t length = 0;
  GgeError cause;
  va_list args;

  va_start (args, format);
  gge_error_set_valist (&cause, status, format, args);
  va_end (args);

  for (int i = 0; i < GGE_MIN (node->n_inputs, MAX_OPERANDS_SHOWN); i++)
    length += (size_t) snprintf (operands + length, sizeof operands - length, "%s%s %s",
                                 i > 0 ? ", " : "", gge_types[node->inputs[i]->type].name,
                                 GGE_SHAPE_TEXT (&node->inputs[i]->shape));

  return gge_error_set (error, status, _ ("%s: %s (operands: %s%s)"), gge_node_get_op_name (node),
                        cause.message, operands, node->n_inputs > MAX_OPERANDS_SHOWN ? ", …" : "");
}

bool
gge_node_resolve_axis (const GgeNode *node, int rank, int *axis, GgeError *error)
{
  if (*axis < -rank || *axis >= rank)
    return gge_node_fail (node, error, GGE_ERROR_ARGUMENT,
                          _ ("axis %d is out of range for rank %d"), *axis, rank);

  if (*axis < 0)
    *axis += rank;
  return true;
}
