/* ONNX's operators that pick, place and rearrange elements. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-einsum.h"
#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <string.h>

static GgoTensor *
gather_elements (GgoOnnxCall *call)
{
  return BUILD (take_along_axis, INPUT (0), INPUT (1), ggo_onnx_main_axis (call, 0));
}

static GgoTensor *
gather_nd (GgoOnnxCall *call)
{
  int n_batch_axes =
      ggo_onnx_axis (call, ggo_onnx_int (call, "batch_dims", 0), ggo_tensor_get_rank (INPUT (0)));

  return BUILD (gather_nd, INPUT (0), INPUT (1), n_batch_axes);
}

static GgoScatterMode
get_scatter_mode (GgoOnnxCall *call)
{
  return GGO_SCATTER_MODE_REPLACE + ggo_onnx_choice (call, "reduction");
}

static GgoTensor *
scatter (GgoOnnxCall *call)
{
  return BUILD (scatter, INPUT (0), INPUT (1), INPUT (2), ggo_onnx_main_axis (call, 0),
                get_scatter_mode (call));
}

static GgoTensor *
scatter_nd (GgoOnnxCall *call)
{
  return BUILD (scatter_nd, INPUT (0), INPUT (1), INPUT (2), get_scatter_mode (call));
}

static GgoTensor *
top_k (GgoOnnxCall *call)
{
  int axis = ggo_onnx_main_axis (call, -1);
  GgoTensor *indices = BUILD (top_k_indices, INPUT (0), ggo_onnx_single_int (call, "k", 1, -1),
                              axis, ggo_onnx_int (call, "largest", 1) != 0);

  ggo_onnx_set_output (call, 1, indices);
  return BUILD (take_along_axis, INPUT (0), indices, axis);
}

static GgoTensor *
cumsum (GgoOnnxCall *call)
{
  int axis =
      ggo_onnx_axis (call, ggo_onnx_single_int (call, NULL, 1, 0), ggo_tensor_get_rank (INPUT (0)));
  GgoCumsumFlags flags = (ggo_onnx_int (call, "exclusive", 0) ? GGO_CUMSUM_EXCLUSIVE : 0) |
                         (ggo_onnx_int (call, "reverse", 0) ? GGO_CUMSUM_REVERSE : 0);

  return ggo_onnx_cast_like (call, BUILD (cumsum, INPUT (0), axis, flags), INPUT (0));
}

/* A cut that is longer than the axis goes on into the filling at the other end. */
static void
carry_cut (gint64 length, gint64 *cut, gint64 *filling)
{
  if (*filling > 0 && *cut < -length)
    {
      *filling += *cut + length;
      *cut = -length;
    }
}

static void
read_padding (GgoOnnxCall *call, gint64 *padding)
{
  int rank = ggo_tensor_get_rank (INPUT (0));
  GgoOnnxInts given = ggo_onnx_ints (call, "pads", 1);
  GgoOnnxAxes axes = ggo_onnx_axes (call, ggo_onnx_ints (call, NULL, 3), rank);

  memset (padding, 0, 2 * sizeof *padding * rank);
  if (given.length != 2 * axes.length)
    {
      ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("There must be two pads for each axis"));
      return;
    }

  for (gsize i = 0; i < axes.length; i++)
    {
      padding[axes.values[i]] = given.values[i];
      padding[rank + axes.values[i]] = given.values[axes.length + i];
    }
}

static GgoTensor *
pad (GgoOnnxCall *call)
{
  int rank = ggo_tensor_get_rank (INPUT (0));
  gint64 padding[2 * GGO_ONNX_MAX_RANK];
  GgoTensor *value = INPUT (2) != NULL && ggo_tensor_get_n_elements (INPUT (2)) > 0
                         ? BUILD (reshape, INPUT (2), NULL, 0)
                         : SCALAR (INPUT (0), ggo_onnx_real (call, "value", 0));
  GgoPadMode mode = GGO_PAD_MODE_CONSTANT + ggo_onnx_choice (call, "mode");

  read_padding (call, padding);
  for (int axis = 0; axis < rank && mode == GGO_PAD_MODE_CONSTANT; axis++)
    {
      gint64 length = ggo_onnx_shape (INPUT (0)).dims[axis];

      carry_cut (length, &padding[axis], &padding[rank + axis]);
      carry_cut (length, &padding[rank + axis], &padding[axis]);
    }
  return BUILD (pad, INPUT (0), padding, rank, padding + rank, rank, mode,
                mode == GGO_PAD_MODE_CONSTANT ? value : NULL);
}

gboolean
ggo_onnx_get_zero_padding (GgoOnnxCall *call, GgoOnnxStep *step, gint64 *padding)
{
  GgoOnnxCall earlier = *call;

  earlier.step = step;
  if (step == NULL || step->op->lower != pad || ggo_onnx_choice (&earlier, "mode") != 0 ||
      (ggo_onnx_input (&earlier, 2) != NULL ? ggo_onnx_number (call, step->inputs[2])
                                            : ggo_onnx_real (&earlier, "value", 0)) != 0)
    return FALSE;

  read_padding (&earlier, padding);
  for (int i = 0; i < 2 * ggo_tensor_get_rank (step->inputs[0]->tensor); i++)
    if (padding[i] < 0)
      return FALSE;
  return TRUE;
}

static GgoTensor *
tile (GgoOnnxCall *call)
{
  GgoOnnxInts repeats = ggo_onnx_ints (call, NULL, 1);

  return BUILD (tile, INPUT (0), repeats.values, repeats.length);
}

static GgoTensor *
trilu (GgoOnnxCall *call)
{
  gint64 diagonal = ggo_onnx_single_int (call, NULL, 1, 0);

  return ggo_onnx_int (call, "upper", 1) ? BUILD (triu, INPUT (0), diagonal)
                                         : BUILD (tril, INPUT (0), diagonal);
}

static GgoTensor *
one_hot (GgoOnnxCall *call)
{
  int axis =
      ggo_onnx_axis (call, ggo_onnx_int (call, "axis", -1), ggo_tensor_get_rank (INPUT (0)) + 1);
  GgoOnnxReals depth = ggo_onnx_reals (call, NULL, 1);
  GgoTensor *values = BUILD (reshape, INPUT (2), GGO_DIMS (2)), *hits;

  if (depth.length != 1 || !(depth.values[0] >= 0 && depth.values[0] <= G_MAXINT))
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE, _ ("The depth must be one count"));

  hits = BUILD (one_hot, ggo_onnx_cast (call, INPUT (0), GGO_DATA_TYPE_I64),
                (gint64) depth.values[0], axis);
  return BUILD (where, hits, BUILD (slice, values, 0, 1, 2, 1), BUILD (slice, values, 0, 0, 1, 1));
}

static GgoTensor *
einsum (GgoOnnxCall *call)
{
  g_autofree GgoTensor **operands = g_new (GgoTensor *, call->step->n_inputs);
  const char *equation = ggo_onnx_find_attribute (call->step->node, "equation")->text;

  for (guint i = 0; i < call->step->n_inputs; i++)
    operands[i] = INPUT (i);
  return ggo_onnx_cast_like (call, BUILD (einsum, equation, operands, call->step->n_inputs),
                             INPUT (0));
}

/* Choices are in the order of GgoScatterMode and GgoPadMode. */
#define REDUCTION "reduction=none|add|mul|max|min"

const GgoOnnxOperator ggo_onnx_indexing_operators[] = {
  { "CumSum", cumsum, 2, 2, "exclusive:i reverse:i", .shaping = 1 << 1 },
  { "Einsum", einsum, 1, GGO_ONNX_MANY, .attributes = "equation:s!" },
  { "GatherElements", gather_elements, 2, 2, .attributes = "axis:i" },
  { "GatherND", gather_nd, 2, 2, .attributes = "batch_dims:i" },
  { "OneHot", one_hot, 3, 3, "axis:i", .shaping = 1 << 1 },
  { "Pad", pad, 1, 4, "mode=constant|reflect|edge|wrap pads:I value:f", .shaping = 1 << 1 | 1 << 3,
    .since = 2 },
  { "Scatter", scatter, 3, 3, .attributes = "axis:i" },
  { "ScatterElements", scatter, 3, 3, .attributes = "axis:i " REDUCTION },
  { "ScatterND", scatter_nd, 3, 3, .attributes = REDUCTION },
  { "Tile", tile, 2, 2, .shaping = 1 << 1, .since = 6 },
  /* An unsorted result may be in any order, so it is sorted too. */
  { "TopK", top_k, 1, 2, "axis:i k:i largest:i sorted:i", .extra_outputs = 1, .shaping = 1 << 1 },
  { "Trilu", trilu, 1, 2, "upper:i", .shaping = 1 << 1 },
  { NULL },
};
