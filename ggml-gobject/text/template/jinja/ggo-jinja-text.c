#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* memmem(), which takes linear time on any input */
#endif

#include "ggml-gobject/text/template/jinja/ggo-jinja-text-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define MAX_EXCERPT 400

static gboolean
is_continuation (char byte)
{
  return (byte & 0xc0) == 0x80;
}

JinjaText
jinja_text (const char *string)
{
  return (JinjaText){ .data = string, .length = strlen (string) };
}

JinjaText
jinja_text_cut (JinjaText text, gsize start, gsize end)
{
  text.data += start;
  text.length = end - start;
  if (text.marks)
    text.marks += start;
  return text;
}

JinjaText
jinja_text_char (JinjaText text, gsize offset)
{
  return jinja_text_cut (text, offset, g_utf8_next_char (text.data + offset) - text.data);
}

gboolean
jinja_text_is (JinjaText text, const char *string)
{
  return strlen (string) == text.length && memcmp (text.data, string, text.length) == 0;
}

int
jinja_text_excerpt_length (JinjaText text)
{
  gsize length = MIN (text.length, MAX_EXCERPT);

  while (length < text.length && is_continuation (text.data[length]))
    length--;
  return (int) length;
}

static void
put (JinjaText *text, JinjaText more)
{
  guint8 *marks = (guint8 *) text->marks + text->length;

  memcpy (text->room->tip, more.data, more.length);
  if (more.marks)
    memcpy (marks, more.marks, more.length);
  else
    memset (marks, 0, more.length);
  text->room->tip += more.length;
  text->length += more.length;
}

static gboolean
make_room (JinjaRun *run, JinjaText *text, gsize extra)
{
  JinjaText old = *text;
  JinjaRoom *room = text->room;
  gsize capacity;

  if (extra > JINJA_MAX_STRING || old.length + extra > JINJA_MAX_STRING)
    {
      jinja_fail (run, GGO_ERROR_LIMIT, _ ("a string of more than %zu MiB"),
                  JINJA_MAX_STRING >> 20);
      return FALSE;
    }
  if (room && room->tip == old.data + old.length && extra <= (gsize) (room->end - room->tip))
    return TRUE;

  capacity = MIN (2 * old.length + extra + 16, JINJA_MAX_STRING);
  jinja_spend (run, old.length / JINJA_BYTES_PER_STEP);
  room = jinja_alloc (run, sizeof *room + 2 * capacity);
  if (!room)
    return FALSE;
  room->tip = (char *) (room + 1);
  room->end = room->tip + capacity;
  *text = (JinjaText){ .data = room->tip, .marks = (guint8 *) room->end, .room = room };
  put (text, old);
  return TRUE;
}

void
jinja_text_append (JinjaRun *run, JinjaText *text, JinjaText more)
{
  if (jinja_spend (run, 1 + more.length / JINJA_BYTES_PER_STEP) && more.length > 0 &&
      make_room (run, text, more.length))
    put (text, more);
}

void
jinja_text_write (JinjaRun *run, JinjaText *text, const char *data, gsize length, gboolean mark)
{
  gsize start = text->length;

  jinja_text_append (run, text, (JinjaText){ .data = data, .length = length });
  if (mark && text->length > start)
    memset ((guint8 *) text->marks + start, JINJA_MARK_CALLER, length);
}

void
jinja_text_write_token (JinjaRun *run, JinjaText *text, JinjaText token)
{
  gsize start = text->length;

  jinja_text_append (run, text, token);
  for (gsize i = start; i < text->length; i++)
    ((guint8 *) text->marks)[i] = i == start ? JINJA_MARK_TOKEN_START : JINJA_MARK_TOKEN_REST;
}

gsize
jinja_text_count_chars (JinjaRun *run, JinjaText text)
{
  gsize count = 0;

  jinja_spend (run, text.length / JINJA_BYTES_PER_STEP);
  for (gsize i = 0; i < text.length; i++)
    count += !is_continuation (text.data[i]);
  return count;
}

gssize
jinja_text_find (JinjaRun *run, JinjaText text, gsize start, JinjaText needle)
{
  const char *found = memmem (text.data + start, text.length - start, needle.data, needle.length);
  gsize searched = found ? found - text.data + needle.length : text.length;

  if (!jinja_spend (run, 1 + (searched - start) / JINJA_BYTES_PER_STEP) || !found)
    return -1;
  return found - text.data;
}

gboolean
jinja_is_space (const char *p)
{
  gunichar c = g_utf8_get_char (p);

  return g_unichar_isspace (c) || c == '\v' || (c >= 0x1c && c <= 0x1f) || c == 0x85;
}

static gboolean
should_strip (JinjaRun *run, JinjaText character, const JinjaText *chars)
{
  if (chars)
    return jinja_text_find (run, *chars, 0, character) >= 0;
  return jinja_spend (run, 1) && jinja_is_space (character.data);
}

JinjaText
jinja_text_strip (JinjaRun *run, JinjaText text, const JinjaText *chars, JinjaSides sides)
{
  while ((sides & JINJA_LEFT) && text.length > 0)
    {
      JinjaText first = jinja_text_char (text, 0);

      if (!should_strip (run, first, chars))
        break;
      text = jinja_text_cut (text, first.length, text.length);
    }
  while ((sides & JINJA_RIGHT) && text.length > 0)
    {
      gsize last = g_utf8_prev_char (text.data + text.length) - text.data;

      if (!should_strip (run, jinja_text_char (text, last), chars))
        break;
      text.length = last;
    }
  return text;
}

JinjaText
jinja_text_recase (JinjaRun *run, JinjaText text, JinjaCase to)
{
  JinjaText result = JINJA_EMPTY_TEXT;
  gboolean upper = to != JINJA_LOWER;

  for (gsize i = 0; i < text.length && !run->error;)
    {
      JinjaText old = jinja_text_char (text, i);
      gboolean mark = old.marks && old.marks[0];

      if (old.length == 1)
        {
          char new = upper ? g_ascii_toupper (*old.data) : g_ascii_tolower (*old.data);

          jinja_text_write (run, &result, &new, 1, mark);
        }
      else if (jinja_spend (run, 8))
        {
          g_autofree char *new =
              (upper ? g_utf8_strup : g_utf8_strdown) (old.data, (gssize) old.length);

          jinja_text_write (run, &result, new, strlen (new), mark);
        }
      if (to == JINJA_TITLE_WORDS)
        upper = jinja_is_space (old.data) || strchr ("-({[<", *old.data) != NULL;
      else if (to != JINJA_UPPER)
        upper = to == JINJA_TITLE && !g_unichar_isalpha (g_utf8_get_char (old.data));
      i += old.length;
    }
  return result;
}
