/* onnxruntime's MatMulNBits: floats times weights of a few bits, which have a scale and a zero point
 * for each block of a row. The weights become one of our quantized types where one holds them. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-matmul-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-call-private.h"

#include <float.h>

enum
{
  INPUT_X,
  INPUT_CODES,
  INPUT_SCALES,
  INPUT_ZEROS,
  INPUT_GROUPS,
  INPUT_BIAS,
};

/* The accuracy level at which the model lets the activations be rounded to 8 bits. */
#define ACCURACY_INT8 4
#define MIN_BLOCK_LENGTH 16

typedef struct
{
  gint64 n_rows;
  gint64 n_blocks; /* of a row */
  gint64 block_length;
  int bits;
} Blocks;

static gboolean
has_float_zeros (GgoOnnxCall *call)
{
  return INPUT (INPUT_ZEROS) != NULL && ggo_onnx_is_real (INPUT (INPUT_ZEROS));
}

static GgoTensor *
fill (GgoOnnxCall *call, GgoDataType type, double value, gint64 n_rows, gint64 n_columns)
{
  return BUILD (broadcast_to, BUILD (new_scalar, type, value), GGO_DIMS (n_rows, n_columns));
}

/* Bytes of [rows, blocks, ...] as F32 [rows, codes]. */
static GgoTensor *
get_codes (GgoOnnxCall *call, GgoTensor *bytes, gint64 n_rows, gint64 n_blocks, int bits)
{
  return BUILD (unpack_blocks, bytes, fill (call, GGO_DATA_TYPE_F32, 1, n_rows, n_blocks),
                fill (call, GGO_DATA_TYPE_U8, 0, n_rows, n_blocks), bits, GGO_DATA_TYPE_F32);
}

/* Zero points that are whole numbers are packed as the codes are, with each row in whole bytes. */
static GgoTensor *
get_whole_zeros (GgoOnnxCall *call, const Blocks *b)
{
  GgoTensor *bytes = INPUT (INPUT_ZEROS);

  if (bytes == NULL)
    return fill (call, GGO_DATA_TYPE_U8, 1 << (b->bits - 1), b->n_rows, b->n_blocks);

  bytes = BUILD (reshape, bytes, GGO_DIMS (b->n_rows, 1, (b->n_blocks * b->bits + 7) / 8));
  return BUILD (cast,
                BUILD (slice, get_codes (call, bytes, b->n_rows, 1, b->bits), 1, 0, b->n_blocks, 1),
                GGO_DATA_TYPE_U8);
}

static GgoDataType
choose_type (GgoOnnxCall *call, const Blocks *b)
{
  gboolean may_round = ggo_onnx_int (call, "accuracy_level", 0) == ACCURACY_INT8;
  gboolean has_zeros = INPUT (INPUT_ZEROS) != NULL;

  if (b->block_length == MIN_BLOCK_LENGTH || has_float_zeros (call))
    return GGO_DATA_TYPE_F32;
  if (b->bits == 8)
    return may_round && !has_zeros ? GGO_DATA_TYPE_Q8_0 : GGO_DATA_TYPE_F32;
  if (!may_round)
    return GGO_DATA_TYPE_FP8;
  return b->bits == 4 && has_zeros ? GGO_DATA_TYPE_Q5_0 : GGO_DATA_TYPE_Q4_0;
}

static GgoTensor *
get_weights (GgoOnnxCall *call, const Blocks *b, GgoTensor *scales, GgoDataType type)
{
  const gint64 each_block[] = { b->n_rows, b->n_blocks, 1 };
  GgoTensor *bytes = BUILD (reshape, INPUT (INPUT_CODES),
                            GGO_DIMS (b->n_rows, b->n_blocks, b->block_length * b->bits / 8));
  GgoTensor *zeros, *levels;

  if (!has_float_zeros (call))
    return BUILD (unpack_blocks, bytes, scales, get_whole_zeros (call, b), b->bits, type);

  zeros = BUILD (reshape, INPUT (INPUT_ZEROS), each_block, 3);
  levels = BUILD (reshape, get_codes (call, bytes, b->n_rows, b->n_blocks, b->bits),
                  GGO_DIMS (b->n_rows, b->n_blocks, b->block_length));
  levels = BUILD (subtract, levels, zeros);
  return ggo_onnx_flatten (call, BUILD (multiply, levels, BUILD (reshape, scales, each_block, 3)),
                           1);
}

/* Shares @tensor among all plans, if the weights and their parameters are the file's. */
static GgoTensor *
keep (GgoOnnxCall *call, guint slot, GgoTensor *tensor)
{
  for (guint i = INPUT_CODES; i <= INPUT_ZEROS; i++)
    if (INPUT (i) != NULL && !call->step->inputs[i]->fixed)
      return tensor;
  return ggo_onnx_keep (call, slot, tensor);
}

/* The first input as F32, with zeros after its rows, which then are as long as those of the weights. */
static GgoTensor *
get_rows (GgoOnnxCall *call, gint64 length)
{
  GgoOnnxShape rest = ggo_onnx_shape (INPUT (INPUT_X));
  GgoTensor *x = ggo_onnx_cast (call, INPUT (INPUT_X), GGO_DATA_TYPE_F32);
  GgoTensor *parts[] = { x, NULL };

  rest.dims[rest.rank - 1] = length - rest.dims[rest.rank - 1];
  if (rest.dims[rest.rank - 1] == 0)
    return x;

  parts[1] = BUILD (broadcast_to, SCALAR (x, 0), rest.dims, rest.rank);
  return BUILD (concat, parts, 2, -1);
}

static GgoTensor *
multiply (GgoOnnxCall *call, const Blocks *b)
{
  GgoDataType type = choose_type (call, b);
  GgoTensor *scales = BUILD (reshape, INPUT (INPUT_SCALES), GGO_DIMS (b->n_rows, b->n_blocks));
  GgoTensor *largest = NULL, *y;

  /* These types have scales of F16, whose range is narrow. So each row's largest becomes 1. */
  if (type != GGO_DATA_TYPE_F32 && type != GGO_DATA_TYPE_FP8 &&
      ggo_tensor_get_data_type (scales) != GGO_DATA_TYPE_F16)
    {
      scales = ggo_onnx_cast (call, scales, GGO_DATA_TYPE_F32);
      largest = BUILD (max, BUILD (abs, scales), (int[]){ 1 }, 1, FALSE);
      largest = keep (call, 1, BUILD (maximum, largest, SCALAR (scales, FLT_MIN)));
      scales = BUILD (divide, scales, BUILD (expand_dims, largest, 1));
    }

  y = BUILD (matmul, get_rows (call, b->n_blocks * b->block_length),
             BUILD (swapaxes, keep (call, 0, get_weights (call, b, scales, type)), 0, 1));
  return largest != NULL ? BUILD (multiply, y, largest) : y;
}

static GgoTensor *
multiply_blocks (GgoOnnxCall *call)
{
  GgoOnnxShape shape = ggo_onnx_shape (INPUT (INPUT_X));
  gint64 depth = ggo_onnx_int (call, "K", 0);
  Blocks blocks = { .n_rows = ggo_onnx_int (call, "N", 0),
                    .block_length = ggo_onnx_int (call, "block_size", 0),
                    .bits = (int) ggo_onnx_int (call, "bits", 4) };
  GgoTensor *y;

  if (blocks.block_length < MIN_BLOCK_LENGTH || blocks.block_length > G_MAXINT32 ||
      (blocks.block_length & (blocks.block_length - 1)) != 0)
    return ggo_onnx_fail (call, GGO_ERROR_MALFORMED,
                          _ ("The size of a block must be a power of two, and at least %d"),
                          MIN_BLOCK_LENGTH);
  if (depth < 1 || blocks.n_rows < 1)
    return ggo_onnx_fail (call, GGO_ERROR_MALFORMED, _ ("K and N must be positive"));
  if (!ggo_onnx_is_real (INPUT (INPUT_X)))
    return ggo_onnx_fail (call, GGO_ERROR_TYPE, _ ("The first input must be floats"));
  if (shape.rank == 0 || shape.dims[shape.rank - 1] != depth)
    return ggo_onnx_fail (call, GGO_ERROR_SHAPE,
                          _ ("The rows of the first input must have %" PRId64 " elements"), depth);

  blocks.n_blocks = (depth - 1) / blocks.block_length + 1;
  y = multiply (call, &blocks);
  if (INPUT (INPUT_BIAS) != NULL)
    y = BUILD (add, y, BUILD (reshape, INPUT (INPUT_BIAS), &blocks.n_rows, 1));
  return ggo_onnx_cast_like (call, y, INPUT (INPUT_X));
}

static const char *
find_unsupported (const GgoOnnxNode *node, const GgoOnnxFacts *facts)
{
  GgoTensor *codes = ggo_onnx_find_constant (node, INPUT_CODES, facts);

  if (node->inputs->len > INPUT_GROUPS && *(const char *) node->inputs->pdata[INPUT_GROUPS] != '\0')
    return _ ("with g_idx");
  return codes != NULL && ggo_tensor_get_n_elements (codes) == 0 ? _ ("without weights") : NULL;
}

const GgoOnnxOperator ggo_onnx_block_product_operators[] = {
  { "com.microsoft.MatMulNBits", multiply_blocks, 3, 6,
    "K:i! N:i! accuracy_level=0|1|2|3|4 bits=4|2|8 block_size:i! weight_prepacked=0",
    .find_unsupported = find_unsupported },
  { NULL },
};
