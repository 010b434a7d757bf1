#include "ggml-gobject/models/decoder/ggo-placed-images-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

/* Some processors allow four times as many, for which a CPU needs many minutes. */
#define DEFAULT_MAX_TOKENS 4096

typedef struct
{
  GgoTensor *pixels;
  GgoPictureLayout *layout;
  int start;
  guint64 key;

  /* A tensor for each tile, or NULL. They are kept for when the tokens have to be read again. */
  GPtrArray *tiles;
  GgoPictureEncoder *encoder; /* between its first tile and its last */
} Placed;

static void
placed_free (gpointer data)
{
  g_autofree Placed *placed = data;

  g_clear_pointer (&placed->encoder, ggo_picture_encoder_free);
  g_clear_pointer (&placed->tiles, g_ptr_array_unref);
  g_clear_pointer (&placed->layout, ggo_picture_layout_free);
  g_clear_object (&placed->pixels);
}

static guint
count (const GPtrArray *self)
{
  return self != NULL ? self->len : 0;
}

static Placed *
get (const GPtrArray *self, guint index)
{
  return g_ptr_array_index (self, index);
}

static int
get_end (const Placed *placed)
{
  return placed->start + placed->layout->n_tokens;
}

static gboolean
is_row (const Placed *placed, int position)
{
  return position >= placed->start && position < get_end (placed) &&
         placed->layout->tokens[position - placed->start] == GGO_PICTURE_ROW;
}

static void
share_tiles (Placed *placed, const GPtrArray *others)
{
  for (guint i = 0; i < count (others); i++)
    if (get (others, i)->key == placed->key && get (others, i) != placed)
      {
        GPtrArray *tiles = g_ptr_array_ref (get (others, i)->tiles);

        g_ptr_array_unref (placed->tiles);
        placed->tiles = tiles;
        return;
      }
}

static void
tile_free (gpointer tile)
{
  g_clear_object (&tile);
}

static gboolean
lay_out (Placed *placed,
         GgoImage *image,
         GgoVision *vision,
         int max_tokens,
         int length,
         GCancellable *cancellable,
         GError **error)
{
  gint64 height, width;

  ggo_image_get_size (image, &height, &width);
  if (max_tokens == 0)
    placed->layout =
        ggo_vision_lay_out (vision, height, width, MIN (length / 2, DEFAULT_MAX_TOKENS), NULL);
  if (placed->layout == NULL)
    placed->layout = ggo_vision_lay_out (vision, height, width, max_tokens, error);
  if (placed->layout == NULL || !ggo_image_get_checksum (image, &placed->key, cancellable, error))
    return FALSE;

  placed->key = ggo_checksum_add (placed->key, placed->layout->tokens,
                                  (gsize) placed->layout->n_tokens * sizeof (gint32));
  placed->key = ggo_checksum_add_number (placed->key, (guint64) placed->layout->n_positions);
  placed->pixels = ggo_image_dup_pixels (image);
  placed->tiles = g_ptr_array_new_with_free_func (tile_free);
  g_ptr_array_set_size (placed->tiles, placed->layout->n_tiles);
  return TRUE;
}

GPtrArray *
ggo_placed_images_new (const GgoDecoder *decoder,
                       const GPtrArray *images,
                       GArray *tokens,
                       int max_tokens,
                       int length,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GPtrArray) self = g_ptr_array_new_with_free_func (placed_free);
  g_autoptr (GArray) rest = g_array_copy (tokens);
  gint32 placeholder =
      ggo_tokenizer_token_to_id (decoder->tokenizer, decoder->pictures->placeholder);
  guint n_placeholders = 0;

  for (guint i = 0; i < rest->len; i++)
    n_placeholders += g_array_index (rest, gint32, i) == placeholder;
  if (n_placeholders != images->len)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_TEMPLATE,
                   _ ("The messages have %u images, but the chat template made places for %u"),
                   images->len, n_placeholders);
      return NULL;
    }

  g_array_set_size (tokens, 0);
  for (guint i = 0; i < rest->len; i++)
    {
      gint32 token = g_array_index (rest, gint32, i);
      Placed *placed;

      if (token != placeholder)
        {
          g_array_append_val (tokens, token);
          continue;
        }

      placed = g_new0 (Placed, 1);
      placed->start = (int) tokens->len;
      g_ptr_array_add (self, placed);
      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          !lay_out (placed, images->pdata[self->len - 1], decoder->vision, max_tokens, length,
                    cancellable, error))
        return NULL;

      share_tiles (placed, self);
      for (int j = 0; j < placed->layout->n_tokens; j++)
        g_array_append_vals (
            tokens, is_row (placed, placed->start + j) ? &token : &placed->layout->tokens[j], 1);
    }
  return g_steal_pointer (&self);
}

void
ggo_placed_images_inherit (GPtrArray *self, const GPtrArray *earlier)
{
  for (guint i = 0; i < count (self); i++)
    share_tiles (get (self, i), earlier);
}

int
ggo_placed_images_get_end (const GPtrArray *self)
{
  return count (self) > 0 ? get_end (get (self, self->len - 1)) : 0;
}

gboolean
ggo_placed_images_mark (const GPtrArray *self, int start, int n_rows, gint32 *tokens)
{
  gboolean any = FALSE;

  for (guint i = 0; i < count (self); i++)
    {
      const Placed *placed = get (self, i);

      for (int at = MAX (start, placed->start); at < MIN (start + n_rows, get_end (placed)); at++)
        if (is_row (placed, at))
          {
            guint64 sum = ggo_checksum_add_number (placed->key, (guint64) (at - placed->start));

            tokens[at - start] = -1 - (gint32) (sum & G_MAXINT32);
            any = TRUE;
          }
    }
  return any;
}

gboolean
ggo_placed_images_have_axes (const GPtrArray *self)
{
  return count (self) > 0 && get (self, 0)->layout->positions != NULL;
}

void
ggo_placed_images_get_positions (const GPtrArray *self,
                                 int start,
                                 int n_rows,
                                 gint32 *positions,
                                 int stride)
{
  guint next = 0;
  int shift = 0;

  for (int at = start; at < start + n_rows; at++)
    {
      const Placed *placed;

      for (; next < self->len && get_end (get (self, next)) <= at; next++)
        shift += get (self, next)->layout->n_positions - get (self, next)->layout->n_tokens;
      placed = next < self->len && get (self, next)->start <= at ? get (self, next) : NULL;

      for (int axis = 0; axis < GGO_N_POSITION_AXES; axis++)
        positions[axis * stride + at - start] =
            shift +
            (placed == NULL
                 ? at
                 : placed->start + placed->layout->positions[axis * placed->layout->n_tokens + at -
                                                             placed->start]);
    }
}

int
ggo_placed_images_fit_span (const GPtrArray *self, int start, int n_rows)
{
  for (guint i = 0; i < count (self); i++)
    {
      const Placed *placed = get (self, i);
      int at = MAX (start, placed->start);

      if (is_row (placed, start))
        {
          while (is_row (placed, at))
            at++;
          return at - start;
        }

      for (; at < MIN (start + n_rows, get_end (placed)); at++)
        if (is_row (placed, at))
          return at - start;
    }
  return n_rows;
}

static GgoTensor *
get_tile (Placed *placed,
          const GgoDecoder *decoder,
          GArray *loras,
          int tile,
          int priority,
          GCancellable *cancellable,
          GError **error)
{
  gpointer *rows = &placed->tiles->pdata[tile];

  if (*rows != NULL)
    return *rows;

  if (placed->encoder == NULL)
    {
      placed->encoder = ggo_picture_encoder_new (decoder->vision, placed->pixels, placed->layout);
      ggo_picture_encoder_set_loras (placed->encoder, loras);
    }

  *rows = ggo_picture_encoder_encode (placed->encoder, tile, decoder->n_threads, priority,
                                      cancellable, error);
  if (*rows != NULL && tile + 1 == placed->layout->n_tiles)
    g_clear_pointer (&placed->encoder, ggo_picture_encoder_free);
  return *rows;
}

GgoTensor *
ggo_placed_images_embed (GPtrArray *self,
                         const GgoDecoder *decoder,
                         GArray *loras,
                         int start,
                         int n_rows,
                         int priority,
                         GCancellable *cancellable,
                         GError **error)
{
  gint64 width = ggo_dimensions_get_row_width (&decoder->dimensions);
  gsize row_size = (gsize) width * sizeof (float), size = (gsize) n_rows * row_size;
  char *rows = ggo_memory_allocate (size, N_ ("an image"), error);
  g_autoptr (GBytes) bytes = rows != NULL ? g_bytes_new_take (memset (rows, 0, size), size) : NULL;

  for (guint i = 0; rows != NULL && i < self->len; i++)
    {
      Placed *placed = get (self, i);
      int n_tile_rows = placed->layout->n_tile_rows, n_seen = 0;

      for (int at = placed->start; at < MIN (start + n_rows, get_end (placed)); at++)
        {
          int row = n_seen;
          GgoTensor *tile;

          n_seen += is_row (placed, at);
          if (at < start || n_seen == row)
            continue;

          tile = get_tile (placed, decoder, loras, row / n_tile_rows, priority, cancellable, error);
          if (tile == NULL || g_cancellable_set_error_if_cancelled (cancellable, error) ||
              !ggo_tensor_copy_part (tile, (gsize) (row % n_tile_rows) * row_size, row_size,
                                     rows + (gsize) (at - start) * row_size, error))
            return NULL;
        }
    }
  return rows != NULL ? ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_F32, GGO_DIMS (n_rows, width),
                                                        bytes, error)
                      : NULL;
}
