/* A picture in a message. Any thread may use it, and no binding ever sees a tensor that it holds. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

typedef struct GgoImage GgoImage;

/* Checks the type and the shape, and computes nothing. */
GgoImage *ggo_image_new (GgoTensor *tensor, GError **error);
void ggo_image_free (GgoImage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoImage, ggo_image_free)

/* A new tensor of U8 [height, width, 1, 3 or 4], and a constant once there is a checksum. */
GgoTensor *ggo_image_dup_pixels (GgoImage *self);
void ggo_image_get_size (GgoImage *self, gint64 *height, gint64 *width);

/* Of the shape and the pixels. The first call computes those, and from then on they are fixed.
 * Saved sessions hold it, so it must never change. */
gboolean ggo_image_get_checksum (GgoImage *self,
                                 guint64 *checksum,
                                 GCancellable *cancellable,
                                 GError **error);

/* The pixels, without a copy, once there is a checksum. @shape gets three numbers. */
GBytes *ggo_image_peek_bytes (GgoImage *self, const gint64 **shape, GError **error);
