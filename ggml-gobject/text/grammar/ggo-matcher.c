#include "ggml-gobject/text/grammar/ggo-matcher-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/ggo-grammar-builder-private.h"
#include "ggml-gobject/text/grammar/ggo-token-index-private.h"

#include <string.h>

#define MAX_STEPS 30000000
#define MAX_STEPS_PER_BYTE 2000
/* The chart starts afresh, with only the states that were passed, once it has grown by this. */
#define CHART_GROWTH (8 << 20)
#define MAX_CHART_SIZE (64 << 20)

#define N_MASKS 32
/* A mask that took fewer steps is not worth keeping. */
#define COSTLY_MASK_STEPS 2000
#define MAX_FORCED_BYTES 256

/* Where the matcher stands after an accepted token or text. */
typedef struct
{
  gint32 token; /* or -1 */
  gboolean may_end, must_end;
  gboolean at_start;
} Place;

typedef struct
{
  guint32 state;
  guint32 *words;
} Mask;

struct _GgoMatcher
{
  GgoPipeline *pipeline; /* or NULL, as is then the index */
  const GgoTokenIndex *index;

  GgoChart *chart;
  gsize kept_size;
  GArray *places, *states; /* from the start until now */

  Mask masks[N_MASKS];
  guint next_mask;
  GgoTokenMask result;
};

#define PLACE(self) (&g_array_index ((self)->places, Place, (self)->places->len - 1))
#define STATE(self) ggo_words_at ((self)->states, (self)->states->len - 1)

static GgoWork
start_work (gsize n_bytes, GCancellable *cancellable, GError **error)
{
  return (GgoWork){
    .cancellable = cancellable,
    .error = error,
    .budget = MAX_STEPS + (guint64) n_bytes * MAX_STEPS_PER_BYTE,
    .over_budget = _ ("The grammar is too ambiguous: matching takes more steps than the limit"),
  };
}

static gboolean
arrive (GgoMatcher *self, guint32 state, gint32 token, gboolean at_start, GgoWork *work)
{
  g_autoptr (GArray) tokens = ggo_words_new ();
  GgoProspect prospect = ggo_chart_survey (self->chart, state, tokens, work);
  Place place = { token, prospect.may_end, !prospect.takes_text && tokens->len == 0, at_start };

  if (work->failed)
    return FALSE;
  g_array_append_val (self->places, place);
  ggo_words_add (self->states, state);
  return TRUE;
}

GgoMatcher *
ggo_matcher_new (GgoGrammar *grammar,
                 GgoTokenizer *tokenizer,
                 GgoMatcherFlags flags,
                 GCancellable *cancellable,
                 GError **error)
{
  GgoWork indexing = { .cancellable = cancellable, .error = error };
  GgoWork work = start_work (0, cancellable, error);
  GgoRules *rules = ggo_grammar_get_rules (grammar, error);
  g_autoptr (GgoMatcher) self = NULL;

  if (rules == NULL)
    return NULL;
  self = g_new0 (GgoMatcher, 1);
  self->chart = ggo_chart_new (rules);
  self->places = g_array_new (FALSE, FALSE, sizeof (Place));
  self->states = ggo_words_new ();

  if (tokenizer != NULL && (!(self->pipeline = ggo_tokenizer_acquire (tokenizer, error)) ||
                            !(self->index = ggo_token_index_get (self->pipeline, &indexing))))
    return NULL;
  if (!arrive (self, GGO_CHART_START, -1,
               (flags & GGO_MATCHER_STARTS_TEXT) && self->index != NULL &&
                   self->index->loses_space != NULL,
               &work))
    return NULL;
  return g_steal_pointer (&self);
}

GgoMatcher *
ggo_matcher_copy (GgoMatcher *self, GCancellable *cancellable, GError **error)
{
  GgoWork work = { .cancellable = cancellable, .error = error };
  g_autoptr (GgoMatcher) copy = g_new0 (GgoMatcher, 1);

  copy->pipeline = self->pipeline != NULL ? ggo_pipeline_ref (self->pipeline) : NULL;
  copy->index = self->index;
  copy->kept_size = self->kept_size;
  copy->places = g_array_copy (self->places);
  copy->states = g_array_copy (self->states);
  copy->chart =
      ggo_chart_extract (self->chart, ggo_words_data (copy->states), copy->states->len, &work);
  return copy->chart != NULL ? g_steal_pointer (&copy) : NULL;
}

void
ggo_matcher_free (GgoMatcher *self)
{
  for (int i = 0; i < N_MASKS; i++)
    g_free (self->masks[i].words);
  g_clear_pointer (&self->chart, ggo_chart_free);
  g_clear_pointer (&self->pipeline, ggo_pipeline_unref);
  g_array_unref (self->places);
  g_array_unref (self->states);
  g_free (self);
}

/* Bounds the chart's memory. @state, like those that were passed, may get a new number. */
static gboolean
tidy (GgoMatcher *self, guint32 *state, GgoWork *work)
{
  GgoChart *chart;

  if (G_LIKELY (ggo_chart_get_byte_size (self->chart) < 2 * self->kept_size + CHART_GROWTH))
    return !work->failed;

  ggo_words_add (self->states, *state);
  chart = ggo_chart_extract (self->chart, ggo_words_data (self->states), self->states->len, work);
  *state = ggo_words_pop (self->states);
  if (chart == NULL)
    return FALSE;

  ggo_chart_free (self->chart);
  self->chart = chart;
  for (int i = 0; i < N_MASKS; i++)
    self->masks[i].state = GGO_CHART_UNKNOWN;
  if (ggo_chart_get_byte_size (chart) > MAX_CHART_SIZE / 2)
    return ggo_work_fail (
        work, GGO_ERROR_LIMIT,
        _ ("The text is nested too deeply, or the grammar is too ambiguous: matching "
           "takes more memory than the limit of 64 MiB"));
  self->kept_size = ggo_chart_get_byte_size (chart);
  return TRUE;
}

static void
allow (const GgoMatcher *self, const GArray *tokens, guint32 *words)
{
  for (guint i = 0; i < tokens->len; i++)
    if (ggo_words_at (tokens, i) < self->index->n_tokens)
      ggo_bits_set (words, ggo_words_at (tokens, i));
}

static gboolean
fill_mask (GgoMatcher *self, guint32 state, guint32 *words, GgoWork *work)
{
  g_autoptr (GArray) tokens = ggo_words_new ();
  GgoProspect prospect = ggo_chart_survey (self->chart, state, tokens, work);

  ggo_token_index_fill_mask (self->index, self->chart, state, prospect, words, work);
  if (PLACE (self)->at_start)
    ggo_token_index_drop_spaces (self->index, self->chart, state, words, work);
  allow (self, tokens, words);
  if (prospect.may_end)
    allow (self, self->pipeline->end_ids, words);

  for (gsize i = 0; i < self->index->n_words; i++)
    if (words[i] != 0)
      return !work->failed;
  return ggo_work_fail (work, GGO_ERROR_UNSUPPORTED,
                        _ ("The model's vocabulary has no token for what the grammar needs next"));
}

const GgoTokenMask *
ggo_matcher_get_mask (GgoMatcher *self, GCancellable *cancellable, GError **error)
{
  GgoWork work = start_work (0, cancellable, error);
  gboolean at_start = PLACE (self)->at_start;
  guint32 state = STATE (self);
  Mask *mask = &self->masks[self->next_mask];
  guint64 steps_before;

  self->result.n_tokens = self->index->n_tokens;
  for (int i = 0; i < N_MASKS && !at_start; i++)
    if (self->masks[i].state == state)
      {
        self->result.words = self->masks[i].words;
        return &self->result;
      }

  if (mask->words == NULL)
    mask->words = g_new (guint32, self->index->n_words);
  mask->state = GGO_CHART_UNKNOWN;
  if (!tidy (self, &state, &work))
    return NULL;
  steps_before = work.steps;
  if (!fill_mask (self, state, mask->words, &work))
    return NULL;

  if (work.steps - steps_before >= COSTLY_MASK_STEPS && !at_start)
    {
      mask->state = state;
      self->next_mask = (self->next_mask + 1) % N_MASKS;
    }
  self->result.words = mask->words;
  return &self->result;
}

/* Returns the state after @bytes, which is dead also if @work fails. */
static guint32
read_bytes (GgoMatcher *self, const char *bytes, gsize length, GgoWork *work)
{
  guint32 state = STATE (self);

  for (gsize i = 0; i < length && state != GGO_CHART_DEAD; i++)
    state = ggo_work_step (work, 1) && tidy (self, &state, work)
                ? ggo_chart_step (self->chart, state, (guint8) bytes[i], work)
                : GGO_CHART_DEAD;
  return state;
}

gboolean
ggo_matcher_accept (GgoMatcher *self, gint32 token, GCancellable *cancellable, GError **error)
{
  GgoWork work = start_work (0, cancellable, error);
  guint32 state = ggo_chart_step_token (self->chart, STATE (self), token, &work);

  if (state == GGO_CHART_DEAD && (guint32) token < self->index->n_tokens)
    {
      gsize length,
          skipped = PLACE (self)->at_start && ggo_bits_get (self->index->loses_space, token);
      const char *bytes = ggo_token_index_spell (self->index, token, &length);

      if (length > 0)
        state = read_bytes (self, bytes + skipped, length - skipped, &work);
    }

  if (state == GGO_CHART_DEAD)
    return ggo_work_fail (&work, GGO_ERROR_INVALID_ARGUMENT,
                          _ ("The grammar does not allow token %d here"), token);
  return arrive (self, state, token, FALSE, &work);
}

gboolean
ggo_matcher_accept_text (GgoMatcher *self,
                         const char *text,
                         gsize length,
                         GCancellable *cancellable,
                         GError **error)
{
  GgoWork work = start_work (length, cancellable, error);
  guint32 state = read_bytes (self, text, length, &work);

  if (state == GGO_CHART_DEAD)
    return ggo_work_fail (&work, GGO_ERROR_INVALID_ARGUMENT,
                          _ ("The text does not fit the grammar"));
  return arrive (self, state, -1, length == 0 && PLACE (self)->at_start, &work);
}

void
ggo_matcher_roll_back (GgoMatcher *self, guint n_accepted)
{
  g_assert (n_accepted < self->places->len);

  self->places->len -= n_accepted;
  self->states->len -= n_accepted;
}

gboolean
ggo_matcher_may_end (GgoMatcher *self)
{
  return PLACE (self)->may_end;
}

gboolean
ggo_matcher_must_end (GgoMatcher *self)
{
  return PLACE (self)->must_end;
}

/* Returns the only byte that can follow @state, or -1. Sets @token likewise. */
static int
find_only (GgoMatcher *self, guint32 state, gint32 *token, GgoWork *work)
{
  g_autoptr (GArray) tokens = ggo_words_new ();
  GgoProspect prospect = ggo_chart_survey (self->chart, state, tokens, work);
  int only = -1;

  *token = -1;
  if (!prospect.may_end && !prospect.takes_text &&
      ggo_sort_rows (tokens->data, tokens->len, 1, work) == 1)
    *token = (gint32) ggo_words_at (tokens, 0);
  if (prospect.may_end || tokens->len > 0)
    return -1;

  for (int byte = 0; byte < 256; byte++)
    if (ggo_chart_step (self->chart, state, byte, work) != GGO_CHART_DEAD)
      {
        if (only >= 0)
          return -1;
        only = byte;
      }
  return only;
}

/* Adds the tokens for @text, which leads to @state, as they would be after @previous. Returns
 * whether they cover all of it. */
static gboolean
add_forced_text (GgoMatcher *self,
                 GArray *forced,
                 gint32 previous,
                 const GString *text,
                 guint32 state,
                 GgoWork *work)
{
  g_autoptr (GString) whole = g_string_new (NULL);
  g_autoptr (GArray) ids = NULL;
  gsize length = 0, start = text->len;
  const char *context = previous >= 0 ? ggo_token_index_spell (self->index, previous, &length) : "";
  guint first;

  /* Something must come first, or the tokenizer would treat the text as the start of one. */
  if (length > 0 && g_utf8_validate_len (context, length, NULL))
    g_string_append_len (whole, context, (gssize) length);
  else
    g_string_append_c (whole, '\n');
  g_string_append_len (whole, text->str, (gssize) text->len);
  if (!g_utf8_validate_len (whole->str, whole->len, NULL))
    return FALSE;
  ids = ggo_pipeline_encode (self->pipeline, whole->str, whole->len,
                             &(GgoTextRange){ .end = whole->len }, 1, GGO_ENCODE_NONE,
                             work->cancellable, work->error);
  if (!ggo_work_check (work, ids != NULL))
    return FALSE;

  /* The text must be spelled exactly, which a normalizer or a token across its start prevents. */
  for (first = ids->len; start > 0; start -= length)
    {
      const char *bytes;

      if (first == 0)
        return FALSE;
      bytes = ggo_token_index_spell (self->index, ggo_words_at (ids, --first), &length);
      if (length == 0 || length > start || memcmp (bytes, text->str + start - length, length) != 0)
        return FALSE;
    }

  for (; first < ids->len; first++, start += length)
    {
      if (ggo_token_index_can_extend (self->index, text->str + start, text->len - start,
                                      self->chart, state, work))
        return FALSE;
      ggo_token_index_spell (self->index, ggo_words_at (ids, first), &length);
      ggo_words_add (forced, ggo_words_at (ids, first));
    }
  return TRUE;
}

GArray *
ggo_matcher_find_forced (GgoMatcher *self, GCancellable *cancellable, GError **error)
{
  GgoWork work = start_work (0, cancellable, error);
  g_autoptr (GArray) forced = ggo_words_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  guint32 state = STATE (self);
  gint32 previous = PLACE (self)->token, token;

  while (!PLACE (self)->at_start && forced->len < MAX_FORCED_BYTES)
    {
      int byte;

      g_string_truncate (text, 0);
      while ((byte = find_only (self, state, &token, &work)) >= 0 && text->len < MAX_FORCED_BYTES)
        {
          g_string_append_c (text, (char) byte);
          state = ggo_chart_step (self->chart, state, byte, &work);
        }
      if (work.failed ||
          (text->len > 0 && !add_forced_text (self, forced, previous, text, state, &work)) ||
          (guint32) token >= self->index->n_tokens)
        break;

      g_array_append_val (forced, token);
      state = ggo_chart_step_token (self->chart, state, token, &work);
      previous = token;
    }
  return work.failed ? NULL : g_steal_pointer (&forced);
}
