#pragma once

#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

typedef enum
{
  GGO_TEMPLATE_DEFAULT,
  GGO_TEMPLATE_TOOL_USE, /* for conversations with tools */
  GGO_N_TEMPLATES,
} GgoTemplateKind;

/* The bytes from @start up to, and without, @end. */
typedef struct
{
  gsize start, end;
  gboolean produced; /* a model produced them as one token */
} GgoTextRange;

/* Encodes @length bytes of UTF-8 to an array of gint32. No byte in @guarded, whose ranges are in
 * order and do not overlap, becomes part of a control token: one that is special, or an added
 * token that looks like a tag. The exception is a range that a model produced, if it spells a whole
 * control token. That token swallows no white space and adds none, so that the text around it stays
 * as the model wrote it. Otherwise the ids are those of ggo_tokenizer_encode_full(). */
GArray *ggo_tokenizer_encode_guarded (GgoTokenizer *self,
                                      const char *text,
                                      gsize length,
                                      const GgoTextRange *guarded,
                                      gsize n_guarded,
                                      GgoEncodeFlags flags,
                                      GCancellable *cancellable,
                                      GError **error);

/* Whether @id, which may be any number, is a control token. */
gboolean ggo_tokenizer_is_control (GgoTokenizer *self, gint32 id);

/* Whether the tokenizer's files cut a long text at its start. */
gboolean ggo_tokenizer_file_truncates_left (GgoTokenizer *self);

/* Lowercases as a tokenizer does: in any locale, and one character at a time. */
char *ggo_text_lowercase (const char *text, GCancellable *cancellable, GError **error);

/* The source of a chat template, or NULL. */
char *ggo_tokenizer_dup_template (GgoTokenizer *self, GgoTemplateKind kind);
/* The spellings of the special tokens by name, such as "bos_token", or NULL once released. */
GHashTable *ggo_tokenizer_dup_named_tokens (GgoTokenizer *self);
