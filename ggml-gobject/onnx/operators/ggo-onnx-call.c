/* What the lowerings share: access to inputs and attributes, and small shape work. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <math.h>
#include <string.h>

#define MAX_COUNT (1 << 24)

/* A small file can describe hours of work, which must not keep a model from loading. */
#define MAX_WORK_AT_LOAD 64

GgoTensor *
ggo_onnx_fail (GgoOnnxCall *call, GgoError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  call->builder->latest = g_error_new_valist (GGO_ERROR, (int) code, format, args);
  va_end (args);
  return ggo_builder_keep (call->builder, NULL);
}

GgoTensor *
ggo_onnx_step_get_input (const GgoOnnxStep *step, guint index)
{
  return index < step->n_inputs && step->inputs[index] != NULL ? step->inputs[index]->tensor : NULL;
}

GgoTensor *
ggo_onnx_input (GgoOnnxCall *call, guint index)
{
  return ggo_onnx_step_get_input (call->step, index);
}

gboolean
ggo_onnx_wants_output (GgoOnnxCall *call, guint index)
{
  return index < call->step->n_outputs && call->step->outputs[index] != NULL;
}

void
ggo_onnx_set_output (GgoOnnxCall *call, guint index, GgoTensor *tensor)
{
  if (ggo_onnx_wants_output (call, index))
    g_set_object (&call->step->outputs[index]->tensor, tensor);
}

static gboolean
is_constant (GgoTensor *tensor)
{
  return g_strcmp0 (ggo_tensor_get_operation (tensor), "constant") == 0;
}

double
ggo_onnx_get_work (const GgoOnnxValue *value)
{
  return is_constant (value->tensor) ? 1 + (double) ggo_tensor_get_n_elements (value->tensor)
                                     : value->work;
}

static gboolean
may_compute (GgoOnnxCall *call, double work)
{
  if (call->builder->error == NULL && call->loading && work > MAX_WORK_AT_LOAD)
    g_set_error_literal (&call->builder->error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK,
                         _ ("Left to the first call"));
  return call->builder->error == NULL;
}

void
ggo_onnx_store (GgoOnnxCall *call, GgoOnnxValue *value)
{
  GgoTensor *constant;

  if (is_constant (value->tensor) || !may_compute (call, value->work))
    return;

  constant = BUILD (share, BUILD (evaluate, value->tensor, call->cancellable));
  if (call->builder->error != NULL)
    return;

  /* The lowering may still hold the expression. */
  ggo_builder_keep (call->builder, value->tensor);
  value->tensor = g_object_ref (constant);
  value->stored = value->fixed;
}

void
ggo_onnx_store_weights (GgoOnnxCall *call, const GgoOnnxStep *step, guint except)
{
  for (guint i = 0; i < step->n_inputs && !call->step->fixed; i++, except >>= 1)
    if (step->inputs[i] != NULL && step->inputs[i]->fixed && !step->inputs[i]->stored &&
        !(except & 1))
      ggo_onnx_store (call, step->inputs[i]);
}

GgoTensor *
ggo_onnx_keep (GgoOnnxCall *call, guint slot, GgoTensor *tensor)
{
  GgoTensor **kept = &call->step->kept[slot];

  if (*kept == NULL && may_compute (call, INFINITY))
    {
      tensor = BUILD (share, BUILD (evaluate, tensor, call->cancellable));
      if (call->builder->error == NULL)
        *kept = g_object_ref (tensor);
    }
  return *kept != NULL ? *kept : tensor;
}

double
ggo_onnx_number (GgoOnnxCall *call, GgoOnnxValue *value)
{
  g_autofree double *numbers = NULL;
  gsize count;

  if (value == NULL || !value->known || ggo_tensor_get_n_elements (value->tensor) != 1)
    return NAN;

  ggo_onnx_store (call, value);
  if (call->builder->error == NULL)
    numbers = ggo_tensor_to_doubles (value->tensor, &count, NULL);
  return numbers != NULL ? numbers[0] : NAN;
}

gint64
ggo_onnx_int (GgoOnnxCall *call, const char *name, gint64 fallback)
{
  const GgoOnnxAttribute *attribute = ggo_onnx_find_attribute (call->step->node, name);

  return attribute != NULL ? attribute->integer : fallback;
}

double
ggo_onnx_real (GgoOnnxCall *call, const char *name, double fallback)
{
  const GgoOnnxAttribute *attribute = ggo_onnx_find_attribute (call->step->node, name);

  return attribute != NULL ? attribute->real : fallback;
}

GgoDataType
ggo_onnx_type (GgoOnnxCall *call, const char *name, GgoDataType fallback)
{
  gint64 code = ggo_onnx_int (call, name, 0);

  return code != 0 ? ggo_onnx_type_from_code (code) : fallback;
}

int
ggo_onnx_choice (GgoOnnxCall *call, const char *name)
{
  const GgoOnnxAttribute *attribute = ggo_onnx_find_attribute (call->step->node, name);

  return attribute != NULL ? ggo_onnx_operator_find_choice (call->step->op, attribute) : 0;
}

/* The elements of an input, as doubles or gint64s. NULL if it is left out. */
static gpointer
read_input (GgoOnnxCall *call, guint index, gboolean real, gsize *length)
{
  GgoBuilder *builder = call->builder;
  gpointer values;

  if (INPUT (index) == NULL)
    return NULL;

  if (ggo_tensor_get_n_elements (INPUT (index)) > GGO_ONNX_MAX_LIST_LENGTH)
    ggo_onnx_fail (call, GGO_ERROR_LIMIT, _ ("Input %u has more than %d elements"), index,
                   GGO_ONNX_MAX_LIST_LENGTH);
  ggo_onnx_store (call, call->step->inputs[index]);
  if (builder->error != NULL)
    return NULL;

  if (real)
    values = ggo_tensor_to_doubles (INPUT (index), length, &builder->error);
  else
    values = ggo_tensor_to_ints (INPUT (index), length, &builder->error);
  g_ptr_array_add (call->scratch, values);
  return values;
}

GgoOnnxInts
ggo_onnx_ints (GgoOnnxCall *call, const char *name, guint index)
{
  const GgoOnnxAttribute *attribute = ggo_onnx_find_attribute (call->step->node, name);
  GgoOnnxInts list = { .given = INPUT (index) != NULL };

  if (attribute != NULL && attribute->kind == GGO_ONNX_INT)
    return (GgoOnnxInts){ &attribute->integer, 1, TRUE };
  if (attribute != NULL)
    return (GgoOnnxInts){ (gint64 *) attribute->integers->data, attribute->integers->len, TRUE };

  list.values = read_input (call, index, FALSE, &list.length);
  return list;
}

GgoOnnxReals
ggo_onnx_reals (GgoOnnxCall *call, const char *name, guint index)
{
  const GgoOnnxAttribute *attribute = ggo_onnx_find_attribute (call->step->node, name);
  GgoOnnxReals list = { 0 };

  if (attribute != NULL)
    return (GgoOnnxReals){ (double *) attribute->reals->data, attribute->reals->len };

  list.values = read_input (call, index, TRUE, &list.length);
  return list;
}

gint64
ggo_onnx_single_int (GgoOnnxCall *call, const char *name, guint index, gint64 fallback)
{
  GgoOnnxInts list = ggo_onnx_ints (call, name, index);

  if (list.length == 1)
    return list.values[0];
  if (list.given)
    ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("Input %u must be one number"), index);
  return fallback;
}

int
ggo_onnx_axis (GgoOnnxCall *call, gint64 axis, int rank)
{
  if (axis >= -rank && axis < rank)
    return (int) (axis < 0 ? axis + rank : axis);

  ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("There is no axis %" PRId64 " among %d"), axis, rank);
  return 0;
}

GgoOnnxAxes
ggo_onnx_axes (GgoOnnxCall *call, GgoOnnxInts list, int rank)
{
  GgoOnnxAxes axes = { 0 };
  guint seen = 0;

  g_assert (rank <= GGO_ONNX_MAX_RANK);

  for (gsize i = 0; i < (list.given ? list.length : (gsize) rank); i++)
    {
      int axis = list.given ? ggo_onnx_axis (call, list.values[i], rank) : (int) i;

      if (seen & 1u << axis)
        ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("Axis %d is named twice"), axis);
      if (call->builder->error != NULL)
        return (GgoOnnxAxes){ 0 };
      seen |= 1u << axis;
      axes.values[axes.length++] = axis;
    }
  return axes;
}

int
ggo_onnx_main_axis (GgoOnnxCall *call, gint64 fallback)
{
  return ggo_onnx_axis (call, ggo_onnx_int (call, "axis", fallback),
                        ggo_tensor_get_rank (INPUT (0)));
}

GgoOnnxShape
ggo_onnx_shape (GgoTensor *tensor)
{
  GgoOnnxShape shape = { .rank = ggo_tensor_get_rank (tensor) };

  memcpy (shape.dims, ggo_tensor_get_shape (tensor, NULL), shape.rank * sizeof (gint64));
  return shape;
}

gboolean
ggo_onnx_same_shape (GgoTensor *a, GgoTensor *b)
{
  GgoOnnxShape first = ggo_onnx_shape (a), second = ggo_onnx_shape (b);

  return first.rank == second.rank && memcmp (first.dims, second.dims, sizeof first.dims) == 0;
}

gboolean
ggo_onnx_type_is_real (GgoDataType type)
{
  return type == GGO_DATA_TYPE_F32 || type == GGO_DATA_TYPE_F16 || type == GGO_DATA_TYPE_BF16;
}

gboolean
ggo_onnx_type_is_byte (GgoDataType type)
{
  return type == GGO_DATA_TYPE_U8 || type == GGO_DATA_TYPE_I8;
}

gboolean
ggo_onnx_is_real (GgoTensor *tensor)
{
  return ggo_onnx_type_is_real (ggo_tensor_get_data_type (tensor));
}

GgoTensor *
ggo_onnx_cast (GgoOnnxCall *call, GgoTensor *tensor, GgoDataType type)
{
  return ggo_tensor_get_data_type (tensor) == type ? tensor : BUILD (cast, tensor, type);
}

GgoTensor *
ggo_onnx_cast_like (GgoOnnxCall *call, GgoTensor *tensor, GgoTensor *like)
{
  return ggo_onnx_cast (call, tensor, ggo_tensor_get_data_type (like));
}

GgoTensor *
ggo_onnx_reshape_like (GgoOnnxCall *call, GgoTensor *tensor, GgoTensor *like)
{
  GgoOnnxShape shape = ggo_onnx_shape (like);

  return ggo_onnx_same_shape (tensor, like) ? tensor
                                            : BUILD (reshape, tensor, shape.dims, shape.rank);
}

GgoTensor *
ggo_onnx_flatten (GgoOnnxCall *call, GgoTensor *tensor, int axis)
{
  GgoOnnxShape shape = ggo_onnx_shape (tensor);
  gint64 sides[2] = { 1, 1 };

  for (int i = 0; i < shape.rank; i++)
    if (__builtin_mul_overflow (sides[i >= axis], shape.dims[i], &sides[i >= axis]))
      return ggo_onnx_fail (call, GGO_ERROR_LIMIT, _ ("The shape is too large"));
  return BUILD (reshape, tensor, sides, 2);
}

GgoTensor *
ggo_onnx_align (GgoOnnxCall *call, GgoTensor *vector, int axis, int rank)
{
  gint64 dims[GGO_ONNX_MAX_RANK] = { ggo_tensor_get_n_elements (vector), 1, 1, 1, 1, 1, 1, 1 };

  return BUILD (reshape, vector, dims, MAX (rank - axis, 1));
}

GgoTensor *
ggo_onnx_count (GgoOnnxCall *call, gint64 length)
{
  GgoTensor *ones;

  if (length < 0 || length > MAX_COUNT)
    return ggo_onnx_fail (call, GGO_ERROR_LIMIT, _ ("A range has 0 to %d elements"), MAX_COUNT);

  /* As operations, because filling a table here could not be cancelled. */
  ones = BUILD (broadcast_to, BUILD (new_scalar, GGO_DATA_TYPE_I64, 1), &length, 1);
  return BUILD (cumsum, ones, 0, GGO_CUMSUM_EXCLUSIVE);
}
