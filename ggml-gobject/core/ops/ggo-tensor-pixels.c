#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-picture.h"

#include <string.h>

/* Which byte of a pixel holds what. */
typedef struct
{
  gint64 size;
  gint64 colors[3];
  gint64 alpha; /* or -1 */
  gboolean is_premultiplied;
} Layout;

static gboolean
parse_layout (Layout *layout, const char *text)
{
  *layout = (Layout){ .colors = { -1, -1, -1 }, .alpha = -1 };

  for (; text[layout->size] != '\0'; layout->size++)
    {
      char letter = text[layout->size];

      if (layout->size == 4 || strchr ("RGBLAaX", letter) == NULL)
        return FALSE;
      for (int i = 0; i < 3; i++)
        if (letter == "RGB"[i] || letter == 'L')
          {
            if (layout->colors[i] >= 0)
              return FALSE;
            layout->colors[i] = layout->size;
          }
      if (letter == 'A' || letter == 'a')
        {
          if (layout->alpha >= 0)
            return FALSE;
          layout->alpha = layout->size;
          layout->is_premultiplied = letter == 'a';
        }
    }
  return layout->colors[0] >= 0 && layout->colors[1] >= 0 && layout->colors[2] >= 0;
}

/* A view for the usual orders, which saves a copy of the picture. */
static GgoTensor *
pick_colors (GgoBuilder *b, GgoTensor *planes, const gint64 *colors)
{
  gint64 step = colors[1] - colors[0];

  if (step != 0 && colors[2] - colors[1] == step)
    return GGO_BUILD (b, slice, planes, 0, colors[0],
                      colors[2] + step < 0 ? G_MININT64 : colors[2] + step, step);
  return GGO_BUILD (b, take, planes,
                    GGO_BUILD (b, new_from_ints, GGO_DATA_TYPE_I64, (gint64[]){ 3 }, 1, colors, 3),
                    0);
}

static GgoTensor *
to_fractions (GgoBuilder *b, GgoTensor *bytes)
{
  return GGO_BUILD (b, divide_scalar, GGO_BUILD (b, cast, bytes, GGO_DATA_TYPE_F32), 255);
}

/**
 * ggo_tensor_new_from_pixels:
 * @pixels: rows of pixels with a byte for each channel, which are copied
 * @width: the pixels in a row
 * @height: the number of rows
 * @row_stride: the bytes from one row to the next; the last row needs no padding
 * @layout: a letter for each byte of a pixel: `R`, `G` and `B`, or `L` for grey; `A` for alpha,
 *   `a` if the colours are premultiplied by it; `X` for an unused byte
 * @error: return location for an error
 *
 * Makes a tensor of a picture. What is transparent is laid over white.
 *
 * A GdkPixbuf has the layout `"RGB"` or `"RGBA"`. What `gdk_texture_download()` gives is `"BGRa"`
 * on a little-endian machine.
 *
 * Returns: (transfer full): F32 of shape `[3, height, width]` with red, green and blue from 0 to
 *   1, or %NULL on error
 */
GgoTensor *
ggo_tensor_new_from_pixels (GBytes *pixels,
                            gint64 width,
                            gint64 height,
                            gint64 row_stride,
                            const char *layout,
                            GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "new_from_pixels", .report = error };
  g_autoptr (GBytes) packed = NULL;
  GgoTensor *planes, *colors, *alpha;
  gsize size = 0, row_size;
  const char *data = pixels != NULL ? g_bytes_get_data (pixels, &size) : NULL;
  Layout parts;
  char *rows;

  if (layout == NULL || !parse_layout (&parts, layout))
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("the layout must be like RGB, RGBA, BGRa, XRGB or L"));
  if (width < 1 || height < 1 || row_stride / parts.size < width)
    return ggo_composite_fail (
        &b, NULL, GGO_ERROR_INVALID_ARGUMENT,
        _ ("width and height must be positive, and a row must fit the row stride"));

  row_size = width * parts.size;
  if (size < row_size || (size - row_size) / row_stride < (guint64) height - 1)
    return ggo_composite_fail (
        &b, NULL, GGO_ERROR_SHAPE,
        _ ("%zu bytes are too few for %" PRId64 " rows at a stride of %" PRId64), size, height,
        row_stride);

  rows = g_try_malloc (height * row_size);
  if (rows == NULL)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_NO_MEMORY,
                               _ ("there is no memory for the pixels"));
  for (gint64 y = 0; y < height; y++)
    memcpy (rows + y * row_size, data + y * row_stride, row_size);
  packed = g_bytes_new_take (rows, height * row_size);

  planes = GGO_BUILD (&b, new_borrowing_bytes, GGO_DATA_TYPE_U8,
                      (gint64[]){ height, width, parts.size }, 3, packed);
  planes = GGO_BUILD (&b, permute, planes, (int[]){ 2, 0, 1 }, 3);
  colors = to_fractions (&b, pick_colors (&b, planes, parts.colors));
  if (parts.alpha < 0)
    return ggo_composite_finish (&b, colors);

  alpha = to_fractions (&b, GGO_BUILD (&b, slice, planes, 0, parts.alpha, parts.alpha + 1, 1));
  if (!parts.is_premultiplied)
    colors = GGO_BUILD (&b, multiply, colors, alpha);
  return ggo_composite_finish (
      &b, GGO_BUILD (&b, subtract, colors, GGO_BUILD (&b, subtract_scalar, alpha, 1)));
}
