/* Nothing is sorted. One vectorised pass finds the maximum of each block of logits; the maxima
 * tell which blocks can hold a candidate, and radix selection finds where top-k and top-p cut. */
#include "ggml-gobject/text/sampling/ggo-candidates-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define BLOCK 128
#define LANES 16
#define DIGIT_BITS 8
#define N_DIGITS (1 << DIGIT_BITS)
/* Below this, expf() gives no normal float. */
#define MIN_EXPONENT (-87.0)

static inline float
larger (float candidate, float best)
{
  return candidate > best ? candidate : best; /* never a NaN candidate */
}

static float
find_maximum (const float *values, gsize count)
{
  float lanes[LANES];
  gsize i = 0;

  for (int j = 0; j < LANES; j++)
    lanes[j] = -INFINITY;
  for (; i + LANES <= count; i += LANES)
    for (int j = 0; j < LANES; j++)
      lanes[j] = larger (values[i + j], lanes[j]);
  for (; i < count; i++)
    lanes[0] = larger (values[i], lanes[0]);

  for (int j = 0; j < 4; j++)
    lanes[j] = larger (larger (lanes[j], lanes[j + 4]), larger (lanes[j + 8], lanes[j + 12]));
  return larger (larger (lanes[0], lanes[1]), larger (lanes[2], lanes[3]));
}

/* An integer in the order of the floats, and the same for both zeros. */
static inline guint32
get_key (float logit)
{
  float canonical = logit + 0.0f;
  guint32 bits;

  memcpy (&bits, &canonical, sizeof bits);
  return bits ^ (-(bits >> 31) | 0x80000000u);
}

/* Returns the logit at which the weights, summed from the highest logit down, reach @target, or
 * the lowest if they never do. @target becomes what the higher logits leave of it. */
static float
find_cut (const GgoCandidate *items, gsize length, double *target)
{
  guint32 prefix = 0, mask = 0;
  float cut;

  for (int shift = 32 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS)
    {
      double sums[N_DIGITS] = { 0 };
      guint32 digit = N_DIGITS - 1, lowest = 0;

      for (gsize i = 0; i < length; i++)
        if ((get_key (items[i].logit) & mask) == prefix)
          sums[(get_key (items[i].logit) >> shift) % N_DIGITS] += items[i].weight;

      while (lowest < digit && sums[lowest] == 0)
        lowest++;
      for (; digit > lowest && (sums[digit] == 0 || sums[digit] < *target); digit--)
        *target -= sums[digit];
      prefix |= digit << shift;
      mask |= (guint32) (N_DIGITS - 1) << shift;
    }

  prefix = prefix >> 31 ? prefix ^ 0x80000000u : ~prefix;
  memcpy (&cut, &prefix, sizeof cut);
  return cut;
}

/* While all weights are 1. */
static float
find_kth (const GgoCandidate *items, gsize length, int k)
{
  double target = k;

  return k > 0 && (gsize) k < length ? find_cut (items, length, &target) : -INFINITY;
}

/* The logit whose probability is exp(@exponent) times the maximum's. */
static double
find_floor (float maximum, double temperature, double exponent)
{
  return isinf (maximum) ? maximum : MAX (maximum + exponent * temperature, -FLT_MAX);
}

static void
weigh (GgoCandidates *self, float maximum, double temperature, float floor)
{
  gsize n_kept = 0;
  double total = 0;

  for (gsize i = 0; i < self->length; i++)
    {
      GgoCandidate item = self->items[i];

      if (item.logit < floor)
        continue;
      /* Infinite logits share all of the probability. */
      if (item.logit < maximum)
        item.weight = expf ((float) (((double) item.logit - maximum) / temperature));
      total += item.weight;
      self->items[n_kept++] = item;
    }
  self->length = n_kept;
  self->total = total;
}

static void
keep_weights (GgoCandidates *self, double at_least)
{
  gsize n_kept = 0;
  double total = 0;

  for (gsize i = 0; i < self->length; i++)
    if (self->items[i].weight >= at_least)
      {
        total += self->items[i].weight;
        self->items[n_kept++] = self->items[i];
      }
  self->length = n_kept;
  self->total = total;
}

static void
keep_nucleus (GgoCandidates *self, double top_p)
{
  double missing = MAX (top_p * self->total, DBL_MIN);
  gsize n_kept = 0;
  float cut;

  /* Tokens this light hold less than 1 - top_p together, and they are nearly all there are. */
  keep_weights (self, MIN ((1 - top_p) * self->total / (double) self->length, 1));
  cut = find_cut (self->items, self->length, &missing);

  self->total = 0;
  for (gsize i = 0; i < self->length; i++)
    {
      GgoCandidate item = self->items[i];

      if (item.logit < cut || (item.logit == cut && missing <= 0))
        continue;
      if (item.logit == cut)
        missing -= item.weight;
      self->total += item.weight;
      self->items[n_kept++] = item;
    }
  self->length = n_kept;
}

/* Takes the first @limit logits that are at least @floor. */
static gboolean
gather (GgoCandidates *self,
        const float *logits,
        gsize n_logits,
        const GgoCandidate *blocks,
        double floor,
        gsize limit)
{
  gsize capacity = 0, length = 0;
  GgoCandidate *items;

  for (gsize start = 0; start < n_logits; start += BLOCK)
    capacity += blocks[start / BLOCK].logit >= floor ? BLOCK : 0;
  limit = MIN (limit, capacity);
  items = g_try_new (GgoCandidate, limit);
  if (!items)
    return FALSE;

  for (gsize start = 0; start < n_logits; start += BLOCK)
    if (blocks[start / BLOCK].logit >= floor)
      for (gsize i = start; i < MIN (start + BLOCK, n_logits) && length < limit; i++)
        if (logits[i] >= floor)
          items[length++] = (GgoCandidate){ (gint32) i, logits[i], 1 };
  *self = (GgoCandidates){ items, length, (double) length };
  return TRUE;
}

gboolean
ggo_candidates_find (GgoCandidates *candidates,
                     const float *logits,
                     gsize n_logits,
                     const GgoSamplingFilters *filters,
                     GError **error)
{
  gboolean greedy = filters->greedy || filters->temperature == 0;
  gsize n_blocks = (n_logits + BLOCK - 1) / BLOCK;
  g_autofree GgoCandidate *blocks = g_new (GgoCandidate, n_blocks);
  float maximum = -INFINITY;
  double floor;

  for (gsize i = 0; i < n_blocks; i++)
    {
      blocks[i].logit = find_maximum (logits + i * BLOCK, MIN (BLOCK, n_logits - i * BLOCK));
      blocks[i].weight = 1;
      maximum = larger (blocks[i].logit, maximum);
    }
  if (maximum == -INFINITY)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("sample: every logit is NaN or minus infinity"));
      return FALSE;
    }

  floor = maximum;
  if (!greedy)
    {
      /* Top-p needs the weight of what min-p drops after it. */
      double exponent =
          filters->top_p < 1 || filters->min_p == 0 ? MIN_EXPONENT : log (filters->min_p);
      /* At least k logits are as high as the kth highest maximum. */
      float kth = find_kth (blocks, n_blocks, filters->top_k);

      floor = MAX (find_floor (maximum, filters->temperature, MAX (exponent, MIN_EXPONENT)), kth);
    }
  if (!gather (candidates, logits, n_logits, blocks, floor, greedy ? 1 : n_logits))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY, _ ("sample: out of memory"));
      return FALSE;
    }

  weigh (candidates, maximum, filters->temperature,
         find_kth (candidates->items, candidates->length, filters->top_k));
  if (filters->top_p < 1)
    {
      keep_nucleus (candidates, filters->top_p);
      keep_weights (candidates, filters->min_p);
    }
  return TRUE;
}
