#include "ggml-gobject/models/encoder/ggo-preprocessor-private.h"

#include "ggml-gobject/models/layers/ggo-dimensions-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

/* Encodes the prompt and @length bytes of @text as one, since a token may span both. */
static GArray *
tokenize (const GgoPreprocessor *self,
          const char *text,
          gsize length,
          GCancellable *cancellable,
          GError **error)
{
  g_autofree char *part = g_strndup (text, length);
  g_autofree char *whole = g_strconcat (self->prompt, part, NULL);
  const GgoTextRange users = { .start = strlen (self->prompt), .end = strlen (whole) };
  g_autofree char *lowered = NULL;

  if (self->prompt_has_special)
    return ggo_tokenizer_encode_guarded (self->tokenizer, whole, users.end, &users, 1,
                                         GGO_ENCODE_ADD_SPECIAL | GGO_ENCODE_PARSE_SPECIAL,
                                         cancellable, error);

  if (self->config->lowercases &&
      (lowered = ggo_text_lowercase (whole, cancellable, error)) == NULL)
    return NULL;
  return ggo_tokenizer_encode_full (self->tokenizer, lowered != NULL ? lowered : whole,
                                    GGO_ENCODE_ADD_SPECIAL, cancellable, error);
}

static gboolean
find_special (GgoPreprocessor *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) parsed = ggo_tokenizer_encode_full (
      self->tokenizer, self->prompt, GGO_ENCODE_PARSE_SPECIAL, cancellable, error);
  g_autoptr (GArray) plain = parsed != NULL
                                 ? ggo_tokenizer_encode_full (self->tokenizer, self->prompt,
                                                              GGO_ENCODE_NONE, cancellable, error)
                                 : NULL;

  if (plain == NULL)
    return FALSE;

  self->prompt_has_special =
      parsed->len != plain->len ||
      (plain->len > 0 && memcmp (parsed->data, plain->data, plain->len * sizeof (gint32)) != 0);
  if (!self->prompt_has_special || !self->config->lowercases)
    return TRUE;

  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                       "“do_lower_case” is not supported beside a prompt with special tokens");
  return FALSE;
}

gboolean
ggo_preprocessor_set_prompt (GgoPreprocessor *self,
                             const char *name,
                             GCancellable *cancellable,
                             GError **error)
{
  g_autoptr (GArray) ids = NULL;

  self->prompt = name != NULL ? ggo_embedding_config_find_prompt (self->config, name) : "";
  self->prompt_has_special = FALSE;
  self->n_skipped = 0;
  if (self->prompt == NULL)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, "The model has no prompt “%.200s”", name);
      return FALSE;
    }
  if (self->prompt[0] == '\0')
    return TRUE;

  if (!ggo_text_check_for_context (self->prompt, self->max_tokens, error) ||
      !find_special (self, cancellable, error) ||
      (ids = tokenize (self, "", 0, cancellable, error)) == NULL)
    return FALSE;

  /* As sentence-transformers counts: the prompt on its own, without the token that ends it. */
  if (self->config->skips_prompt && ids->len > 0)
    self->n_skipped =
        MIN (ids->len, (guint) self->max_tokens) -
        !!ggo_tokenizer_is_special (self->tokenizer, g_array_index (ids, gint32, ids->len - 1));
  return TRUE;
}

/* Keeps the ids that the tokenizer put around the text. FALSE if those leave no room. */
static gboolean
cut (const GgoPreprocessor *self, GArray *ids)
{
  guint excess = ids->len - (guint) self->max_tokens;
  gsize n_before, n_after;

  ggo_tokenizer_count_added (self->tokenizer, &n_before, &n_after);
  if (n_before + n_after > (gsize) self->max_tokens)
    return FALSE;

  g_array_remove_range (
      ids, (guint) (self->config->truncates_left ? n_before : ids->len - n_after - excess), excess);
  return TRUE;
}

GArray *
ggo_preprocessor_encode (const GgoPreprocessor *self,
                         const char *text,
                         gsize index,
                         gboolean truncate,
                         GCancellable *cancellable,
                         GError **error)
{
  gsize length = ggo_text_measure_for_context (text, self->max_tokens);
  g_autoptr (GArray) ids = NULL;

  if (!truncate && !ggo_text_check_for_context (text, self->max_tokens, error))
    {
      g_prefix_error (error, "Text %" G_GSIZE_FORMAT ": ", index);
      return NULL;
    }

  /* Of a huge text, only the end that is kept is worth encoding. */
  if (text[length] != '\0' && self->config->truncates_left)
    {
      text = g_utf8_find_next_char (text + strlen (text + length) - 1, NULL);
      length = strlen (text);
    }

  ids = tokenize (self, text, length, cancellable, error);
  if (ids == NULL)
    return NULL;

  if (ids->len > (guint) self->max_tokens && !(truncate && cut (self, ids)))
    g_set_error (error, GGO_ERROR, GGO_ERROR_CONTEXT_FULL,
                 "Text %" G_GSIZE_FORMAT " has %u tokens%s, but the model takes %d at most; split "
                 "it, or set the “truncate” property",
                 index, ids->len, self->prompt[0] != '\0' ? " with the model's prompt" : "",
                 self->max_tokens);
  else if (ids->len <= self->n_skipped)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 "Text %" G_GSIZE_FORMAT " has no tokens", index);
  else
    return g_steal_pointer (&ids);
  return NULL;
}
