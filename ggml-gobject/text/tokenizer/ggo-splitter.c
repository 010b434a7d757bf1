/* Each piece is found from a window that is a little longer than it: the window's tokens say how
 * far the piece may go, and the best boundary before that ends it. A text's tokens can change where
 * it is cut, so the piece is then counted on its own. Time and memory are those of one window for
 * each piece. */
#include "ggml-gobject/text/tokenizer/ggo-splitter-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/text/tokenizer/ggo-text-span-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-boundary-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#define DEFAULT_OVERLAP_SHARE 8
#define USUAL_BYTES_PER_TOKEN 5
/* The last tokens of a window may differ from those of the whole text. */
#define WINDOW_MARGIN 2
#define MAX_SMALL_CORRECTIONS 4
/* About what the object of a piece takes, which GLib cannot try to allocate. */
#define SPAN_SIZE ((gsize) 128)

typedef struct
{
  const GgoPipeline *pipeline;
  const GgoSplitRequest *request;
  const char *text, *end;
  GgoWork *work;
  gsize room, overlap; /* in tokens of the text */

  const char *start;       /* of the piece that is being found */
  const char *fresh;       /* the start of what no piece has had */
  gboolean after_sentence; /* whether one ends before that */
  GgoTokenList window;     /* the tokens from @start on */
  gsize window_length;     /* that the next piece probably needs */
} Splitter;

/* As GgoCountFunc, but 0 once the work has failed. */
static gsize
count_tokens (Splitter *self, const char *start, const char *end)
{
  const GgoSplitRequest *request = self->request;
  g_auto (GgoTokenList) tokens = { 0 };
  gssize count;

  if (self->work->failed)
    return 0;
  if (request->count != NULL)
    {
      count = request->count (start, end - start, request->count_data, self->work->cancellable,
                              self->work->error);
      return ggo_work_check (self->work, count >= 0) ? (gsize) count : 0;
    }
  ggo_token_list_init (&tokens, GGO_OFFSETS_NONE, self->work);
  return ggo_pipeline_encode_to (self->pipeline, start, end - start, NULL, 0,
                                 GGO_ENCODE_ADD_SPECIAL, &tokens)
             ? tokens.ids->len
             : 0;
}

/* The edge of a character at most @length bytes after the piece's start. */
static const char *
advance (const Splitter *self, gsize length)
{
  const char *p = self->start + MIN (length, (gsize) (self->end - self->start));

  while (p < self->end && (*p & 0xc0) == 0x80)
    p--;
  return p;
}

static const char *
get_token_start (const Splitter *self, gsize index)
{
  return self->start + g_array_index (self->window.places, GgoTokenPlace, index).start;
}

/* The number of the window's tokens that start before @p. */
static gsize
count_before (const Splitter *self, const char *p)
{
  gsize count = 0;

  while (count < self->window.places->len && get_token_start (self, count) < p &&
         ggo_work_step (self->work, 1))
    count++;
  return count;
}

/* Encodes a window, and returns how far the piece may go. */
static const char *
find_limit (Splitter *self)
{
  gsize max_length = self->request->max_length > 0 ? self->request->max_length : G_MAXSIZE;
  const char *last = advance (self, max_length), *end;

  for (gsize length = self->window_length;; length *= 2)
    {
      end = MIN (advance (self, length), last);
      ggo_token_list_truncate (&self->window, 0);
      if (!ggo_pipeline_encode_to (self->pipeline, self->start, end - self->start, NULL, 0,
                                   GGO_ENCODE_NONE, &self->window))
        return self->start;
      if (end == last || self->window.ids->len > self->room + WINDOW_MARGIN)
        break;
    }

  if (self->window.ids->len > self->room)
    end = get_token_start (self, self->room);
  self->window_length = MIN ((gsize) (end - self->start), 16 * self->room) / 4 * 5 + 32;
  return end;
}

/* The best boundary up to @limit that leaves the piece something fresh. Without one, its end is
 * NULL. Only the end of a sentence is worth a piece of less than half the length. */
static GgoBoundary
choose_end (const Splitter *self, const char *limit)
{
  const char *middle = self->start + (limit - self->start) / 2;
  GgoBoundary last[GGO_N_BOUNDARY_KINDS] = { 0 }; /* of each kind or a better one */

  for (const char *p = self->fresh; p < limit && ggo_work_step (self->work, 8);)
    {
      GgoBoundary boundary = ggo_boundary_find (self->text, p, limit, self->end, self->work);

      if (boundary.end > limit)
        break;
      for (guint kind = 0; kind <= boundary.kind; kind++)
        last[kind] = boundary;
      p = boundary.next;
    }

  for (int kind = GGO_BOUNDARY_PARAGRAPH; kind > GGO_BOUNDARY_GRAPHEME; kind--)
    if (last[kind].end != NULL && (last[kind].end >= middle || kind == GGO_BOUNDARY_SENTENCE ||
                                   kind == GGO_BOUNDARY_FULL_STOP || kind == GGO_BOUNDARY_WORD))
      return last[kind];

  /* A grapheme can be longer than any model takes. */
  if (last[0].end == NULL && self->start == self->fresh)
    {
      const char *end = MAX (limit, g_utf8_next_char (self->start));

      return (GgoBoundary){ GGO_BOUNDARY_GRAPHEME, end,
                            ggo_skip_spaces (end, self->end, self->work) };
    }
  return last[0];
}

/* As choose_end(), for the piece at the start, which is then known to fit. */
static GgoBoundary
find_end (Splitter *self)
{
  const char *limit = find_limit (self);

  for (int n_tries = 0; !self->work->failed; n_tries++)
    {
      GgoBoundary boundary = choose_end (self, limit);
      gsize max_tokens = self->request->max_tokens, count, n_had;

      if (boundary.end == NULL ||
          (count = count_tokens (self, self->start, boundary.end)) <= max_tokens)
        return boundary;
      if (boundary.end == g_utf8_next_char (self->fresh) && self->start == self->fresh)
        ggo_work_fail (
            self->work, GGO_ERROR_CONTEXT_FULL,
            _ ("The character U+%04X alone takes %d tokens, but a piece may have only %d"),
            g_utf8_get_char (self->start), (int) count, (int) max_tokens);

      n_had = count_before (self, boundary.end);
      if (n_tries < MAX_SMALL_CORRECTIONS && n_had > count - max_tokens)
        limit = get_token_start (self, n_had - (count - max_tokens));
      else
        limit = advance (self, (boundary.end - self->start) / 2);
    }
  return (GgoBoundary){ 0 };
}

/* Where the piece after the one up to @end starts: at the first sentence that the overlap has room
 * for, or else at the first word. */
static const char *
choose_next_start (const Splitter *self, const GgoBoundary *end)
{
  gsize count = count_before (self, end->end);
  const char *word = NULL, *grapheme = NULL, *earliest;

  if (self->overlap == 0 || count < 2)
    return end->next;
  earliest = get_token_start (self, count - MIN (self->overlap, count - 1));

  for (const char *p = self->start; ggo_work_step (self->work, 8);)
    {
      GgoBoundary boundary = ggo_boundary_find (self->text, p, end->end, self->end, self->work);

      p = boundary.next;
      if (p >= end->end)
        break;
      if (p < earliest)
        continue;
      if (boundary.kind >= GGO_BOUNDARY_FULL_STOP)
        return p;
      if (word == NULL && boundary.kind >= GGO_BOUNDARY_WORD)
        word = p;
      if (grapheme == NULL)
        grapheme = p;
    }
  return word != NULL ? word : grapheme != NULL ? grapheme : end->next;
}

/* The overlap gives way where it alone would have a sentence cut in two. */
static GgoBoundary
find_piece (Splitter *self)
{
  const char *overlapping = self->start;
  GgoBoundary end = find_end (self), alone;

  if (overlapping == self->fresh ||
      (end.end != NULL && (end.kind >= GGO_BOUNDARY_FULL_STOP || !self->after_sentence)))
    return end;

  self->start = self->fresh;
  alone = find_end (self);
  if (end.end == NULL || alone.kind >= GGO_BOUNDARY_FULL_STOP)
    return alone;
  self->start = overlapping;
  find_limit (self);
  return end;
}

static gboolean
check_request (Splitter *self)
{
  const GgoSplitRequest *request = self->request;
  gsize n_added = count_tokens (self, "", "");

  if (request->max_tokens <= 0 || (gsize) request->max_tokens <= n_added)
    return ggo_work_fail (
        self->work, GGO_ERROR_INVALID_ARGUMENT,
        _ ("Pieces of %d tokens have no room for text beside the %d that are added"),
        request->max_tokens, (int) n_added);
  self->room = request->max_tokens - n_added;
  self->overlap =
      request->overlap == -1 ? self->room / DEFAULT_OVERLAP_SHARE : (gsize) request->overlap;
  self->window_length = USUAL_BYTES_PER_TOKEN * self->room + 32;
  if (self->overlap >= self->room)
    ggo_work_fail (self->work, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The overlap must be from 0 to %d tokens for pieces of %d, and is %d"),
                   (int) self->room - 1, request->max_tokens, request->overlap);
  return !self->work->failed &&
         ggo_work_check (self->work, ggo_text_unit_check (request->unit, self->work->error));
}

GPtrArray *
ggo_pipeline_split (const GgoPipeline *pipeline,
                    const char *text,
                    gsize length,
                    const GgoSplitRequest *request,
                    GgoWork *work)
{
  Splitter self = { pipeline, request, text, text + length, .work = work };
  GgoTextCursor cursor = { .text = text, .unit = request->unit };
  GPtrArray *spans;

  if (!check_request (&self) || !ggo_pipeline_check_text (text, length, work))
    return NULL;

  spans = g_ptr_array_new_with_free_func (g_object_unref);
  ggo_token_list_init (&self.window, GGO_OFFSETS_EXACT, work);
  self.start = self.fresh = ggo_skip_spaces (text, self.end, work);
  while (self.fresh < self.end && !work->failed)
    {
      GgoBoundary end = find_piece (&self);
      gpointer span = NULL;

      if (!work->failed && ggo_work_may_grow (work, spans->len * SPAN_SIZE, SPAN_SIZE))
        span = ggo_text_span_new (GGO_TYPE_TEXT_SPAN, &cursor, self.start - text, end.end - text,
                                  work->error);
      if (!ggo_work_check (work, span != NULL))
        break;
      g_ptr_array_add (spans, span);
      self.start = choose_next_start (&self, &end);
      self.fresh = end.next;
      self.after_sentence = end.kind >= GGO_BOUNDARY_FULL_STOP;
    }

  ggo_token_list_clear (&self.window);
  if (!work->failed)
    return spans;
  ggo_discard (spans, (GDestroyNotify) g_ptr_array_unref, work->cancellable);
  return NULL;
}

GPtrArray *
ggo_tokenizer_split_with (GgoTokenizer *self,
                          const char *text,
                          gsize length,
                          const GgoSplitRequest *request,
                          GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, error);
  GgoWork work = { .cancellable = cancellable, .error = error };

  return pipeline != NULL
             ? ggo_pipeline_split (pipeline, length > 0 ? text : "", length, request, &work)
             : NULL;
}
