#include "ggml-gobject/text/tools/ggo-marked-text-private.h"

#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

#include <string.h>

#define MAX_TAG_LENGTH 64
#define NO_CHARACTER '\xc0'

char *
ggo_marked_new (GgoTokenizer *tokenizer, const char *text, GError **error)
{
  g_autoptr (GArray) ids =
      ggo_tokenizer_encode_full (tokenizer, text, GGO_ENCODE_PARSE_SPECIAL, NULL, error);
  GString *marked;

  if (ids == NULL)
    return NULL;

  marked = g_string_new (NULL);
  for (guint i = 0; i < ids->len; i++)
    {
      gint32 id = g_array_index (ids, gint32, i);
      g_autofree char *spelling = ggo_tokenizer_is_control (tokenizer, id)
                                      ? ggo_tokenizer_id_to_token (tokenizer, id, NULL)
                                      : NULL;
      const char *found = spelling != NULL ? strstr (text, spelling) : NULL;

      if (found == NULL)
        continue;
      g_string_append_len (marked, text, found - text);
      ggo_marked_append_token (marked, tokenizer, id);
      text = found + strlen (spelling);
    }
  return g_string_free (g_string_append (marked, text), FALSE);
}

void
ggo_marked_append_bytes (GString *marked, const char *bytes, gsize length)
{
  for (gsize i = 0; i < length; i++)
    g_string_append_c (marked, bytes[i] == '\0' || (guchar) bytes[i] >= (guchar) GGO_MARK_ID
                                   ? NO_CHARACTER
                                   : bytes[i]);
}

void
ggo_marked_append_token (GString *marked, GgoTokenizer *tokenizer, gint32 id)
{
  if (ggo_tokenizer_is_control (tokenizer, id))
    {
      g_autofree char *spelling = ggo_tokenizer_id_to_token (tokenizer, id, NULL);

      g_string_append_c (marked, GGO_MARK_START);
      ggo_marked_append_bytes (marked, spelling, spelling != NULL ? strlen (spelling) : 0);
      g_string_append_c (marked, GGO_MARK_END);
    }
  else
    {
      /* A model may have more logits than its tokenizer has tokens. */
      g_autoptr (GBytes) bytes = ggo_tokenizer_get_token_bytes (tokenizer, id, NULL);

      if (bytes != NULL)
        ggo_marked_append_bytes (marked, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
    }
}

gsize
ggo_marked_measure_unit (const char *marked)
{
  const char *end = *marked == GGO_MARK_START ? strchr (marked, GGO_MARK_END) : NULL;

  return end != NULL ? (gsize) (end + 1 - marked) : 1;
}

gsize
ggo_marked_measure_text (const char *marked)
{
  return strcspn (marked, (const char[]){ GGO_MARK_START, GGO_MARK_ID, '\0' });
}

gint32
ggo_marked_get_token (GgoTokenizer *tokenizer, const char *marked)
{
  gsize length = ggo_marked_measure_unit (marked);
  g_autofree char *spelling = length > 1 ? g_strndup (marked + 1, length - 2) : NULL;

  return spelling != NULL ? ggo_tokenizer_token_to_id (tokenizer, spelling) : -1;
}

const char *
ggo_marked_find (const char *marked, const char *needle)
{
  gsize length = strlen (needle);

  for (; *marked != '\0'; marked += ggo_marked_measure_unit (marked))
    if (strncmp (marked, needle, length) == 0)
      return marked;
  return NULL;
}

gsize
ggo_marked_measure_tag (const char *marked)
{
  gsize length;

  if (*marked == GGO_MARK_START)
    return ggo_marked_measure_unit (marked);
  if (*marked != '<' && *marked != '[')
    return 0;

  length = 1 + strcspn (marked + 1, "<>[]{}\"" GGO_WHITE_SPACE "\xfd\xfe\xff");
  return length > 1 && length < MAX_TAG_LENGTH && marked[length] == (*marked == '<' ? '>' : ']')
             ? length + 1
             : 0;
}

gsize
ggo_marked_measure_last_tag (const char *marked, gsize length)
{
  for (gsize n = 3; n <= MIN (length, MAX_TAG_LENGTH); n++)
    if (ggo_marked_measure_tag (marked + length - n) == n)
      return n;
  return 0;
}

GArray *
ggo_marked_encode (GgoTokenizer *tokenizer,
                   const char *marked,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (GgoTextRange));

  while (*marked != '\0')
    {
      gsize n_text = ggo_marked_measure_text (marked);
      gsize length = n_text > 0 ? n_text : ggo_marked_measure_unit (marked);
      GgoTextRange range = { .start = text->len, .produced = n_text == 0 && length > 1 };

      g_string_append_len (text, marked + range.produced, (gssize) length - 2L * range.produced);
      range.end = text->len;
      g_array_append_val (ranges, range);
      marked += length;
    }
  return ggo_tokenizer_encode_guarded (tokenizer, text->str, text->len,
                                       (gconstpointer) ranges->data, ranges->len,
                                       GGO_ENCODE_PARSE_SPECIAL, cancellable, error);
}

GgoRule
ggo_rule_marked (GgoGrammarBuilder *builder, GgoTokenizer *tokenizer, const char *pattern)
{
  GgoRule rule = GGO_RULE_EMPTY;

  while (*pattern != '\0')
    {
      g_autofree char *text = g_strndup (pattern, ggo_marked_measure_text (pattern));
      GgoRule next;

      if (*text != '\0')
        next = ggo_rule_literal (builder, text);
      else if (*pattern == GGO_MARK_ID)
        next = ggo_rule_regex (builder, "[A-Za-z0-9]{" G_STRINGIFY (GGO_CALL_ID_LENGTH) "}");
      else
        next = ggo_rule_token (builder, ggo_marked_get_token (tokenizer, pattern));
      rule = GGO_SEQUENCE (builder, rule, next);
      pattern += *text != '\0' ? strlen (text) : ggo_marked_measure_unit (pattern);
    }
  return rule;
}

GgoRule
ggo_rule_any_marked (GgoGrammarBuilder *builder, GgoTokenizer *tokenizer, char *const *patterns)
{
  GgoRule rule = GGO_RULE_NEVER;

  for (; *patterns != NULL; patterns++)
    rule = GGO_CHOICE (builder, rule, ggo_rule_marked (builder, tokenizer, *patterns));
  return rule;
}
