/* Products are checked against sums in double precision, of weights from the plain decoders. */
#include "base/macros.h"
#include "harness.h"
#include "tests/blocks.h"

#include <math.h>

/* More rows than any kernel needs to take its widest tiles. */
#define MAX_ROWS 21
#define MAX_THIN_PANELS 9
/* Kernels may count on this much, and get no more. */
#define PANEL_ALIGNMENT 32
#define BENCH_COLUMNS 64

/* B as it is given, column after column, and its values. */
typedef struct
{
  GgeType type;
  int n_columns;
  int depth;
  char *data;
  float *values;
} Matrix;

static void
decode (Matrix *b)
{
  int64_t n = (int64_t) b->n_columns * b->depth;

  if (gge_type_is_quantized (b->type))
    gge_kernels.quant.decode[b->type](b->values, b->data, n / gge_types[b->type].block_length);
  else if (b->type == GGE_TYPE_F32)
    memcpy (b->values, b->data, n * sizeof (float));
  else
    for (int64_t i = 0; i < n; i++)
      {
        uint16_t half;

        memcpy (&half, b->data + i * 2, 2);
        b->values[i] = b->type == GGE_TYPE_F16 ? gge_f16_to_f32 (half) : gge_bf16_to_f32 (half);
      }
}

/* Random, at an odd address. Quantized blocks are all @fill but for their scales, if it is a byte. */
static Matrix
make_matrix (GgeType type, int n_columns, int depth, int fill)
{
  const GgeTypeInfo *info = &gge_types[type];
  int64_t n = (int64_t) n_columns * depth;
  Matrix b = { type, n_columns, depth, (char *) check_bytes (gge_type_bytes (type, n) + 1) + 1,
               check_floats (n, -1, 1) };

  if (fill >= 0)
    memset (b.data, fill, gge_type_bytes (type, n));

  for (int64_t i = 0; i < n / info->block_length; i++)
    {
      char *block = b.data + i * info->block_size;
      uint16_t half =
          type == GGE_TYPE_BF16 ? gge_bf16_from_f32 (b.values[i]) : gge_f16_from_f32 (b.values[i]);

      /* The offsets of equal quants must not cancel their scales, or no tolerance would do. */
      if (gge_type_is_quantized (type))
        tame_scales (type, block, b.values[i], fill >= 0 ? b.values[i] / 4 : b.values[n - 1 - i]);
      else if (type == GGE_TYPE_F32)
        memcpy (block, &b.values[i], 4);
      else
        memcpy (block, &half, 2);
    }

  decode (&b);
  return b;
}

static char *
pack (const GgeKernels *kernels, const Matrix *b)
{
  int64_t column_size = gge_type_bytes (b->type, b->depth);
  int64_t size = gge_round_up (b->n_columns, GGE_PANEL) * column_size;
  char *panels = (char *) check_alloc (size + PANEL_ALIGNMENT) + PANEL_ALIGNMENT;

  for (int j = 0; j < b->n_columns; j += GGE_PANEL)
    kernels->matmul.pack (panels + j * column_size,
                          &(GgeColumns){ b->data + j * column_size, b->type,
                                         GGE_MIN (GGE_PANEL, b->n_columns - j), column_size,
                                         b->depth, gge_types[b->type].block_size });
  if (kernels->matmul.regroup[b->type])
    kernels->matmul.regroup[b->type](panels, gge_div_ceil (b->n_columns, GGE_PANEL) * b->depth /
                                                 gge_types[b->type].block_length);
  return panels;
}

static float
get_activation (const GgeActivations *groups, int64_t index)
{
  const GgeActivations *group = &groups[index / GGE_GROUP];

  return group->scale * (float) group->quants[index % GGE_GROUP];
}

/* If B is quantized, @a is changed to the values that the kernel sees. */
static GgeProduct
make_product (const GgeKernels *portable, float *a, int n_rows, const Matrix *b, bool is_dot)
{
  int64_t n_groups = (int64_t) n_rows * b->depth / GGE_GROUP;
  int64_t n_results = (int64_t) n_rows * (b->n_columns + 1);
  GgeProduct product = {
    .a = (const char *) a,
    .a_stride = b->depth * (int64_t) sizeof (float),
    .b = is_dot ? b->data : pack (portable, b),
    .b_stride = gge_type_bytes (b->type, b->depth) * (is_dot ? 1 : GGE_PANEL),
    .b_step = (int64_t) gge_types[b->type].block_size * GGE_PANEL,
    .c = check_alloc (n_results * sizeof (float)),
    .c_stride = b->n_columns + 1,
    .n_rows = n_rows,
    .n_columns = b->n_columns,
    .depth = b->depth,
  };

  product.upcoming = (uintptr_t) product.b;
  if (gge_matmul_quantizes_a (b->type))
    {
      GgeActivations *groups = check_alloc (n_groups * sizeof *groups);

      portable->matmul.quantize (groups, a, n_groups);
      for (int64_t i = 0; i < n_groups * GGE_GROUP; i++)
        a[i] = get_activation (groups, i);
      product.a = (const char *) groups;
      product.a_stride = n_groups / n_rows * (int64_t) sizeof *groups;
    }
  return product;
}

static void
compare (const GgeProduct *product, const float *a, const Matrix *b, int times)
{
  for (int64_t i = 0; i < product->n_rows; i++)
    {
      const float *c = product->c + i * product->c_stride;

      for (int64_t j = 0; j < b->n_columns; j++)
        {
          double sum = 0;
          double magnitude = 1;
          float expected;

          for (int k = 0; k < b->depth; k++)
            {
              double term = (double) a[i * b->depth + k] * b->values[j * b->depth + k];

              sum += term;
              magnitude += fabs (term);
            }
          expected = (float) (sum * times);
          if (!check_close (&c[j], &expected, 1, 0, 4e-6 * magnitude * times))
            return;
        }
      if (!isnan (c[b->n_columns]))
        check_fail ("wrote past the end of a row");
    }
}

/* The thread count decides how a product is cut, so each row by each panel, or by each column of
 * a dot kernel, must give the same bits alone as it did in @whole. */
static void
check_pieces (GgeMultiplyFunc run, const GgeProduct *whole, int width)
{
  GgeProduct piece = *whole;

  piece.c = check_alloc (width * sizeof (float));
  piece.n_rows = 1;
  piece.n_columns = width;
  for (int row = 0; row < whole->n_rows; row++)
    for (int column = 0; column < whole->n_columns; column += width)
      {
        piece.a = whole->a + row * whole->a_stride;
        piece.b = whole->b + column / width * whole->b_stride;
        run (&piece);
        check_equal (piece.c, whole->c + row * whole->c_stride + column, width * sizeof (float));
      }
}

static void
check_product (GgeMultiplyFunc run, GgeProduct product, const float *a, const Matrix *b)
{
  bool is_dot = product.b == b->data;

  run (&product);
  compare (&product, a, b, 1);
  check_pieces (run, &product, is_dot ? 1 : GGE_PANEL);

  product.accumulate = true;
  run (&product);
  compare (&product, a, b, 2);
}

/* The largest and smallest quants and scales, against activations of 127 and -127. */
static void
check_extremes (GgeMultiplyFunc run, int depth, const GgeKernels *portable, GgeType type)
{
  static const int fills[] = { 0x00, 0xff, 0x80, 0x7f, 0x0f, 0xf0, 0x81, 0xaa };

  for (size_t i = 0; i < GGE_N_ELEMENTS (fills); i++)
    {
      Matrix b = make_matrix (type, GGE_PANEL, depth, fills[i]);
      float *a = check_floats ((int64_t) 5 * depth, 1, 1);

      /* These have scales among their words, which a fill of zeros would clear. */
      if (fills[i] == 0x00 && type == GGE_TYPE_Q6_K)
        for (int64_t j = 0; j < GGE_PANEL * depth / 256; j++)
          memset (b.data + j * gge_types[type].block_size + 192, 0x80, 16);
      if (fills[i] == 0x00 && (type == GGE_TYPE_Q4_K || type == GGE_TYPE_Q5_K))
        for (int64_t j = 0; j < GGE_PANEL * depth / 256; j++)
          memset (b.data + j * gge_types[type].block_size + 4, 0xff, 12);
      decode (&b);

      for (int k = 0; k < depth; k++)
        {
          a[k] = k & 2 ? 1 : -1;
          a[depth + k] = k & 16 ? 1 : -1;
          a[3 * depth + k] = -1;
        }
      check_product (run, make_product (portable, a, 5, &b, false), a, &b);
    }
}

static void
check_multiply (const GgeMultiplyKernel *kernel,
                const GgeKernels *portable,
                GgeType type,
                bool is_dot)
{
  static const int bench_rows[] = { 1, 2, 4, 8, 48 };
  int block_length = gge_types[type].block_length;

  for (int n_rows = 1; n_rows <= MAX_ROWS; n_rows++)
    {
      int most = n_rows == 1 || n_rows == 7 ? kernel->depth : GGE_MIN (kernel->depth, 512);
      int depth =
          n_rows == 7 ? most : (int) check_random_range (1, most / block_length) * block_length;
      int n_columns = is_dot ? (int) check_random_range (1, 9)
                             : GGE_PANEL * (n_rows < 4 || n_rows > 18 ? 5 : 2 + n_rows % 2);
      Matrix b = make_matrix (type, n_columns, depth, -1);
      float *a = check_floats ((int64_t) n_rows * depth, -1, 1);

      check_product (kernel->run, make_product (portable, a, n_rows, &b, is_dot), a, &b);
    }

  /* A few rows share their panels out among streams, and may go deeper. */
  for (int n_panels = 1; n_panels <= MAX_THIN_PANELS && kernel->n_thin_rows > 0; n_panels++)
    {
      Matrix b =
          make_matrix (type, n_panels * GGE_PANEL, n_panels == 1 ? kernel->thin_depth : 256, -1);
      int n_rows = 1 + (n_panels - 1) % kernel->n_thin_rows;
      float *a = check_floats ((int64_t) n_rows * b.depth, -1, 1);
      GgeStreams usual = gge_cpu_streams;

      for (gge_cpu_streams.count = 1; gge_cpu_streams.count <= GGE_MAX_STREAMS;
           gge_cpu_streams.count += GGE_MAX_STREAMS - 1)
        check_product (kernel->run, make_product (portable, a, n_rows, &b, false), a, &b);
      gge_cpu_streams = usual;
    }

  if (gge_matmul_quantizes_a (type))
    check_extremes (kernel->run, GGE_MIN (kernel->depth, 512), portable, type);

  for (size_t i = 0; i < GGE_N_ELEMENTS (bench_rows); i++)
    {
      Matrix b = make_matrix (type, BENCH_COLUMNS, GGE_MIN (kernel->depth, 1024), -1);
      float *a = check_floats ((int64_t) bench_rows[i] * b.depth, -1, 1);
      GgeProduct product = make_product (portable, a, bench_rows[i], &b, is_dot);

      CHECK_BENCH ((int64_t) bench_rows[i] * b.depth * BENCH_COLUMNS, "multiply-add",
                   kernel->run (&product));
    }
}

static void
check_pack (const GgeKernels *tested, const GgeKernels *portable, GgeType type)
{
  int block_length = gge_types[type].block_length;
  Matrix b = make_matrix (type, GGE_PANEL, 1024, -1);
  int64_t column_size = gge_type_bytes (type, b.depth);
  GgeColumns columns = {
    b.data, type, GGE_PANEL, column_size, b.depth, gge_types[type].block_size
  };
  char *panel = pack (portable, &b);

  CHECK_BENCH (GGE_PANEL * column_size, "byte", tested->matmul.pack (panel, &columns));
  if (tested->matmul.regroup[type])
    CHECK_BENCH (GGE_PANEL * column_size, "byte",
                 tested->matmul.regroup[type](panel, b.depth / block_length));

  for (int n_blocks = 1; n_blocks <= (block_length == 1 ? 21 : 3); n_blocks++)
    {
      b = make_matrix (type, GGE_PANEL + n_blocks, n_blocks * block_length, -1);
      check_equal (pack (tested, &b), pack (portable, &b),
                   gge_type_bytes (type, gge_round_up (b.n_columns, GGE_PANEL) * b.depth));
    }
}

static void
check_quantize (GgeQuantizeFunc tested, GgeQuantizeFunc portable)
{
  const int64_t n_groups = 64;
  float *values = check_floats (n_groups * GGE_GROUP, -3, 3);
  GgeActivations *actual = check_alloc (n_groups * sizeof *actual);
  GgeActivations *expected = check_alloc (n_groups * sizeof *expected);

  for (int i = 0; i < GGE_GROUP; i++)
    {
      values[i] = 0;
      values[GGE_GROUP + i] *= 1e-40f;
      values[2 * GGE_GROUP + i] *= 1e35f;
      values[3 * GGE_GROUP + i] = -5;
      values[4 * GGE_GROUP + i] = i == 0 ? 127 : (float) i - 15.5f;
    }
  tested (actual, values, n_groups);
  portable (expected, values, n_groups);
  check_equal (actual, expected, n_groups * sizeof *actual);

  for (int64_t i = 0; i < n_groups * GGE_GROUP; i++)
    {
      float value = get_activation (actual, i);
      float step = actual[i / GGE_GROUP].scale;

      check_close (&value, &values[i], 1, 1e-6, 0.5001 * step + 1e-36);
    }
  CHECK_BENCH (59 * GGE_GROUP, "element", tested (actual, values + (int64_t) 5 * GGE_GROUP, 59));

  values[7] = NAN;
  values[GGE_GROUP + 30] = -INFINITY;
  tested (actual, values, 2);
  if (isfinite (actual[0].scale) || isfinite (actual[1].scale))
    check_fail ("lost a NaN or an infinity");
}

CHECK_FAMILY (matmul)
{
  const GgeMatmulKernels *now = &tested->matmul;
  const GgeMatmulKernels *before = &previous->matmul;

  if (check_kernel (now->quantize != before->quantize, "quantize"))
    check_quantize (now->quantize, portable->matmul.quantize);

  for (GgeType type = 0; type < GGE_N_TYPES; type++)
    {
      const char *name = gge_types[type].name;

      if (!gge_type_is_real (type))
        continue;
      if (check_kernel (now->pack != before->pack || now->regroup[type] != before->regroup[type],
                        "pack %s", name))
        check_pack (tested, portable, type);
      if (check_kernel (now->panel[type].run != before->panel[type].run, "panel %s", name))
        check_multiply (&now->panel[type], portable, type, false);
      if (check_kernel (now->dot[type].run != before->dot[type].run, "dot %s", name))
        check_multiply (&now->dot[type], portable, type, true);
    }
}
