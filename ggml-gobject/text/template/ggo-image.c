#include "ggml-gobject/text/template/ggo-image-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-arithmetic.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/ops/ggo-tensor-math.h"
#include "ggml-gobject/core/ops/ggo-tensor-reduce.h"
#include "ggml-gobject/core/plan/ggo-tensor-evaluate-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-builder-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

/* Fractions this far outside their range come from rounding, or from a filter that overshoots. */
#define TOLERANCE 0.4

struct GgoImage
{
  gint64 shape[3];

  GgoMutex mutex;
  GgoTensor *pixels;
  GgoTensor *fractions; /* what they are made from, until that is checked; or NULL */
  gboolean has_checksum;
  guint64 checksum;
};

static GgoTensor *
to_bytes (GgoTensor *fractions, GError **error)
{
  g_auto (GgoBuilder) b = { 0 };
  GgoTensor *x = GGO_BUILD (&b, multiply_scalar, GGO_BUILD (&b, clip, fractions, 0, 1), 255);

  x = GGO_BUILD (&b, cast, GGO_BUILD (&b, round, x), GGO_DATA_TYPE_U8);
  x = GGO_BUILD (&b, permute, x, (int[]){ 1, 2, 0 }, 3);
  return ggo_builder_check (&b, error) ? g_object_ref (x) : NULL;
}

static gboolean
has_channels (GgoTensor *tensor, GgoDataType type, int axis)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &rank);

  return ggo_tensor_get_data_type (tensor) == type && rank == 3 &&
         ggo_tensor_get_n_elements (tensor) > 0 &&
         (shape[axis] == 1 || shape[axis] == 3 || shape[axis] == 4);
}

GgoImage *
ggo_image_new (GgoTensor *tensor, GError **error)
{
  g_autoptr (GgoImage) self = g_new0 (GgoImage, 1);
  g_autoptr (GgoTensor) own = NULL;
  g_autofree char *description = NULL;
  gsize rank;

  ggo_mutex_init (&self->mutex);
  if (!GGO_IS_TENSOR (tensor))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("An image is no tensor"));
      return NULL;
    }
  if ((own = ggo_tensor_share (tensor, error)) == NULL)
    return NULL;

  if (has_channels (own, GGO_DATA_TYPE_U8, 2))
    self->pixels = g_steal_pointer (&own);
  else if (has_channels (own, GGO_DATA_TYPE_F32, 0))
    self->pixels = to_bytes (self->fractions = g_steal_pointer (&own), error);
  else
    g_set_error (
        error, GGO_ERROR, GGO_ERROR_SHAPE,
        _ ("An image must be U8 of shape [height, width, channels] or F32 of shape [channels, "
           "height, width], with 1, 3 or 4 channels and a pixel at least, not %s"),
        description = ggo_tensor_to_string (tensor));
  if (self->pixels == NULL)
    return NULL;

  memcpy (self->shape, ggo_tensor_get_shape (self->pixels, &rank), sizeof self->shape);
  return g_steal_pointer (&self);
}

void
ggo_image_free (GgoImage *self)
{
  g_clear_object (&self->pixels);
  g_clear_object (&self->fractions);
  ggo_mutex_clear (&self->mutex);
  g_free (self);
}

GgoTensor *
ggo_image_dup_pixels (GgoImage *self)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);
  GgoTensor *pixels = ggo_tensor_share (self->pixels, NULL);

  /* Without memory for that, a bare tensor makes its user fail. */
  return pixels != NULL ? pixels : g_object_new (GGO_TYPE_TENSOR, NULL);
}

void
ggo_image_get_size (GgoImage *self, gint64 *height, gint64 *width)
{
  *height = self->shape[0];
  *width = self->shape[1];
}

/* Values up to 255, or normalised ones, would pass for a picture that is mostly white or black. */
static gboolean
check_range (GgoTensor *fractions, GCancellable *cancellable, GError **error)
{
  g_auto (GgoBuilder) b = { 0 };
  GgoTensor *x = GGO_BUILD (&b, abs, GGO_BUILD (&b, subtract_scalar, fractions, 0.5));
  g_autofree double *furthest = NULL;
  gsize n_values;

  x = GGO_BUILD (&b, evaluate, GGO_BUILD (&b, max, x, (int[]){ 0, 1, 2 }, 3, FALSE), cancellable);
  if (!ggo_builder_check (&b, error) ||
      (furthest = ggo_tensor_to_doubles (x, &n_values, error)) == NULL)
    return FALSE;
  if (*furthest <= 0.5 + TOLERANCE)
    return TRUE;

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                       _ ("The values of an F32 image must be from 0 to 1"));
  return FALSE;
}

static gboolean
compute (GgoImage *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoTensor) lazy = ggo_image_dup_pixels (self);
  g_autoptr (GgoTensor) fractions = NULL;
  g_autoptr (GgoTensor) pixels = NULL;
  g_autoptr (GgoTensor) replaced = NULL;
  guint64 checksum = ggo_checksum_add (0, self->shape, sizeof self->shape);

  ggo_mutex_lock (&self->mutex);
  g_set_object (&fractions, self->fractions);
  ggo_mutex_unlock (&self->mutex);

  if ((fractions != NULL && !check_range (fractions, cancellable, error)) ||
      (pixels = ggo_tensor_dup_value (lazy, cancellable, error)) == NULL ||
      !ggo_checksum_add_tensor (&checksum, pixels, cancellable, error))
    return FALSE;

  ggo_mutex_lock (&self->mutex);
  if (!self->has_checksum)
    {
      replaced = self->pixels;
      self->pixels = g_steal_pointer (&pixels);
      self->checksum = checksum;
      self->has_checksum = TRUE;
      g_clear_object (&self->fractions);
    }
  ggo_mutex_unlock (&self->mutex);
  return TRUE;
}

gboolean
ggo_image_get_checksum (GgoImage *self,
                        guint64 *checksum,
                        GCancellable *cancellable,
                        GError **error)
{
  gboolean has_checksum;

  ggo_mutex_lock (&self->mutex);
  has_checksum = self->has_checksum;
  ggo_mutex_unlock (&self->mutex);

  if (!has_checksum && !compute (self, cancellable, error))
    return FALSE;
  *checksum = self->checksum;
  return TRUE;
}

GBytes *
ggo_image_peek_bytes (GgoImage *self, const gint64 **shape, GError **error)
{
  *shape = self->shape;
  return ggo_tensor_peek_bytes (self->pixels, NULL, error);
}
