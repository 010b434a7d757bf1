/* Follows a reply token by token: tells its parts apart, and what may come next.
 *
 * Reasoning and a plain answer are free, and cost no mask. A matcher takes over where the reply must
 * open in a certain way, for an answer with a grammar, and from the start of a call. */
#pragma once

#include "ggml-gobject/text/grammar/ggo-matcher-private.h"
#include "ggml-gobject/text/tools/ggo-reply-parser-private.h"

typedef struct _GgoReplyGuide GgoReplyGuide;

/* The guide borrows all of these. */
typedef struct
{
  GgoTokenizer *tokenizer;
  const GgoReasoningFormat *reasoning; /* NULL for a completion */
  int max_reasoning_tokens;            /* negative for no limit */

  const GgoCallFormat *calls; /* NULL without tools */
  const GPtrArray *tools;
  gboolean must_call, must_not_call;

  GgoGrammar *grammar; /* of the answer, or NULL */
} GgoReplyRules;

/* Gets the pieces of reasoning and answer. @token is a control token, or -1 for @bytes. */
typedef void (
    *GgoPieceFunc) (GgoPart part, gint32 token, const char *bytes, gsize length, gpointer data);

/* The end of @prompt, of gint32, tells whether the template has opened the reasoning. */
GgoReplyGuide *ggo_reply_guide_new (const GgoReplyRules *rules,
                                    const GArray *prompt,
                                    GgoPieceFunc func,
                                    gpointer data,
                                    GCancellable *cancellable,
                                    GError **error);
void ggo_reply_guide_free (GgoReplyGuide *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoReplyGuide, ggo_reply_guide_free)

GgoPart ggo_reply_guide_get_part (GgoReplyGuide *self);

/* The tokens, of gint32, with which a reply starts that has @reasoning and then @answer, either of
 * which may be empty. They are not accepted yet. */
GArray *ggo_reply_guide_spell_start (GgoReplyGuide *self,
                                     const char *reasoning,
                                     const char *answer,
                                     GCancellable *cancellable,
                                     GError **error);

/* Sets @mask to the tokens, of @n_tokens, that may come next, or to NULL if all may. */
gboolean ggo_reply_guide_get_mask (GgoReplyGuide *self,
                                   gsize n_tokens,
                                   const GgoTokenMask **mask,
                                   GCancellable *cancellable,
                                   GError **error);

/* Fails with GGO_ERROR_INVALID_ARGUMENT, and changes nothing, for a token that does not fit. A mask
 * allows such a token only if it starts a forbidden call, or ends a marker and goes on wrongly. The
 * next mask will not. */
gboolean ggo_reply_guide_accept (GgoReplyGuide *self,
                                 gint32 token,
                                 GCancellable *cancellable,
                                 GError **error);

/* The tokens that a grammar leaves no choice about, often none. They are not accepted yet. */
GArray *
ggo_reply_guide_find_forced (GgoReplyGuide *self, GCancellable *cancellable, GError **error);

/* Whether the reasoning has reached its limit, and the tokens that close it. */
gboolean ggo_reply_guide_must_close (GgoReplyGuide *self);
GArray *
ggo_reply_guide_spell_close (GgoReplyGuide *self, GCancellable *cancellable, GError **error);

/* Whether @token would end the reply, whether it may end here, and whether it can only end. */
gboolean ggo_reply_guide_is_end (GgoReplyGuide *self, gint32 token);
gboolean ggo_reply_guide_may_end (GgoReplyGuide *self);
gboolean ggo_reply_guide_must_end (GgoReplyGuide *self);

/* For a reply that the model has ended: gives the pieces that were held back, and returns the
 * calls, as ggo_read_calls() does. */
GPtrArray *ggo_reply_guide_finish (GgoReplyGuide *self, GCancellable *cancellable, GError **error);
