#include "ggml-gobject/models/generation/ggo-text-stream-private.h"

#define REPLACEMENT 0xfffd

typedef enum
{
  MATCH_NONE,
  MATCH_SO_FAR,
  MATCH_WHOLE,
} Match;

void
ggo_text_stream_init (GgoTextStream *self)
{
  *self = (GgoTextStream){ .text = g_string_new (NULL),
                           .controls = g_array_new (FALSE, FALSE, sizeof (GgoControlToken)),
                           .hidden = g_ptr_array_new_with_free_func (g_free),
                           .incomplete = g_string_new (NULL) };
}

void
ggo_text_stream_clear (GgoTextStream *self)
{
  g_string_free (self->text, TRUE);
  g_array_unref (self->controls);
  g_ptr_array_unref (self->hidden);
  g_string_free (self->incomplete, TRUE);
}

void
ggo_text_stream_set_stops (GgoTextStream *self,
                           const char *const *stops,
                           gsize start,
                           GgoGrammar *grammar)
{
  /* JSON is whole only at its end. */
  self->stops = grammar != NULL && ggo_grammar_is_json (grammar) ? NULL : stops;
  self->stops_start = start;
  self->grammar = grammar;
}

void
ggo_text_stream_skip (GgoTextStream *self, gsize length)
{
  self->released.offset = length;
  while (self->released.control < self->controls->len &&
         g_array_index (self->controls, GgoControlToken, self->released.control).offset < length)
    self->released.control++;
}

/* How many of @bytes, which start no whole character, could be the start of one. */
static gsize
measure_stump (const guchar *bytes, gsize length)
{
  guchar lead = bytes[0];
  guchar low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  guchar high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  gsize n = 2;

  if (lead < 0xc2 || lead > 0xf4)
    return 0;
  if (length < 2 || bytes[1] < low || bytes[1] > high)
    return 1;
  while (n < length && (bytes[n] & 0xc0) == 0x80)
    n++;
  return n;
}

static void
move_characters (GgoTextStream *self, gboolean last)
{
  GString *bytes = self->incomplete;

  while (bytes->len > 0)
    {
      const char *end;
      gsize stump;

      g_utf8_validate_len (bytes->str, bytes->len, &end);
      g_string_append_len (self->text, bytes->str, end - bytes->str);
      g_string_erase (bytes, 0, end - bytes->str);

      stump = bytes->len > 0 ? measure_stump ((const guchar *) bytes->str, bytes->len) : 0;
      if (bytes->len == 0 || (stump == bytes->len && !last))
        return;
      g_string_append_unichar (self->text, REPLACEMENT);
      g_string_erase (bytes, 0, (gssize) MAX (stump, 1));
    }
}

void
ggo_text_stream_add_bytes (GgoTextStream *self, const char *bytes, gsize length)
{
  g_string_append_len (self->incomplete, bytes, (gssize) length);
  move_characters (self, FALSE);
}

void
ggo_text_stream_add_control (GgoTextStream *self,
                             gint32 id,
                             const char *spelling,
                             gsize length,
                             gboolean hidden)
{
  move_characters (self, TRUE);
  g_array_append_vals (self->controls, &(GgoControlToken){ .offset = self->text->len, .id = id },
                       1);
  g_ptr_array_add (self->hidden,
                   hidden && length > 0 ? g_strndup (spelling, length) : g_strdup (""));
  if (!hidden)
    ggo_text_stream_add_bytes (self, spelling, length);
}

/* The hidden spelling of the control token that comes next, or NULL if text does. */
static const char *
get_hidden (GgoTextStream *self, GgoTextPosition at)
{
  return at.control < self->controls->len &&
                 g_array_index (self->controls, GgoControlToken, at.control).offset == at.offset
             ? g_ptr_array_index (self->hidden, at.control)
             : NULL;
}

static Match
match_stop (GgoTextStream *self, GgoTextPosition at, const char *stop, gboolean with_hidden)
{
  while (*stop != '\0')
    {
      const char *hidden = with_hidden ? get_hidden (self, at) : NULL;

      if (hidden != NULL)
        {
          for (at.control++; *hidden != '\0' && *stop != '\0';)
            if (*hidden++ != *stop++)
              return MATCH_NONE;
        }
      else if (at.offset == self->text->len)
        return MATCH_SO_FAR;
      else if (self->text->str[at.offset++] != *stop++)
        return MATCH_NONE;
    }
  return MATCH_WHOLE;
}

/* A stop string matches what the model said, hidden tokens included, or what the user sees. It
 * does not begin inside a hidden token, or “start” would match <|im_start|>. */
static Match
match_stops (GgoTextStream *self, GgoTextPosition at)
{
  Match best = MATCH_NONE;

  for (const char *const *stop = self->stops; stop != NULL && *stop != NULL; stop++)
    for (int with_hidden = get_hidden (self, at) != NULL; **stop != '\0' && with_hidden < 2;
         with_hidden++)
      {
        Match match = match_stop (self, at, *stop, with_hidden);

        best = MAX (best, match);
      }
  return best;
}

static gboolean
may_stop (GgoTextStream *self, gsize offset)
{
  g_autofree char *before = self->grammar != NULL ? g_strndup (self->text->str, offset) : NULL;

  return offset >= self->stops_start &&
         (before == NULL || ggo_grammar_matches (self->grammar, before, NULL));
}

/* Cuts the text at the first stop string. Returns where one might yet begin, or the end. */
static GgoTextPosition
apply_stops (GgoTextStream *self)
{
  GgoTextPosition at = self->released, certain = at;
  gboolean is_certain = TRUE;

  while (at.offset < self->text->len || at.control < self->controls->len)
    {
      Match match = match_stops (self, at);

      if (match == MATCH_WHOLE && !may_stop (self, at.offset))
        match = MATCH_NONE;
      if (match == MATCH_WHOLE)
        {
          g_string_truncate (self->text, at.offset);
          g_array_set_size (self->controls, at.control);
          self->stopped = TRUE;
          return at;
        }

      if (get_hidden (self, at) != NULL)
        at.control++;
      else
        at.offset++;
      is_certain = is_certain && match == MATCH_NONE;
      if (is_certain)
        certain = at;
    }
  return certain;
}

char *
ggo_text_stream_take_chunk (GgoTextStream *self, gboolean last)
{
  gsize start = self->released.offset;

  if (self->stopped)
    return NULL;

  move_characters (self, last);
  self->released = apply_stops (self);
  if (last)
    self->released = (GgoTextPosition){ self->text->len, self->controls->len };
  return self->released.offset > start
             ? g_strndup (self->text->str + start, self->released.offset - start)
             : NULL;
}
