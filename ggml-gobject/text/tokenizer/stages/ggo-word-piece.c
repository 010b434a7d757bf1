#include "ggml-gobject/text/tokenizer/stages/ggo-word-piece-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

gboolean
ggo_word_piece_init (GgoWordPiece *self, const GgoJson *json, gint32 unknown_id, GgoWork *work)
{
  self->prefix = g_strndup (ggo_json_get_string (json, "continuing_subword_prefix", "##"),
                            GGO_MAX_TOKEN_LENGTH);
  self->max_chars = ggo_json_get_int (json, "max_input_chars_per_word", 100);
  self->unknown_id = unknown_id;
  if (unknown_id < 0)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED,
                          _ ("The WordPiece vocabulary lacks its unknown token, “unk_token”"));
  return TRUE;
}

/* Moves @position past the longest token there, and returns it, or -1. */
static gint32
take_longest (const GgoVocabulary *vocabulary,
              const char *prefix,
              const char **position,
              const char *end,
              GgoWork *work)
{
  const char *start = *position;

  for (const char *p = start + MIN ((gsize) (end - start), vocabulary->longest);
       p > start && ggo_work_step (work, 4); p--)
    {
      gint32 id =
          ggo_vocabulary_find_joined (vocabulary, prefix, strlen (prefix), start, p - start);

      if (ggo_vocabulary_may_yield (vocabulary, id))
        {
          *position = p;
          return id;
        }
    }
  return -1;
}

static gboolean
has_more_chars (const char *word, const char *end, gint64 limit, GgoWork *work)
{
  for (; word < end && limit > 0 && ggo_work_step (work, 1); limit--)
    word = g_utf8_next_char (word);
  return word < end;
}

gboolean
ggo_word_piece_encode (const GgoWordPiece *self,
                       const GgoVocabulary *vocabulary,
                       const char *word,
                       gsize length,
                       GgoTokenList *tokens)
{
  const char *p = word, *end = word + length;
  GgoWork *work = tokens->work;
  gboolean known = !has_more_chars (word, end, self->max_chars, work);
  guint n_before = tokens->ids->len;

  while (known && p < end)
    {
      gsize start = p - word;
      gint32 id = take_longest (vocabulary, p == word ? "" : self->prefix, &p, end, work);

      ggo_token_list_append (tokens, id, start, p - word);
      known = id >= 0;
    }
  if (!known)
    {
      ggo_token_list_truncate (tokens, n_before);
      ggo_token_list_append (tokens, self->unknown_id, 0, length);
    }
  return !work->failed;
}
