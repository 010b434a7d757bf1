/* Portable packing of B into panels, and of A into activations. */
#include "kernels/matmul-private.h"

GGE_INLINE void
pack_floats (char *panel, const GgeColumns *columns, int64_t size)
{
  const char *data = columns->data;
  int64_t stride = columns->column_stride;
  bool is_run = stride == size && columns->n_columns == GGE_PANEL;

  for (int64_t k = 0; k < columns->depth; k++)
    {
      const char *from = data + k * columns->depth_stride;
      char *to = panel + k * GGE_PANEL * size;

      if (is_run)
        memcpy (to, from, GGE_PANEL * size);
      else
        for (int j = 0; j < columns->n_columns; j++)
          memcpy (to + j * size, from + j * stride, size);
    }
}

static void
pack_block (char *panel, const char *block, int64_t column, const GgeBlockFields *layout)
{
  char *words = panel + (int64_t) layout->header_size * GGE_PANEL;

  if (layout->header_size == 1)
    panel[column] = block[layout->header_at];
  for (int64_t i = 0; i < layout->header_size / 2; i++)
    memcpy (panel + (i * GGE_PANEL + column) * 2, block + layout->header_at + i * 2, 2);

  for (int64_t i = 0; i < layout->n_words; i++)
    memcpy (words + (i * GGE_PANEL + column) * 4, block + layout->words_at + i * 4, 4);
}

void
gge_matmul_pack_portable (char *panel, const GgeColumns *columns)
{
  const GgeTypeInfo *info = &gge_types[columns->type];
  GgeBlockFields layout = gge_block_fields (columns->type);

  if (columns->n_columns < GGE_PANEL)
    memset (panel, 0, (size_t) gge_type_bytes (columns->type, columns->depth * GGE_PANEL));

  if (columns->type == GGE_TYPE_F32)
    pack_floats (panel, columns, 4);
  else if (info->kind == GGE_KIND_FLOAT)
    pack_floats (panel, columns, 2);
  else
    for (int64_t i = 0; i < columns->depth / info->block_length; i++)
      for (int j = 0; j < columns->n_columns; j++)
        pack_block (panel + i * GGE_PANEL * info->block_size,
                    columns->data + j * columns->column_stride + i * info->block_size, j, &layout);
}

static void
quantize_group (GgeActivations *group, const float *values)
{
  uint32_t largest_bits = 0;
  int sums[2][2] = { 0 };
  float largest;

  /* As integers, NaNs are the largest of all. */
  for (int i = 0; i < GGE_GROUP; i++)
    largest_bits = GGE_MAX (largest_bits, gge_f32_to_bits (values[i]) & 0x7fffffff);
  largest = gge_f32_from_bits (largest_bits);

  memset (group, 0, sizeof *group);
  if (gge_can_quantize (largest))
    for (int i = 0; i < GGE_GROUP; i++)
      {
        /* Around 1.5 * 2^23, floats are whole numbers. */
        float rounded = values[i] * (127 / largest) + 0x1.8p23f - 0x1.8p23f;

        group->quants[i] = (int8_t) rounded;
        sums[i / 16][i / 2 % 2] += group->quants[i];
      }

  group->scale = largest / 127;
  group->sum = group->scale * (float) (sums[0][0] + sums[0][1] + sums[1][0] + sums[1][1]);
  for (int i = 0; i < 2; i++)
    {
      group->half_sums[i] = group->scale * (float) (sums[i][0] + sums[i][1]);
      group->bias_8[i] = (int16_t) (-8 * (sums[0][i] + sums[1][i]));
      group->bias_16[i] = (int16_t) (-16 * (sums[0][i] + sums[1][i]));
      group->half_bias_32[0][i] = (int16_t) (-32 * sums[0][i]);
      group->half_bias_32[1][i] = (int16_t) (-32 * sums[1][i]);
    }
}

static void
quantize (GgeActivations *groups, const float *values, int64_t n_groups)
{
  for (int64_t i = 0; i < n_groups; i++)
    quantize_group (&groups[i], values + i * GGE_GROUP);
}

void
gge_matmul_init_pack (GgeMatmulKernels *kernels)
{
  kernels->pack = gge_matmul_pack_portable;
  kernels->quantize = quantize;
}
