/* Follows the tokens of one reply through a grammar, and tells which may come next.
 *
 * Whatever a mask allows can be completed, and the text is always UTF-8 or the start of it. One
 * thread at a time may use a matcher. A call that fails leaves it as it was. */
#pragma once

#include "ggml-gobject/text/grammar/ggo-grammar.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

typedef struct _GgoMatcher GgoMatcher;

typedef enum
{
  GGO_MATCHER_NONE = 0,
  /* The first token starts a text, and so loses the space that SentencePiece puts there. */
  GGO_MATCHER_STARTS_TEXT = 1 << 0,
} GgoMatcherFlags;

/* Token t is allowed if it is below @n_tokens and bit t % 32 of word t / 32 is set. */
typedef struct
{
  const guint32 *words;
  gsize n_tokens;
} GgoTokenMask;

static inline gboolean
ggo_token_mask_allows (const GgoTokenMask *mask, gsize token)
{
  return token < mask->n_tokens && (mask->words[token / 32] >> token % 32 & 1);
}

/* The first one for a tokenizer indexes its vocabulary, so call it on the worker. With no
 * @tokenizer, it takes only text. */
GgoMatcher *ggo_matcher_new (GgoGrammar *grammar,
                             GgoTokenizer *tokenizer,
                             GgoMatcherFlags flags,
                             GCancellable *cancellable,
                             GError **error);
/* At the same place, and independent of @self. */
GgoMatcher *ggo_matcher_copy (GgoMatcher *self, GCancellable *cancellable, GError **error);
void ggo_matcher_free (GgoMatcher *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoMatcher, ggo_matcher_free)

/* The tokens that may come next, until the next call on @self. The end tokens are among them where
 * the text may end. It fails if the vocabulary has no token to go on with. */
const GgoTokenMask *
ggo_matcher_get_mask (GgoMatcher *self, GCancellable *cancellable, GError **error);

/* These fail with GGO_ERROR_INVALID_ARGUMENT for what the grammar does not allow. An end token is
 * not to be accepted. Text is for the given beginning of a reply, and may end within a character. */
gboolean
ggo_matcher_accept (GgoMatcher *self, gint32 token, GCancellable *cancellable, GError **error);
gboolean ggo_matcher_accept_text (GgoMatcher *self,
                                  const char *text,
                                  gsize length,
                                  GCancellable *cancellable,
                                  GError **error);

/* Undoes the last @n_accepted calls of those that succeeded. */
void ggo_matcher_roll_back (GgoMatcher *self, guint n_accepted);

/* Whether the text so far fits, and whether nothing can be added to it either. */
gboolean ggo_matcher_may_end (GgoMatcher *self);
gboolean ggo_matcher_must_end (GgoMatcher *self);

/* The tokens, as gint32 and often none, that must come next, so that the model can read them as one
 * batch. They are spelled as the tokenizer would, and stop short of a token that might join with
 * what follows. They are not accepted yet. */
GArray *ggo_matcher_find_forced (GgoMatcher *self, GCancellable *cancellable, GError **error);
