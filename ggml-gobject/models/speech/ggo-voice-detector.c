#include "ggml-gobject/models/speech/ggo-voice-detector-private.h"

#include <math.h>
#include <string.h>

#define RATE 16000

/* One filter for each band, and one that keeps the harmonics which show the pitch. */
#define N_BANDS 7
#define PITCH_FILTER N_BANDS
#define N_FILTERS (N_BANDS + 1)
#define N_STAGES 2

/* These count frames. */
#define SMOOTHING 5
#define MIN_SOUND 7
#define BLOCK 10

/* These count blocks. */
#define BACKGROUND 20
#define MASKING 10
#define REACH (BACKGROUND + 2) /* how far a block affects the verdict on others */

#define SILENCE 1e-13f
#define MASKED 1e-3f /* beside speech, what is this much weaker is breath or echo */

/* The pitch is sought at a quarter of the rate, from 60 to 400 Hz. */
#define DECIMATION 4
#define PITCH_WINDOW 128
#define MIN_LAG 10
#define MAX_LAG 67
#define PITCH_HISTORY (PITCH_WINDOW + MAX_LAG + 1)
#define MIN_PERIODICITY 0.6f
#define MIN_GLIDE 0.003f
#define MAX_GLIDE 0.08f

static const double passbands[N_FILTERS][2] = {
  { 100, 300 },   { 300, 600 },   { 600, 1000 },  { 1000, 1600 },
  { 1600, 2500 }, { 2500, 4000 }, { 4000, 7000 }, { 120, 1200 },
};

typedef struct
{
  float of[N_BANDS];
} Energies;

typedef struct
{
  GgoVoiceFrame verdict;
  Energies own;
  Energies smooth; /* the mean of the last few frames */
  float lag;       /* the period of the pitch, or 0 */
  gboolean stands_out;
} Frame;

/* The extremes of a block. */
typedef struct
{
  Energies least;
  float most;
} Block;

struct _GgoVoiceDetector
{
  /* Band-pass biquads, side by side so that the compiler can use vectors. */
  float gain[N_FILTERS], a1[N_FILTERS], a2[N_FILTERS];
  float state[N_STAGES][2][N_FILTERS];
  float offset; /* the first sample, or the filters would ring with the step to it */

  Energies threshold; /* as a factor of the background */

  float pending[GGO_VOICE_FRAME];
  gsize n_pending;
  float low[PITCH_HISTORY];

  GArray *frames;
  GArray *blocks;
  gint64 n_dropped; /* frames, in whole blocks */
};

GgoVoiceDetector *
ggo_voice_detector_new (void)
{
  GgoVoiceDetector *self = g_new0 (GgoVoiceDetector, 1);

  for (int i = 0; i < N_FILTERS; i++)
    {
      double low = tan (G_PI * passbands[i][0] / RATE), high = tan (G_PI * passbands[i][1] / RATE);
      double scale = 1 / (1 + high - low + low * high);

      self->gain[i] = (float) ((high - low) * scale);
      self->a1[i] = (float) (2 * (low * high - 1) * scale);
      self->a2[i] = (float) ((1 - high + low + low * high) * scale);
    }

  /* The energy of noise wavers the more, the narrower the band and the shorter the time. */
  for (int i = 0; i < N_BANDS; i++)
    {
      double freedom = (passbands[i][1] - passbands[i][0]) * SMOOTHING * GGO_VOICE_FRAME / RATE;

      self->threshold.of[i] = (float) (1.6 * exp (5.5 / sqrt (freedom)));
    }

  self->frames = g_array_new (FALSE, TRUE, sizeof (Frame));
  self->blocks = g_array_new (FALSE, TRUE, sizeof (Block));
  return self;
}

GgoVoiceDetector *
ggo_voice_detector_copy (GgoVoiceDetector *self)
{
  GgoVoiceDetector *copy = g_memdup2 (self, sizeof *self);

  copy->frames = g_array_copy (self->frames);
  copy->blocks = g_array_copy (self->blocks);
  return copy;
}

void
ggo_voice_detector_free (GgoVoiceDetector *self)
{
  g_array_unref (self->frames);
  g_array_unref (self->blocks);
  g_free (self);
}

/* Measures the pending samples, and appends their low part to the history. */
static void
filter_frame (GgoVoiceDetector *self, Energies *energies)
{
  const int n_low = GGO_VOICE_FRAME / DECIMATION;
  float sums[N_FILTERS] = { 0 };

  memmove (self->low, self->low + n_low, (PITCH_HISTORY - n_low) * sizeof (float));
  for (int t = 0; t < GGO_VOICE_FRAME; t++)
    {
      /* The tiny tone keeps the filters from fading into denormal numbers, which are slow. */
      float sample = self->pending[t] - self->offset + (t & 2 ? 1e-12f : -1e-12f);
      float x[N_FILTERS];

      for (int i = 0; i < N_FILTERS; i++)
        x[i] = sample;
      for (int stage = 0; stage < N_STAGES; stage++)
        for (int i = 0; i < N_FILTERS; i++)
          {
            float in = self->gain[i] * x[i], out = in + self->state[stage][0][i];

            self->state[stage][0][i] = self->state[stage][1][i] - self->a1[i] * out;
            self->state[stage][1][i] = -in - self->a2[i] * out;
            x[i] = out;
          }
      for (int i = 0; i < N_FILTERS; i++)
        sums[i] += x[i] * x[i];
      self->low[PITCH_HISTORY - n_low + t / DECIMATION] = x[PITCH_FILTER];
    }

  for (int i = 0; i < N_BANDS; i++)
    energies->of[i] = sums[i] / GGO_VOICE_FRAME + SILENCE;
}

static double
correlate (const float *a, const float *b)
{
  float sums[8] = { 0 };
  double total = 0;

  for (int t = 0; t < PITCH_WINDOW; t += 8)
    for (int i = 0; i < 8; i++)
      sums[i] += a[t + i] * b[t + i];
  for (int i = 0; i < 8; i++)
    total += sums[i];
  return total;
}

/* The shortest lag at which the signal is nearly as like itself as at any, or 0. */
static float
find_lag (const float *history)
{
  const float *now = history + PITCH_HISTORY - PITCH_WINDOW;
  double energy = correlate (now, now), earlier = energy;
  float likeness[MAX_LAG + 2], best = MIN_PERIODICITY, found = 0;

  for (int lag = 1; lag <= MAX_LAG + 1; lag++)
    {
      earlier += now[-lag] * now[-lag] - now[PITCH_WINDOW - lag] * now[PITCH_WINDOW - lag];
      if (lag >= MIN_LAG - 1)
        likeness[lag] = (float) (2 * correlate (now, now - lag) / (energy + earlier + SILENCE));
    }

  for (int lag = MIN_LAG; lag <= MAX_LAG; lag++)
    {
      float rise = likeness[lag] - likeness[lag - 1], fall = likeness[lag] - likeness[lag + 1];

      if (likeness[lag] > best && rise > 0 && fall > 0)
        {
          best = likeness[lag] * 1.1f;
          found = (float) lag + (rise - fall) / (rise + fall) / 2;
        }
    }
  return found;
}

static void
add_to_block (GgoVoiceDetector *self, int index)
{
  const Frame *frame = &g_array_index (self->frames, Frame, index);
  Block *block;

  if (index % BLOCK == 0)
    g_array_set_size (self->blocks, self->blocks->len + 1);
  block = &g_array_index (self->blocks, Block, index / BLOCK);
  block->most = MAX (block->most, frame->verdict.energy);

  /* The first frames of a recording are means of too few to count among the least. */
  for (int i = 0; i < N_BANDS; i++)
    if (index % BLOCK == 0 || self->n_dropped + index < SMOOTHING ||
        frame->smooth.of[i] < block->least.of[i])
      block->least.of[i] = frame->smooth.of[i];
}

static void
add_frame (GgoVoiceDetector *self)
{
  int index = (int) self->frames->len, n_summed = MIN (index + 1, SMOOTHING);
  Frame *frame;

  if (index == 0)
    self->offset = self->pending[0];
  g_array_set_size (self->frames, index + 1);
  frame = &g_array_index (self->frames, Frame, index);

  filter_frame (self, &frame->own);
  for (int i = 0; i < N_BANDS; i++)
    {
      for (int back = 0; back < n_summed; back++)
        frame->smooth.of[i] += frame[-back].own.of[i] / (float) n_summed;
      frame->verdict.energy += frame->own.of[i];
    }

  frame->lag = find_lag (self->low);
  if (index > 0 && frame->lag > 0)
    {
      float change = fabsf (frame[-1].lag / frame->lag - 1);

      frame->verdict.glides = change > MIN_GLIDE && change < MAX_GLIDE;
    }
  add_to_block (self, index);
}

/* The highest energy that each band keeps up through some long stretch at or beside the block. So
 * noise is background from the moment that it is switched on. */
static Energies
find_background (const Block *blocks, int n_blocks, int index)
{
  int length = MIN (BACKGROUND, n_blocks);
  Energies background = { 0 };

  for (int start = MAX (index - length, 0); start <= MIN (index + 1, n_blocks - length); start++)
    {
      Energies least = blocks[start].least;

      for (int b = start + 1; b < start + length; b++)
        for (int i = 0; i < N_BANDS; i++)
          least.of[i] = MIN (least.of[i], blocks[b].least.of[i]);
      for (int i = 0; i < N_BANDS; i++)
        background.of[i] = MAX (background.of[i], least.of[i]);
    }
  return background;
}

static void
judge_block (GgoVoiceDetector *self, int index)
{
  const Block *blocks = (const Block *) self->blocks->data;
  int n_blocks = (int) self->blocks->len;
  Energies background = find_background (blocks, n_blocks, index);
  float loudest = 0;

  for (int b = MAX (index - MASKING, 0); b <= MIN (index + MASKING, n_blocks - 1); b++)
    loudest = MAX (loudest, blocks[b].most);

  for (int f = index * BLOCK; f < MIN ((index + 1) * BLOCK, (int) self->frames->len); f++)
    {
      Frame *frame = &g_array_index (self->frames, Frame, f);

      frame->stands_out = FALSE;
      if (frame->verdict.energy < MASKED * loudest && frame->lag == 0)
        continue;

      /* The frame's own energy counts too, since smoothing draws a click out. */
      for (int i = 0; i < N_BANDS; i++)
        frame->stands_out |= MIN (frame->smooth.of[i], 2 * frame->own.of[i]) >
                             self->threshold.of[i] * background.of[i];
    }
}

static void
judge (GgoVoiceDetector *self, int first_block)
{
  Frame *frames = (Frame *) self->frames->data;
  int first = first_block * BLOCK, n_frames = (int) self->frames->len;

  for (int b = first_block; b < (int) self->blocks->len; b++)
    judge_block (self, b);

  for (int start = MAX (first - MIN_SOUND, 0), end; start < n_frames; start = end)
    {
      for (end = start; end < n_frames && frames[end].stands_out == frames[start].stands_out;)
        end++;
      for (int f = MAX (start, first); f < end; f++)
        frames[f].verdict.is_sound = frames[f].stands_out && end - start >= MIN_SOUND;
    }
}

void
ggo_voice_detector_push (GgoVoiceDetector *self, const float *samples, gsize n_samples)
{
  guint n_before = self->frames->len;

  while (n_samples > 0)
    {
      gsize n = MIN (n_samples, GGO_VOICE_FRAME - self->n_pending);

      memcpy (self->pending + self->n_pending, samples, n * sizeof (float));
      samples += n;
      n_samples -= n;
      self->n_pending = (self->n_pending + n) % GGO_VOICE_FRAME;
      if (self->n_pending == 0)
        add_frame (self);
    }
  if (self->frames->len > n_before)
    judge (self, MAX ((int) n_before / BLOCK - REACH, 0));
}

gint64
ggo_voice_detector_count_frames (GgoVoiceDetector *self)
{
  return self->n_dropped + self->frames->len;
}

const GgoVoiceFrame *
ggo_voice_detector_get_frame (GgoVoiceDetector *self, gint64 index)
{
  return &g_array_index (self->frames, Frame, index - self->n_dropped).verdict;
}

void
ggo_voice_detector_drop (GgoVoiceDetector *self, gint64 index)
{
  gint64 n_blocks =
      MIN ((index - self->n_dropped) / BLOCK, (int) self->blocks->len - 2 * REACH - 1);

  if (n_blocks <= 0)
    return;
  g_array_remove_range (self->blocks, 0, n_blocks);
  g_array_remove_range (self->frames, 0, n_blocks * BLOCK);
  self->n_dropped += n_blocks * BLOCK;
}
