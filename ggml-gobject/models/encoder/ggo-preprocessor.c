#include "ggml-gobject/models/encoder/ggo-preprocessor-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

static char *
join (const GgoPreprocessor *self,
      const char *prompt,
      GgoTokensText *text,
      GCancellable *cancellable,
      GError **error)
{
  g_autofree char *part = g_strndup (text->data, text->length);
  g_autofree char *whole = g_strconcat (prompt, part, NULL);
  char *result = self->config->lowercases ? ggo_text_lowercase (whole, cancellable, error)
                                          : g_steal_pointer (&whole);

  /* A prompt that is lowercased has no special tokens. */
  if (result != NULL)
    *text =
        (GgoTokensText){ result, strlen (result), self->config->lowercases ? 0 : strlen (prompt) };
  return result;
}

/* Encodes the prompt and the first text as one, since a token may span both. */
static GgoTokens *
tokenize_plainly (const GgoPreprocessor *self,
                  const GgoTokensText texts[2],
                  int max_tokens,
                  GCancellable *cancellable,
                  GError **error)
{
  GgoTokensRequest request = {
    .texts = { texts[0], texts[1] },
    .flags = GGO_ENCODE_ADD_SPECIAL | (self->parse_special ? GGO_ENCODE_PARSE_SPECIAL : 0),
    .max_tokens = (gsize) max_tokens,
    .truncates_left = self->config->truncates_left,
  };
  g_autofree char *first = join (self, self->prompt, &request.texts[0], cancellable, error);
  g_autofree char *second = NULL;

  if (first == NULL || (self->takes_pairs &&
                        (second = join (self, "", &request.texts[1], cancellable, error)) == NULL))
    return NULL;
  return ggo_tokenizer_make_tokens (self->tokenizer, &request, cancellable, error);
}

static GgoTokensText
trim (GgoTokensText text)
{
  const char *start = text.data, *end = start + text.length;

  if (!g_utf8_validate_len (start, text.length, NULL))
    return text;
  while (start < end && g_unichar_isspace (g_utf8_get_char (start)))
    start = g_utf8_next_char (start);
  while (start < end && g_unichar_isspace (g_utf8_get_char (g_utf8_prev_char (end))))
    end = g_utf8_prev_char (end);
  return (GgoTokensText){ .data = start, .length = (gsize) (end - start) };
}

/* As in transformers, a template that writes the first token itself gets none added. */
static GgoEncodeFlags
get_frame_flags (const GgoPreprocessor *self)
{
  gint32 id = ggo_tokenizer_get_bos_id (self->tokenizer);
  g_autofree char *bos = id >= 0 ? ggo_tokenizer_id_to_token (self->tokenizer, id, NULL) : NULL;
  gboolean adds = self->config->wraps_messages &&
                  (bos == NULL || !g_str_has_prefix (self->frame.parts[0], bos));

  return GGO_ENCODE_PARSE_SPECIAL | (adds ? GGO_ENCODE_ADD_SPECIAL : 0);
}

/* What is cut is the end of the texts, so the words that follow them stay. */
static GgoTokens *
tokenize_in_frame (const GgoPreprocessor *self,
                   const GgoTokensText texts[2],
                   int max_tokens,
                   GCancellable *cancellable,
                   GError **error)
{
  const GgoFrame *frame = &self->frame;
  g_autoptr (GString) whole = g_string_new (frame->parts[0]);
  GgoTextRange ranges[2] = { 0 };
  GgoTokens *tokens;
  GArray *ids;

  for (int i = 0; i < frame->n_texts; i++)
    {
      GgoTokensText text = frame->trims ? trim (texts[i]) : texts[i];

      ranges[i] = (GgoTextRange){ .start = whole->len, .end = whole->len + text.length };
      g_string_append_len (whole, text.data, (gssize) text.length);
      g_string_append (whole, frame->parts[i + 1]);
    }

  ids = ggo_tokenizer_encode_guarded (self->tokenizer, whole->str, whole->len, ranges,
                                      self->parse_special ? 0 : (gsize) frame->n_texts,
                                      get_frame_flags (self), cancellable, error);
  if (ids == NULL)
    return NULL;

  tokens = g_new0 (GgoTokens, 1);
  tokens->ids = ids;
  if (max_tokens > 0 && ids->len > (guint) max_tokens)
    {
      tokens->n_cut = ids->len - (guint) max_tokens;
      g_array_remove_range (ids, (guint) max_tokens - self->n_trailing, (guint) tokens->n_cut);
    }
  tokens->type_ids = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (gint32)), ids->len);
  return tokens;
}

static GgoTokens *
tokenize (const GgoPreprocessor *self,
          const GgoTokensText texts[2],
          int max_tokens,
          GCancellable *cancellable,
          GError **error)
{
  return self->frame.n_texts > 0 ? tokenize_in_frame (self, texts, max_tokens, cancellable, error)
                                 : tokenize_plainly (self, texts, max_tokens, cancellable, error);
}

static GgoTokens *
tokenize_own_words (const GgoPreprocessor *self,
                    const char *text,
                    GgoEncodeFlags flags,
                    GCancellable *cancellable,
                    GError **error)
{
  const GgoTokensRequest request = { .texts = { { .data = text, .length = strlen (text) } },
                                     .flags = flags };

  return ggo_tokenizer_make_tokens (self->tokenizer, &request, cancellable, error);
}

static void
refuse_length (const GgoPreprocessor *self, gsize index, gsize n_tokens, GError **error)
{
  g_autofree char *length = g_strdup_printf (
      self->takes_pairs ? n_ ("Pair %zu has %zu token", "Pair %zu has %zu tokens", n_tokens)
                        : n_ ("Text %zu has %zu token", "Text %zu has %zu tokens", n_tokens),
      index, n_tokens);

  g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
               /* Translators: The first part is like “Text 3 has 600 tokens”. */
               self->prompt[0] != '\0' || self->frame.n_texts > 0
                   ? _ ("%s with the model's prompt, but the model takes %d at most; split it, or "
                        "set “truncate”")
                   : _ ("%s, but the model takes %d at most; split it, or set “truncate”"),
               length, self->max_tokens);
}

/* Gives the tokens of an empty text. Truncation would cut all of any text if those filled the
 * context, and each would then get the same result. */
static gssize
count_own_tokens (GgoPreprocessor *self, GCancellable *cancellable, GError **error)
{
  gssize n_tokens = ggo_preprocessor_count ("", 0, self, cancellable, error);

  if (n_tokens < self->max_tokens)
    return n_tokens;

  g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
               self->frame.n_texts > 0
                   ? _ ("The model's template and prompt have %zd tokens, which leaves no room in "
                        "a context of %d")
                   : _ ("The prompt has %zd tokens, which leaves no room in a context of %d"),
               n_tokens, self->max_tokens);
  return -1;
}

static gboolean
start_frame (GgoPreprocessor *self, GCancellable *cancellable, GError **error)
{
  const GgoEncoderConfig *config = self->config;
  g_autoptr (GgoTokens) trailing = NULL;
  gssize n_tokens;

  if (self->template == NULL && !self->takes_pairs)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("The model is a reranker, which only takes pairs of texts"));
      return FALSE;
    }

  if (!(self->template != NULL
            ? ggo_frame_init_from_template (&self->frame, self->template, config->messages,
                                            self->prompt, 1 + self->takes_pairs, cancellable, error)
            : ggo_frame_init_from_format (&self->frame, config->rerank_format, self->prompt,
                                          error)))
    return FALSE;

  trailing = tokenize_own_words (self, self->frame.parts[self->frame.n_texts],
                                 get_frame_flags (self), cancellable, error);
  n_tokens = trailing != NULL ? count_own_tokens (self, cancellable, error) : -1;
  if (n_tokens < 0)
    return FALSE;

  self->n_trailing = MIN (trailing->ids->len - trailing->texts[0].first, (guint) n_tokens);
  return TRUE;
}

/* Lowercasing comes first, and would change the spelling of a special token. */
static gboolean
check_lowercasing (const GgoPreprocessor *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoTokens) parsed =
      tokenize_own_words (self, self->prompt, GGO_ENCODE_PARSE_SPECIAL, cancellable, error);
  gboolean has_special = self->parse_special || self->frame.n_texts > 0;

  if (parsed == NULL)
    return FALSE;

  for (guint i = 0; i < parsed->ids->len; i++)
    {
      gint32 id = g_array_index (parsed->ids, gint32, i);

      has_special |= ggo_tokenizer_is_special (self->tokenizer, id) &&
                     id != ggo_tokenizer_get_unknown_id (self->tokenizer);
    }

  if (has_special)
    g_set_error_literal (
        error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
        _ ("“do_lower_case” is not supported beside a prompt with special tokens, a "
           "chat template or “parse-special”"));
  return !has_special;
}

/* As sentence-transformers counts: the prompt on its own, without the token that ends it. */
static gboolean
count_skipped (GgoPreprocessor *self, GCancellable *cancellable, GError **error)
{
  const GgoTokensText texts[2] = { { .data = "" }, { .data = self->takes_pairs ? "" : NULL } };
  g_autoptr (GgoTokens) tokens = tokenize (self, texts, self->max_tokens, cancellable, error);
  guint length = tokens != NULL ? tokens->ids->len : 0;

  if (length > 0)
    self->n_skipped =
        length - !!ggo_tokenizer_is_special (self->tokenizer,
                                             g_array_index (tokens->ids, gint32, length - 1));
  return tokens != NULL;
}

gboolean
ggo_preprocessor_start (GgoPreprocessor *self, GCancellable *cancellable, GError **error)
{
  const GgoEncoderConfig *config = self->config;
  gboolean is_framed = self->template != NULL || config->rerank_format != NULL;

  return ggo_text_check_for_context (self->prompt, self->max_tokens, error) &&
         (!is_framed || start_frame (self, cancellable, error)) &&
         (!config->lowercases || check_lowercasing (self, cancellable, error)) &&
         (is_framed || self->prompt[0] == '\0' ||
          (count_own_tokens (self, cancellable, error) >= 0 &&
           (!config->skips_prompt || count_skipped (self, cancellable, error))));
}

void
ggo_preprocessor_clear (GgoPreprocessor *self)
{
  ggo_frame_clear (&self->frame);
}

/* Of a huge text, only the end that is kept is worth encoding. */
static gboolean
bound (const GgoPreprocessor *self, const char *text, GgoTokensText *part, GError **error)
{
  gsize length = ggo_text_measure_for_context (text, self->max_tokens);

  if (!self->truncate && !ggo_text_check_for_context (text, self->max_tokens, error))
    return FALSE;

  if (text[length] != '\0' && self->config->truncates_left)
    {
      text = g_utf8_find_next_char (text + strlen (text + length) - 1, NULL);
      length = strlen (text);
    }
  *part = (GgoTokensText){ .data = text, .length = length };
  return TRUE;
}

GgoTokens *
ggo_preprocessor_encode (const GgoPreprocessor *self,
                         const char *first,
                         const char *second,
                         gsize index,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (GgoTokens) tokens = NULL;
  GgoTokensText texts[2] = { 0 };

  if (!bound (self, first, &texts[0], error) ||
      (self->takes_pairs && !bound (self, second, &texts[1], error)))
    {
      g_prefix_error (error, self->takes_pairs ? _ ("Pair %zu: ") : _ ("Text %zu: "), index);
      return NULL;
    }

  tokens = tokenize (self, texts, self->max_tokens, cancellable, error);
  if (tokens == NULL)
    return NULL;

  if (tokens->n_cut > 0 && !self->truncate)
    refuse_length (self, index, tokens->ids->len + tokens->n_cut, error);
  else if (tokens->ids->len <= self->n_skipped)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 self->takes_pairs ? _ ("Pair %zu has no tokens") : _ ("Text %zu has no tokens"),
                 index);
  else
    return g_steal_pointer (&tokens);
  return NULL;
}

gssize
ggo_preprocessor_count (const char *text,
                        gsize length,
                        gpointer preprocessor,
                        GCancellable *cancellable,
                        GError **error)
{
  const GgoPreprocessor *self = preprocessor;
  GgoTokensText texts[2] = { { .data = "" } };
  g_autoptr (GgoTokens) tokens = NULL;

  texts[self->takes_pairs] = (GgoTokensText){ .data = text, .length = length };
  tokens = tokenize (self, texts, 0, cancellable, error);
  return tokens != NULL ? (gssize) tokens->ids->len : -1;
}
