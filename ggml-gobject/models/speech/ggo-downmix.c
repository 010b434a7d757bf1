#include "ggml-gobject/models/speech/ggo-downmix-private.h"

#include <math.h>

#define BLOCKS_PER_SECOND 100
#define MEMORY 0.95 /* the weight of the past, at each block */
#define MIN_CORRELATION 0.5

/* Leaves room for floats on the scale of 32-bit integers, and keeps their squares finite. */
#define MAX_SAMPLE 4e9f

/* Of a channel, x, and the mix of those before it, y. */
typedef struct
{
  double x, y, xx, yy, xy;
} Sums;

typedef struct
{
  Sums block;
  Sums recent; /* the products, without the means of their blocks */
  float last;
  float pivot; /* the offset that it is turned around, or that would jump */
  float sign;
  float weight; /* slides to the sign within a block, so that there is no click */
} Channel;

struct _GgoDownmix
{
  int n_channels;
  int block_length;
  int n_summed;
  Channel channels[];
};

GgoDownmix *
ggo_downmix_new (int sample_rate, int n_channels)
{
  GgoDownmix *self = g_malloc0 (sizeof *self + n_channels * sizeof (Channel));

  self->n_channels = n_channels;
  self->block_length = sample_rate / BLOCKS_PER_SECOND;
  for (int i = 0; i < n_channels; i++)
    self->channels[i].sign = self->channels[i].weight = 1;
  return self;
}

void
ggo_downmix_free (GgoDownmix *self)
{
  g_free (self);
}

static float
clean (Channel *channel, float sample)
{
  if (isfinite (sample))
    channel->last = CLAMP (sample, -MAX_SAMPLE, MAX_SAMPLE);
  return channel->last;
}

static void
end_block (Channel *channel, int length)
{
  Sums *block = &channel->block, *recent = &channel->recent;

  recent->xx = MEMORY * recent->xx + block->xx - block->x * block->x / length;
  recent->yy = MEMORY * recent->yy + block->yy - block->y * block->y / length;
  recent->xy = MEMORY * recent->xy + block->xy - block->x * block->y / length;
  if (recent->xy * recent->xy > MIN_CORRELATION * MIN_CORRELATION * recent->xx * recent->yy &&
      MIN (recent->xx, recent->yy) > 1e-12 * (block->xx + block->yy))
    channel->sign = recent->xy < 0 ? -1 : 1;
  if (channel->weight == 1)
    channel->pivot = (float) (block->x / length);
  *block = (Sums){ 0 };
}

static float
add_channel (Channel *channel, double x, double y, float max_slide)
{
  Sums *block = &channel->block;

  block->x += x;
  block->y += y;
  block->xx += x * x;
  block->yy += y * y;
  block->xy += x * y;
  if (channel->weight != channel->sign)
    channel->weight = CLAMP (channel->weight + channel->sign * max_slide, -1, 1);
  return (float) (y + channel->weight * x + (1 - channel->weight) * channel->pivot);
}

void
ggo_downmix_run (GgoDownmix *self, const float *frames, gsize n_frames, float *mono)
{
  float max_slide = 2 / (float) self->block_length;

  for (gsize i = 0; i < n_frames; i++, frames += self->n_channels)
    {
      float sum = clean (&self->channels[0], frames[0]);

      for (int c = 1; c < self->n_channels; c++)
        sum =
            add_channel (&self->channels[c], clean (&self->channels[c], frames[c]), sum, max_slide);
      mono[i] = sum / (float) self->n_channels;

      if (++self->n_summed == self->block_length)
        {
          for (int c = 1; c < self->n_channels; c++)
            end_block (&self->channels[c], self->block_length);
          self->n_summed = 0;
        }
    }
}
