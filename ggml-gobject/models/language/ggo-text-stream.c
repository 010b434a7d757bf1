#include "ggml-gobject/models/language/ggo-text-stream-private.h"

#define REPLACEMENT 0xfffd

void
ggo_text_stream_init (GgoTextStream *self, const char *const *stops)
{
  *self = (GgoTextStream){ .text = g_string_new (NULL),
                           .incomplete = g_string_new (NULL),
                           .stops = stops };
}

void
ggo_text_stream_clear (GgoTextStream *self)
{
  g_string_free (self->text, TRUE);
  g_string_free (self->incomplete, TRUE);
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

/* Cuts the text at the first stop string. Returns where one might yet begin, or the end. */
static gsize
apply_stops (GgoTextStream *self)
{
  gsize certain = self->text->len;

  for (gsize at = self->n_released; self->stops != NULL && at < self->text->len; at++)
    for (const char *const *stop = self->stops; *stop != NULL; stop++)
      {
        gsize n_left = self->text->len - at;

        if (**stop != self->text->str[at])
          continue;
        if (g_str_has_prefix (self->text->str + at, *stop))
          {
            g_string_truncate (self->text, at);
            self->stopped = TRUE;
            return at;
          }
        if (strncmp (self->text->str + at, *stop, n_left) == 0)
          certain = MIN (certain, at);
      }
  return certain;
}

char *
ggo_text_stream_push (GgoTextStream *self, const char *bytes, gsize length, gboolean last)
{
  gsize start = self->n_released;
  gsize certain;

  if (self->stopped)
    return NULL;

  g_string_append_len (self->incomplete, bytes, (gssize) length);
  move_characters (self, last);
  certain = apply_stops (self);
  self->n_released = last ? self->text->len : certain;
  return self->n_released > start ? g_strndup (self->text->str + start, self->n_released - start)
                                  : NULL;
}
