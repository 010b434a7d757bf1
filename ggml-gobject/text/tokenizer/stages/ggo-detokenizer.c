#include "ggml-gobject/text/tokenizer/stages/ggo-detokenizer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-byte-level-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pre-tokenizer-private.h"

#include <string.h>

/* A GString aborts if it cannot grow, so this leaves room in a small process. */
#define MAX_OUTPUT ((gsize) 96 << 20)

static gboolean
copy_option (char *option, gsize size, const char *value, GgoWork *work)
{
  return g_strlcpy (option, value, size) < size ||
         ggo_work_refuse (work, _ ("decoder option"), value);
}

/* Decoders compose freely in a file. Those that real files use amount to a few options. */
gboolean
ggo_detokenizer_add (GgoDetokenizer *self, const GgoJson *json, GgoWork *work)
{
  const char *type = ggo_json_get_string (json, "type", NULL);
  const char *pattern = ggo_json_get_string (ggo_json_get (json, "pattern"), "String", NULL);
  gboolean is_space = g_str_equal (ggo_json_get_string (json, "content", ""), " ");

  if (ggo_json_type (json) == GGO_JSON_NULL)
    return TRUE;
  if (type == NULL)
    return ggo_work_refuse (work, "decoder", NULL);

  self->adjoins = TRUE;
  if (g_str_equal (type, "Sequence"))
    {
      const GgoJson *list = ggo_json_get (json, "decoders");

      for (gsize i = 0; i < ggo_json_length (list) && ggo_work_step (work, 1); i++)
        ggo_detokenizer_add (self, ggo_json_at (list, i), work);
    }
  else if (g_str_equal (type, "ByteLevel"))
    self->byte_level = TRUE;
  else if (g_str_equal (type, "ByteFallback"))
    self->byte_fallback = TRUE;
  else if (g_str_equal (type, "Replace") && is_space && pattern != NULL && self->mark[0] == '\0')
    copy_option (self->mark, sizeof self->mark, pattern, work);
  else if (g_str_equal (type, "Strip") && is_space && ggo_json_get_int (json, "start", 0) == 1 &&
           ggo_json_get_int (json, "stop", 0) == 0)
    self->strip_first_space = TRUE;
  else if (g_str_equal (type, "Metaspace"))
    {
      copy_option (self->mark, sizeof self->mark,
                   ggo_json_get_string (json, "replacement", GGO_SPACE_MARK), work);
      self->drop_first_marks = !g_str_equal (ggo_metaspace_get_scheme (json), "never");
    }
  else if (g_str_equal (type, "WordPiece"))
    {
      copy_option (self->prefix, sizeof self->prefix, ggo_json_get_string (json, "prefix", "##"),
                   work);
      self->cleanup = ggo_json_get_boolean (json, "cleanup", TRUE);
      self->adjoins = FALSE;
    }
  else if (g_str_equal (type, "Replace") || g_str_equal (type, "Strip"))
    ggo_work_fail (work, GGO_ERROR_UNSUPPORTED,
                   _ ("The tokenizer's decoder “%s” is supported only as SentencePiece uses it"),
                   type);
  else if (!g_str_equal (type, "Fuse"))
    ggo_work_refuse (work, "decoder", type);
  return !work->failed;
}

static gboolean
starts_with (const char *p, const char *end, const char *prefix)
{
  gsize length = strlen (prefix);

  return length > 0 && (gsize) (end - p) >= length && memcmp (p, prefix, length) == 0;
}

/* Appends nothing, and returns FALSE, if a character is outside the byte-level alphabet. */
static gboolean
append_letters (const char *p, const char *end, GString *out)
{
  gsize before = out->len;

  while (p < end)
    {
      int byte = ggo_letter_to_byte (ggo_utf8_read (&p));

      if (byte < 0)
        {
          g_string_truncate (out, before);
          return FALSE;
        }
      g_string_append_c (out, byte);
    }
  return TRUE;
}

/* Whether cleaning up takes away the space before the text at @p. */
static gboolean
clings (const char *p, const char *end)
{
  static const char *const starts[] = { ".", "?", "!", ",", "n't", "'m", "'s", "'ve", "'re" };

  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    if (starts_with (p, end, starts[i]))
      return TRUE;
  return FALSE;
}

/* Drops the spaces around a lone apostrophe, and before what clings. */
static void
tidy (GString *text, GgoWork *work)
{
  const char *end = text->str + text->len;
  gsize length = 0;

  for (const char *p = text->str; p < end && ggo_work_step (work, 2); p++)
    if (*p == ' ' && starts_with (p, end, " ' "))
      {
        text->str[length++] = '\'';
        p += 2;
      }
    else if (*p != ' ' || !clings (p + 1, end))
      text->str[length++] = *p;
  g_string_truncate (text, length);
}

void
ggo_detokenizer_append (const GgoDetokenizer *self,
                        const GgoVocabulary *vocabulary,
                        gint32 id,
                        gboolean first,
                        GString *out)
{
  gsize length;
  const char *p = ggo_vocabulary_spell (vocabulary, id, &length), *end = p + length;

  /* A token that was only added is spelled as plain text. */
  if (self->byte_level && ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_IN_MODEL) &&
      append_letters (p, end, out))
    return;
  if (self->byte_fallback && length == 6 && starts_with (p, end, "<0x") &&
      g_ascii_isxdigit (p[3]) && g_ascii_isxdigit (p[4]) && p[5] == '>')
    {
      g_string_append_c (out, 16 * g_ascii_xdigit_value (p[3]) + g_ascii_xdigit_value (p[4]));
      return;
    }
  if (!self->adjoins && !first && length > 0)
    {
      if (starts_with (p, end, self->prefix))
        p += strlen (self->prefix);
      else if (!self->cleanup || !clings (p, end))
        g_string_append_c (out, ' ');
    }
  while (p < end)
    if (starts_with (p, end, self->mark))
      {
        p += strlen (self->mark);
        if (!first || !self->drop_first_marks)
          g_string_append_c (out, ' ');
      }
    else
      g_string_append_c (out, *p++);
}

/* How many bytes at @p one U+FFFD stands for: the longest start of a valid sequence, or else one,
 * as Unicode recommends and Python does. g_utf8_make_valid() would replace each byte. */
static gsize
broken_length (const guchar *p, const guchar *end)
{
  guchar low = *p == 0xe0 ? 0xa0 : *p == 0xf0 ? 0x90 : 0x80;
  guchar high = *p == 0xed ? 0x9f : *p == 0xf4 ? 0x8f : 0xbf;

  if (*p < 0xe0 || *p > 0xf4 || end - p < 2 || p[1] < low || p[1] > high)
    return 1;
  return *p >= 0xf0 && end - p > 2 && (p[2] & 0xc0) == 0x80 ? 3 : 2;
}

static char *
make_valid (const char *p, const char *end, GgoWork *work)
{
  g_autoptr (GString) out = g_string_new (NULL);

  while (p < end && ggo_work_step (work, 64) && ggo_work_may_grow (work, out->len, 1024))
    {
      const char *stop;

      g_utf8_validate_len (p, MIN (end - p, 1024), &stop);
      if (stop > p)
        g_string_append_len (out, p, stop - p);
      else
        {
          g_string_append_unichar (out, 0xfffd);
          stop += broken_length ((const guchar *) p, (const guchar *) end);
        }
      p = stop;
    }
  return work->failed ? NULL : g_string_free (g_steal_pointer (&out), FALSE);
}

char *
ggo_detokenizer_run (const GgoDetokenizer *self,
                     const GgoVocabulary *vocabulary,
                     const gint32 *ids,
                     gsize n_ids,
                     gboolean skip_special,
                     GgoWork *work)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  gboolean first = TRUE;

  for (gsize i = 0; i < n_ids && ggo_work_step (work, 8); i++)
    if (!ggo_vocabulary_check_id (vocabulary, ids[i], work))
      return NULL;
    else if (bytes->len > MAX_OUTPUT)
      ggo_work_fail (work, GGO_ERROR_LIMIT,
                     _ ("The decoded text is longer than the limit of 96 MiB"));
    else if ((!skip_special || !ggo_vocabulary_has (vocabulary, ids[i], GGO_TOKEN_SPECIAL)) &&
             ggo_work_may_grow (work, bytes->len, GGO_MAX_TOKEN_LENGTH + 1))
      {
        ggo_detokenizer_append (self, vocabulary, ids[i], first, bytes);
        first = FALSE;
      }
  if (self->tidies_text)
    tidy (bytes, work);
  if (work->failed)
    return NULL;
  return make_valid (bytes->str + (self->strip_first_space && bytes->str[0] == ' '),
                     bytes->str + bytes->len, work);
}
