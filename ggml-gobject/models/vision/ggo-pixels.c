/* One axis is resized at a time, and rounded to bytes. A plan takes a strip of the picture, since all
 * of a large photo would take gigabytes in floats. */
#include "ggml-gobject/models/vision/ggo-pixels-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-picture.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/models/layers/ggo-layers-private.h"

#define STRIP_PIXELS (1 << 17)

/* Processors begin with the width. So does this, unless that would blow a tall picture up to more
 * pixels than these, only to shrink it again. */
#define MAX_DETOUR (1 << 24)

typedef enum
{
  HEIGHT,
  WIDTH,
} Axis;

typedef struct
{
  GBytes *bytes;
  gint64 sides[2];
  gint64 n_channels;
} Picture;

static GgoTensor *
lay_over_white (GgoLayers *layers, GgoTensor *x)
{
  GgoTensor *alpha = OP (divide_scalar, OP (slice, x, -1, 3, 4, 1), 255);

  x = OP (multiply, OP (subtract_scalar, OP (slice, x, -1, 0, 3, 1), 255), alpha);
  return OP (round, OP (add_scalar, x, 255));
}

/* For a strip with the @sides, of which @axis becomes @length. */
static GgoComputePlan *
make_plan (const gint64 sides[2],
           gint64 n_channels,
           Axis axis,
           gint64 length,
           const GgoResizing *resizing,
           GError **error)
{
  g_autoptr (GgoResizeOptions) options =
      g_object_new (GGO_TYPE_RESIZE_OPTIONS, "filter", resizing->filter, "antialias", TRUE,
                    "exclude-outside", TRUE, "cubic-coefficient", -0.5, NULL);
  g_auto (GgoLayers) own = { 0 };
  GgoLayers *layers = &own;
  GgoTensor *x =
      OP (new_input, "strip", GGO_DATA_TYPE_U8, GGO_DIMS (sides[HEIGHT], sides[WIDTH], n_channels));
  GgoComputePlan *plan;

  x = OP (cast, x, GGO_DATA_TYPE_F32);
  if (n_channels == 4)
    x = lay_over_white (layers, x);
  x = OP (reshape, OP (swapaxes, x, 0, axis), GGO_DIMS (sides[axis], -1));
  x = OP (resize, x, GGO_DIMS (length, ggo_layers_get_length (x, -1)), options);
  x = OP (cast, OP (add_scalar, x, 0.5), GGO_DATA_TYPE_U8);
  x = OP (broadcast_to, OP (reshape, x, GGO_DIMS (length, sides[!axis], -1)),
          GGO_DIMS (length, sides[!axis], 3));

  plan = ggo_builder_make_plan (&layers->builder, OP (swapaxes, x, 0, axis), NULL, error);
  if (plan != NULL)
    g_object_set (plan, "n-threads", resizing->n_threads, "priority", resizing->priority, NULL);
  return plan;
}

/* Where the pixels from @first to @first + @count of the other axis than @axis lie. */
typedef struct
{
  gsize offset, stride, n_runs, run_size;
} Strip;

static Strip
find_strip (const Picture *picture, Axis axis, gint64 first, gint64 count)
{
  gsize pixel = (gsize) picture->n_channels, row = (gsize) picture->sides[WIDTH] * pixel;

  if (axis == WIDTH)
    return (Strip){ (gsize) first * row, 0, 1, (gsize) count * row };
  return (Strip){ (gsize) first * pixel, row, (gsize) picture->sides[HEIGHT],
                  (gsize) count * pixel };
}

static GgoTensor *
read_strip (GgoBuilder *builder, const Picture *picture, Strip strip, const gint64 sides[2])
{
  const guint8 *from = (const guint8 *) g_bytes_get_data (picture->bytes, NULL) + strip.offset;
  guint8 *to = g_malloc (strip.n_runs * strip.run_size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (to, strip.n_runs * strip.run_size);

  for (gsize i = 0; i < strip.n_runs; i++)
    memcpy (to + i * strip.run_size, from + i * strip.stride, strip.run_size);
  return GGO_BUILD (builder, new_borrowing_bytes, GGO_DATA_TYPE_U8,
                    GGO_DIMS (sides[HEIGHT], sides[WIDTH], picture->n_channels), bytes);
}

static gboolean
write_strip (guint8 *to, Strip strip, GgoTensor *result, GError **error)
{
  g_autoptr (GBytes) bytes = ggo_tensor_peek_bytes (result, NULL, error);

  for (gsize i = 0; bytes != NULL && i < strip.n_runs; i++)
    memcpy (to + strip.offset + i * strip.stride,
            (const guint8 *) g_bytes_get_data (bytes, NULL) + i * strip.run_size, strip.run_size);
  return bytes != NULL;
}

/* The last strip overlaps the one before it, so that all have one size. */
static gboolean
resize_strips (const Picture *from,
               const Picture *to,
               guint8 *data,
               Axis axis,
               const GgoResizing *resizing,
               GError **error)
{
  gint64 breadth = from->sides[!axis], sides[2];
  GgoComputePlan *plan;
  gboolean ok = TRUE;

  sides[axis] = from->sides[axis];
  sides[!axis] = CLAMP (STRIP_PIXELS / MAX (from->sides[axis], to->sides[axis]), 1, breadth);
  if (g_cancellable_set_error_if_cancelled (resizing->cancellable, error))
    return FALSE;

  plan = make_plan (sides, from->n_channels, axis, to->sides[axis], resizing, error);
  if (plan == NULL)
    return FALSE;

  for (gint64 done = 0; ok && done < breadth; done += sides[!axis])
    {
      g_auto (GgoBuilder) builder = { 0 };
      gint64 first = MIN (done, breadth - sides[!axis]);
      GgoTensor *strip =
          read_strip (&builder, from, find_strip (from, axis, first, sides[!axis]), sides);
      g_autoptr (GgoTensor) result =
          ggo_builder_run (&builder, plan, resizing->cancellable, error, "strip", strip, NULL);

      ok = result != NULL &&
           write_strip (data, find_strip (to, axis, first, sides[!axis]), result, error);
    }

  ggo_discard (plan, g_object_unref, resizing->cancellable);
  return ok;
}

/* Replaces @picture, whether it fails or not. */
static gboolean
resize_axis (Picture *picture,
             Axis axis,
             gint64 length,
             const GgoResizing *resizing,
             GError **error)
{
  Picture result = { .sides = { picture->sides[HEIGHT], picture->sides[WIDTH] }, .n_channels = 3 };
  gsize size = (gsize) (length * picture->sides[!axis] * 3);
  guint8 *data;
  gboolean ok;

  if (picture->sides[axis] == length && picture->n_channels == 3)
    return TRUE;

  result.sides[axis] = length;
  data = ggo_memory_allocate (size, N_ ("a picture"), error);
  if (data == NULL)
    return FALSE;

  result.bytes = ggo_memory_bytes_new_take (data, size);
  ok = resize_strips (picture, &result, data, axis, resizing, error);
  ggo_discard (picture->bytes, (GDestroyNotify) g_bytes_unref, resizing->cancellable);
  *picture = result;
  return ok;
}

GgoTensor *
ggo_pixels_resize (GgoTensor *pixels,
                   gint64 height,
                   gint64 width,
                   const GgoResizing *resizing,
                   GError **error)
{
  const gint64 sides[] = { height, width };
  Picture picture = { .bytes = ggo_tensor_peek_bytes (pixels, NULL, error),
                      .sides = { ggo_layers_get_length (pixels, -3),
                                 ggo_layers_get_length (pixels, -2) },
                      .n_channels = ggo_layers_get_length (pixels, -1) };
  gboolean is_tall =
      picture.sides[HEIGHT] > MAX (height, MAX_DETOUR / width) && picture.sides[WIDTH] < width;
  Axis first = is_tall ? HEIGHT : WIDTH;
  GgoTensor *result = NULL;

  if (picture.bytes != NULL && resize_axis (&picture, first, sides[first], resizing, error) &&
      resize_axis (&picture, !first, sides[!first], resizing, error))
    result = ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_U8, GGO_DIMS (height, width, 3),
                                             picture.bytes, error);
  ggo_discard (picture.bytes, (GDestroyNotify) g_bytes_unref, resizing->cancellable);
  return result;
}
