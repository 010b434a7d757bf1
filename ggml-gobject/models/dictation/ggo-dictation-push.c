/* The side of a dictation that takes samples, on any thread. */
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-audio.h"
#include "ggml-gobject/models/dictation/ggo-dictation-private.h"

/* With the lock held. */
static gboolean
check_room (GgoDictation *self, gsize n_samples, GError **error)
{
  if (!ggo_dictation_check_usable (self, error))
    return FALSE;

  if (self->is_closed)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _ ("The dictation is closed"));
  else if (ggo_sample_queue_get_seconds (&self->queue, n_samples) > self->max_backlog)
    g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                 _ ("Speech recognition cannot keep up: over %g seconds of sound would be waiting"),
                 self->max_backlog);
  else
    return ggo_memory_check (n_samples * sizeof (float), N_ ("the samples"), error);
  return FALSE;
}

/**
 * ggo_dictation_push_bytes:
 * @self: a dictation
 * @type: %GGO_DATA_TYPE_I16 or %GGO_DATA_TYPE_F32
 * @bytes: whole interleaved frames in the machine's byte order, which are copied
 * @error: return location for an error
 *
 * Adds the next samples, as GStreamer and PipeWire give them. It never waits for the model.
 *
 * Fails with %GGO_ERROR_LIMIT beyond [property@GGML.Dictation:max-backlog]. Then none of the samples
 * were taken, and they can be pushed again later.
 *
 * Returns: whether the samples were taken
 *
 * Since: 0.2
 */
gboolean
ggo_dictation_push_bytes (GgoDictation *self, GgoDataType type, GBytes *bytes, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  gsize size = 0, sample_size = type == GGO_DATA_TYPE_I16 ? sizeof (gint16) : sizeof (float);
  gconstpointer data;

  g_return_val_if_fail (GGO_IS_DICTATION (self), FALSE);
  g_return_val_if_fail (bytes != NULL, FALSE);

  data = g_bytes_get_data (bytes, &size);
  if (type != GGO_DATA_TYPE_I16 && type != GGO_DATA_TYPE_F32)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_TYPE, _ ("Samples must be I16 or F32"));
      return FALSE;
    }

  locker = ggo_mutex_locker_new (&self->lock);
  if (!check_room (self, size / sample_size, error))
    return FALSE;
  if (size % (sample_size * self->queue.n_channels) != 0)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE,
                   _ ("%zu bytes are not whole frames of %zu bytes"), size,
                   sample_size * self->queue.n_channels);
      return FALSE;
    }

  ggo_sample_queue_push (&self->queue, type, data, size / sample_size);
  ggo_dictation_wake (self);
  return TRUE;
}

/**
 * ggo_dictation_push:
 * @self: a dictation
 * @samples: floats or I16 of shape `[n]` or `[n, channels]`, which are copied
 * @error: return location for an error
 *
 * Does what [method@GGML.Dictation.push_bytes] does, with a tensor.
 *
 * Returns: whether the samples were taken
 *
 * Since: 0.2
 */
gboolean
ggo_dictation_push (GgoDictation *self, GgoTensor *samples, GError **error)
{
  g_autoptr (GgoTensor) floats = NULL;
  g_autoptr (GBytes) bytes = NULL;
  gboolean has_room;
  gint64 n_frames;
  int n_channels;

  g_return_val_if_fail (GGO_IS_DICTATION (self), FALSE);

  if (!ggo_speech_check_samples (samples, &n_frames, &n_channels, error))
    return FALSE;

  ggo_mutex_lock (&self->lock);
  has_room = check_room (self, n_frames * n_channels, error);
  ggo_mutex_unlock (&self->lock);
  if (!has_room)
    return FALSE;
  if (n_channels != self->queue.n_channels)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_SHAPE,
                   _ ("The number of channels is %d for the dictation, but %d for the samples"),
                   self->queue.n_channels, n_channels);
      return FALSE;
    }

  /* With equal rates this only makes F32. */
  floats = ggo_tensor_resample (samples, 1, 1, 0, error);
  bytes = floats != NULL ? ggo_tensor_peek_bytes (floats, NULL, error) : NULL;
  return bytes != NULL && ggo_dictation_push_bytes (self, GGO_DATA_TYPE_F32, bytes, error);
}

/**
 * ggo_dictation_close:
 * @self: a dictation
 *
 * Ends the recording. What was pushed is still heard, without a wait for a pause.
 *
 * Since: 0.2
 */
void
ggo_dictation_close (GgoDictation *self)
{
  g_return_if_fail (GGO_IS_DICTATION (self));

  ggo_mutex_lock (&self->lock);
  self->is_closed = TRUE;
  ggo_dictation_wake (self);
  ggo_mutex_unlock (&self->lock);
}

/**
 * ggo_dictation_get_backlog:
 * @self: a dictation
 *
 * Gets [property@GGML.Dictation:backlog].
 *
 * Returns: the seconds of sound that wait
 *
 * Since: 0.2
 */
double
ggo_dictation_get_backlog (GgoDictation *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_DICTATION (self), 0);

  locker = ggo_mutex_locker_new (&self->lock);
  return ggo_sample_queue_get_seconds (&self->queue, 0);
}
