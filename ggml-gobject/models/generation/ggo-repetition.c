/* Cutting an honest reply loses text, while a loop only wastes time. So nothing but an exact
 * repetition counts, it must go on for long, and for longer if the prompt gives a reason for it. */
#include "ggml-gobject/models/generation/ggo-repetition-private.h"

/* Spans, in tokens. */
#define MIN_SPAN 512
#define REFRAIN_SPAN 1024
#define MAX_COUNTED_SPAN 2048

/* A larger number in a request is more likely a year than a count. */
#define MAX_COUNT 1000

/* A short passage must come at least 8 times, and a long one 4 times. */
static guint
get_min_span (guint period)
{
  return MAX (CLAMP (8 * period, MIN_SPAN, 2 * MIN_SPAN), 4 * period);
}

/* As in “a table of 60 rows”. */
static guint
find_largest_count (const char *text)
{
  guint64 largest = 0;

  while ((text = strpbrk (text, "0123456789")) != NULL)
    {
      char *end;
      guint64 number = g_ascii_strtoull (text, &end, 10);

      if (number <= MAX_COUNT)
        largest = MAX (largest, number);
      text = end;
    }
  return (guint) largest;
}

/* The longest stretch of the prompt that has @period, which the reply may be quoting. */
static guint
measure_quotation (const gint32 *prompt, guint n_prompt, guint period)
{
  guint longest = 0, run = 0;

  for (guint i = period; i < n_prompt; i++)
    {
      run = prompt[i] == prompt[i - period] ? run + 1 : 0;
      longest = MAX (longest, run);
    }
  return longest + period;
}

/* Whether the end of the prompt spells out half of @passage or more. */
static gboolean
is_refrain (const gint32 *prompt, guint n_prompt, const gint32 *passage, guint period)
{
  for (guint shift = 0; shift < period; shift++)
    for (guint i = n_prompt - MIN (n_prompt, GGO_MAX_PERIOD), run = 0; i < n_prompt; i++)
      {
        run = prompt[i] == passage[(i + shift) % period] ? run + 1 : 0;
        if (2 * run >= period)
          return TRUE;
      }
  return FALSE;
}

static guint
find_allowance (const GgoRepetition *self, const GArray *tokens, guint n_prompt, guint period)
{
  const gint32 *ids = (gconstpointer) tokens->data;
  guint span = measure_quotation (ids, n_prompt, period);

  if (self->request != NULL)
    {
      guint count = find_largest_count (self->request);

      span = MAX (span, MIN (count * period, MAX_COUNTED_SPAN));
      if (is_refrain (ids, n_prompt, ids + tokens->len - period, period))
        span = MAX (span, REFRAIN_SPAN);
    }
  return span + period;
}

gboolean
ggo_repetition_is_endless (GgoRepetition *self, const GArray *tokens, guint n_prompt)
{
  const gint32 *last = &g_array_index (tokens, gint32, tokens->len - 1);
  guint shortest = 0;

  for (guint period = MIN (tokens->len - n_prompt - 1, GGO_MAX_PERIOD); period > 0; period--)
    {
      self->matches[period] = *last == *(last - period) ? self->matches[period] + 1 : 0;
      if (self->matches[period] + period >= get_min_span (period))
        shortest = period;
    }

  if (shortest != 0 && shortest != self->period)
    self->allowance = find_allowance (self, tokens, n_prompt, shortest);
  self->period = shortest;
  return shortest != 0 && self->matches[shortest] + shortest > self->allowance;
}
