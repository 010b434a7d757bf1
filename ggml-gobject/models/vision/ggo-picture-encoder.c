#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/models/vision/ggo-pixels-private.h"
#include "ggml-gobject/models/vision/ggo-vision-tower-private.h"

struct GgoPictureEncoder
{
  GgoVision *vision;
  GgoTensor *pixels;
  const GgoPictureLayout *layout;
  GArray *loras;

  GgoTensor *resized;
  GgoComputePlan *plan;
};

GgoPictureEncoder *
ggo_picture_encoder_new (GgoVision *vision, GgoTensor *pixels, const GgoPictureLayout *layout)
{
  const GgoPictureEncoder self = { .vision = vision, .pixels = pixels, .layout = layout };

  return g_memdup2 (&self, sizeof self);
}

/* It is freed on the way out of a cancelled call, too. */
void
ggo_picture_encoder_free (GgoPictureEncoder *self)
{
  if (self->resized != NULL)
    ggo_discard_in_background (self->resized, g_object_unref);
  if (self->plan != NULL)
    ggo_discard_in_background (self->plan, g_object_unref);
  g_clear_pointer (&self->loras, g_array_unref);
  g_free (self);
}

void
ggo_picture_encoder_set_loras (GgoPictureEncoder *self, GArray *loras)
{
  self->loras = loras != NULL ? g_array_ref (loras) : NULL;
}

static GgoTensor *
resize (GgoPictureEncoder *self, const GgoResizing *resizing, GError **error)
{
  const GgoPictureLayout *layout = self->layout;
  GgoTensor *draft, *result;

  if (layout->draft_height == 0)
    return ggo_pixels_resize (self->pixels, layout->height, layout->width, resizing, error);

  draft =
      ggo_pixels_resize (self->pixels, layout->draft_height, layout->draft_width, resizing, error);
  result = draft != NULL ? ggo_pixels_resize (draft, layout->height, layout->width, resizing, error)
                         : NULL;
  ggo_discard (draft, g_object_unref, resizing->cancellable);
  return result;
}

static GgoTensor *
crop (GgoTensor *pixels, gint64 top, gint64 left, gint64 size, GError **error)
{
  g_autoptr (GgoTensor) rows = ggo_tensor_slice (pixels, 0, top, top + size, 1, error);

  return rows != NULL ? ggo_tensor_slice (rows, 1, left, left + size, 1, error) : NULL;
}

/* After the tiles of a grid comes one that shows all of the picture. */
GgoTensor *
ggo_picture_encoder_cut (GgoPictureEncoder *self,
                         int tile,
                         int n_threads,
                         int priority,
                         GCancellable *cancellable,
                         GError **error)
{
  const GgoTower *tower = ggo_vision_get_tower (self->vision);
  const GgoResizing resizing = { tower->filter, n_threads, priority, cancellable };
  gint64 size = tower->tile_size, n_columns = self->layout->n_grid_columns;

  if (self->resized == NULL && (self->resized = resize (self, &resizing, error)) == NULL)
    return NULL;

  if (n_columns == 0)
    return g_object_ref (self->resized);
  if (tile == self->layout->n_tiles - 1)
    return ggo_pixels_resize (self->resized, size, size, &resizing, error);
  return crop (self->resized, tile / n_columns * size, tile % n_columns * size, size, error);
}

GgoTensor *
ggo_picture_encoder_encode (GgoPictureEncoder *self,
                            int tile,
                            int n_threads,
                            int priority,
                            GCancellable *cancellable,
                            GError **error)
{
  gint64 size = ggo_vision_get_tower (self->vision)->tile_size;
  g_autoptr (GgoTensor) pixels = NULL;
  g_autoptr (GgoTensor) rows = NULL;
  g_auto (GgoBuilder) builder = { 0 };

  if (self->plan == NULL)
    self->plan = ggo_vision_new_plan (self->vision, size > 0 ? size : self->layout->height,
                                      size > 0 ? size : self->layout->width, self->loras, n_threads,
                                      priority, cancellable, error);
  if (self->plan == NULL || (pixels = ggo_picture_encoder_cut (self, tile, n_threads, priority,
                                                               cancellable, error)) == NULL)
    return NULL;

  g_object_set (self->plan, "n-threads", n_threads, "priority", priority, NULL);
  rows = ggo_builder_run (&builder, self->plan, cancellable, error, "pixels", pixels, NULL);
  return rows != NULL ? ggo_tensor_share (rows, error) : NULL;
}
