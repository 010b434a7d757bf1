#include "ggml-gobject/models/dictation/ggo-sample-queue-private.h"

#include <string.h>

#define MAX_PIECE_SAMPLES 65536

static void
convert (float *to, GgoDataType type, const void *data, gsize first, gsize n)
{
  if (type == GGO_DATA_TYPE_F32)
    {
      memcpy (to, (const char *) data + first * sizeof *to, n * sizeof *to);
      return;
    }

  for (gsize i = 0; i < n; i++)
    {
      gint16 sample;

      memcpy (&sample, (const char *) data + (first + i) * sizeof sample, sizeof sample);
      to[i] = (float) sample / 32768;
    }
}

void
ggo_sample_queue_push (GgoSampleQueue *self, GgoDataType type, const void *data, gsize n_samples)
{
  gsize n_frames = MIN (self->sample_rate / 2, MAX_PIECE_SAMPLES / self->n_channels);
  gsize piece_size = n_frames * self->n_channels * sizeof (float);

  for (gsize done = 0, n; done < n_samples; done += n)
    {
      GByteArray *piece = g_queue_peek_tail (&self->pieces);
      gsize used;

      if (piece == NULL || piece->len == piece_size)
        g_queue_push_tail (&self->pieces, piece = g_byte_array_new ());

      used = piece->len;
      n = MIN (n_samples - done, (piece_size - used) / sizeof (float));
      g_byte_array_set_size (piece, used + n * sizeof (float));
      convert ((float *) (piece->data + used), type, data, done, n);
    }
  self->n_samples += n_samples;
}

GBytes *
ggo_sample_queue_pop (GgoSampleQueue *self)
{
  GByteArray *piece = g_queue_pop_head (&self->pieces);

  if (piece == NULL)
    return NULL;
  self->n_samples -= piece->len / sizeof (float);
  return g_byte_array_free_to_bytes (piece);
}

void
ggo_sample_queue_clear (GgoSampleQueue *self)
{
  g_queue_clear_full (&self->pieces, (GDestroyNotify) g_byte_array_unref);
  self->n_samples = 0;
}

double
ggo_sample_queue_get_seconds (const GgoSampleQueue *self, gsize n_more)
{
  gsize n_samples = self->n_samples + n_more;

  return n_samples > 0 ? (double) n_samples / self->n_channels / self->sample_rate : 0;
}
