#include "ggml-gobject/formats/weights/ggo-weight-blocks-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"

#include <math.h>
#include <string.h>

/* The most bytes that are rearranged at a time. */
#define CHUNK_SIZE ((gsize) 1 << 16)

#define BLOCK_LENGTH 32 /* of FP8 and of MXFP4 */
#define MXFP4_PAIRS (BLOCK_LENGTH / 2)

typedef struct Source Source;

/* Makes @count blocks, the first of which is number @first, from their bytes in @values. */
typedef gboolean (*MakeFunc) (const Source *self,
                              const guint8 *values,
                              gsize first,
                              gsize count,
                              guint8 *blocks,
                              GError **error);

struct Source
{
  MakeFunc make;
  GgoTensor *values;
  gsize value_size; /* the bytes of them in a block */
  gsize block_size;

  GgoByteFloat encoding;
  GgoTensor *exponents;
  GBytes *scales;
  GgoTiles tiles;
  gsize n_rows; /* of one matrix */
  gsize row_length;
};

static void
source_free (gpointer data)
{
  g_autofree Source *self = data;

  g_object_unref (self->values);
  g_clear_object (&self->exponents);
  g_clear_pointer (&self->scales, g_bytes_unref);
}

/* The range may start and end inside a block. */
static gboolean
read_blocks (gpointer data, guint64 offset, gsize size, gpointer to, GError **error)
{
  const Source *self = data;
  gsize most = MIN (size, CHUNK_SIZE) / self->block_size + 2;
  g_autofree guint8 *values = g_malloc (most * (self->value_size + self->block_size));
  guint8 *blocks = values + most * self->value_size;

  for (gsize done = 0, length; done < size; done += length)
    {
      gsize first = (offset + done) / self->block_size, start = (offset + done) % self->block_size;
      gsize count = MIN (most, (start + size - done - 1) / self->block_size + 1);

      if (!ggo_tensor_copy_part (self->values, first * self->value_size, count * self->value_size,
                                 values, error) ||
          !self->make (self, values, first, count, blocks, error))
        return FALSE;

      length = MIN (size - done, count * self->block_size - start);
      memcpy ((char *) to + done, blocks + start, length);
    }
  return TRUE;
}

/* @source only borrows what it points to. */
static GgoTensor *
new_tensor (Source source, GgoDataType type, const gint64 *shape, gsize rank, GError **error)
{
  GgoTensorSource lazy = { read_blocks, source_free, NULL, 0 };

  source.block_size = (gsize) ggo_data_type_get_block_byte_size (type);
  g_object_ref (source.values);
  if (source.exponents != NULL)
    g_object_ref (source.exponents);
  if (source.scales != NULL)
    g_bytes_ref (source.scales);

  lazy.file = g_memdup2 (&source, sizeof source);
  return ggo_tensor_new_lazy (type, shape, rank, &lazy, error);
}

static guint16
e4m3_to_f16 (guint8 byte)
{
  static const guint16 subnormals[] = { 0, 0x1800, 0x1c00, 0x1e00, 0x2000, 0x2100, 0x2200, 0x2300 };
  guint magnitude = byte & 0x7f;

  if (magnitude == 0x7f)
    return 0x7e00;
  return (guint16) ((byte & 0x80) << 8 |
                    (magnitude < 8 ? subnormals[magnitude] : (magnitude << 7) + ((15 - 7) << 10)));
}

static guint16
e8m0_to_bf16 (guint8 byte)
{
  return (guint16) (byte << 7 | (byte == 0 || byte == 0xff ? 0x40 : 0));
}

static gboolean
make_halves (const Source *self,
             const guint8 *values,
             gsize first,
             gsize count,
             guint8 *blocks,
             GError **error)
{
  for (gsize i = 0; i < count; i++)
    {
      guint16 half = self->encoding == GGO_BYTE_FLOAT_E4M3   ? e4m3_to_f16 (values[i])
                     : self->encoding == GGO_BYTE_FLOAT_E8M0 ? e8m0_to_bf16 (values[i])
                                                             : (guint16) (values[i] << 8);

      memcpy (blocks + i * sizeof half, &half, sizeof half);
    }
  return TRUE;
}

GgoTensor *
ggo_weight_widen (GgoTensor *bytes, GgoByteFloat encoding, GError **error)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (bytes, &rank);

  return new_tensor ((Source){ make_halves, bytes, 1, .encoding = encoding },
                     encoding == GGO_BYTE_FLOAT_E8M0 ? GGO_DATA_TYPE_BF16 : GGO_DATA_TYPE_F16,
                     shape, rank, error);
}

/* The scale of the element @index, and in @n_left, how many from there on in its row share it. */
static float
find_scale (const Source *self, gsize index, gsize *n_left)
{
  gsize height = (gsize) self->tiles.height, width = (gsize) self->tiles.width;
  gsize row = index / self->row_length, column = index % self->row_length;
  gsize n_down = (self->n_rows - 1) / height + 1, n_across = (self->row_length - 1) / width + 1;
  gsize tile_row = row / self->n_rows * n_down + row % self->n_rows / height;
  const float *scales = g_bytes_get_data (self->scales, NULL);

  *n_left = MIN (width - column % width, self->row_length - column);
  return scales[tile_row * n_across + column / width];
}

static float
e4m3_to_f32 (guint8 byte)
{
  int exponent = byte >> 3 & 15;
  float magnitude = ldexpf ((float) ((byte & 7) + 8 * (exponent > 0)), MAX (exponent, 1) - 10);

  return (byte & 0x7f) == 0x7f ? NAN : byte & 0x80 ? -magnitude : magnitude;
}

/* A block starts with the scale, times its value if it has only one. */
static gboolean
make_scaled (const Source *self,
             const guint8 *values,
             gsize first,
             gsize count,
             guint8 *blocks,
             GError **error)
{
  gsize length = self->value_size, n_left = 0;
  float scale = 0;

  for (gsize i = 0; i < count; i++, n_left -= length, values += length, blocks += self->block_size)
    {
      float head;

      if (n_left == 0)
        scale = find_scale (self, (first + i) * length, &n_left);
      head = length == 1 ? scale * e4m3_to_f32 (*values) : scale;
      memcpy (blocks, &head, sizeof head);
      if (length == BLOCK_LENGTH)
        memcpy (blocks + sizeof head, values, BLOCK_LENGTH);
    }
  return TRUE;
}

GgoTensor *
ggo_weight_join_fp8 (GgoTensor *bytes, GBytes *scales, GgoTiles tiles, GError **error)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (bytes, &rank);
  gboolean has_blocks = shape[rank - 1] % BLOCK_LENGTH == 0 && tiles.width % BLOCK_LENGTH == 0;
  const Source source = {
    .make = make_scaled,
    .values = bytes,
    .value_size = has_blocks ? BLOCK_LENGTH : 1,
    .scales = scales,
    .tiles = tiles,
    .n_rows = (gsize) shape[rank - 2],
    .row_length = (gsize) shape[rank - 1],
  };

  return new_tensor (source, has_blocks ? GGO_DATA_TYPE_FP8 : GGO_DATA_TYPE_F32, shape, rank,
                     error);
}

/* A byte of a block pairs each float of its first half with that of its second. */
static void
pair_halves (guint8 *restrict to, const guint8 *restrict pairs)
{
  for (gsize i = 0; i < MXFP4_PAIRS / 2; i++)
    {
      guint8 early = pairs[i], late = pairs[i + MXFP4_PAIRS / 2];

      to[2 * i] = (guint8) ((early & 0x0f) | late << 4);
      to[2 * i + 1] = (guint8) (early >> 4 | (late & 0xf0));
    }
}

static gboolean
make_mxfp4 (const Source *self,
            const guint8 *values,
            gsize first,
            gsize count,
            guint8 *blocks,
            GError **error)
{
  g_autofree guint8 *exponents = g_malloc (count);

  if (!ggo_tensor_copy_part (self->exponents, first, count, exponents, error))
    return FALSE;

  for (gsize i = 0; i < count; i++, blocks += self->block_size)
    {
      blocks[0] = exponents[i];
      pair_halves (blocks + 1, values + i * MXFP4_PAIRS);
    }
  return TRUE;
}

GgoTensor *
ggo_weight_join_mxfp4 (GgoTensor *pairs, GgoTensor *exponents, GError **error)
{
  gint64 shape[GGO_WEIGHT_MAX_RANK];
  gsize rank, pairs_rank;
  const gint64 *counts = ggo_tensor_get_shape (exponents, &rank);
  const gint64 *pairs_shape = ggo_tensor_get_shape (pairs, &pairs_rank);

  if (ggo_tensor_get_data_type (pairs) != GGO_DATA_TYPE_U8 ||
      ggo_tensor_get_data_type (exponents) != GGO_DATA_TYPE_U8 || rank == 0 ||
      ggo_tensor_get_n_elements (exponents) == 0 || pairs_rank != rank + 1 ||
      pairs_shape[rank] != MXFP4_PAIRS || memcmp (pairs_shape, counts, rank * sizeof *counts) != 0)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                   _ ("MXFP4 needs U8 blocks of %d bytes, and a U8 scale for each"), MXFP4_PAIRS);
      return NULL;
    }

  memcpy (shape, counts, rank * sizeof *shape);
  shape[rank - 1] *= BLOCK_LENGTH;
  return new_tensor ((Source){ make_mxfp4, pairs, MXFP4_PAIRS, .exponents = exponents },
                     GGO_DATA_TYPE_MXFP4, shape, rank, error);
}
