/* Marked text is what a model reads or writes, as bytes. A control token stands in it as its
 * spelling between two bytes that UTF-8 never uses, so that no text can be taken for one. */
#pragma once

#include "ggml-gobject/text/grammar/ggo-grammar-builder-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

#define GGO_MARK_START '\xff'
#define GGO_MARK_END '\xfe'

/* In a pattern, this stands for the id of a call: as many letters and digits as Mistral demands. */
#define GGO_MARK_ID '\xfd'
#define GGO_CALL_ID_LENGTH 9

#define GGO_WHITE_SPACE " \t\r\n"

/* Marks the control tokens that @text, which a template wrote, spells. */
char *ggo_marked_new (GgoTokenizer *tokenizer, const char *text, GError **error);

/* A byte that would end or mark the text becomes another that is no UTF-8 either. */
void ggo_marked_append_bytes (GString *marked, const char *bytes, gsize length);
void ggo_marked_append_token (GString *marked, GgoTokenizer *tokenizer, gint32 id);

/* The length of the control token or the byte at @marked, and of the text up to the next token. */
gsize ggo_marked_measure_unit (const char *marked);
gsize ggo_marked_measure_text (const char *marked);

/* The id of the control token at @marked, or -1 if there is text. */
gint32 ggo_marked_get_token (GgoTokenizer *tokenizer, const char *marked);

/* The first @needle that does not start inside a control token, or NULL. */
const char *ggo_marked_find (const char *marked, const char *needle);

/* The length of the control token, or of the tag such as <a> or [A], that @marked starts with, or
 * 0. And the same for the end of @length bytes. */
gsize ggo_marked_measure_tag (const char *marked);
gsize ggo_marked_measure_last_tag (const char *marked, gsize length);

/* Gives an array of gint32. */
GArray *ggo_marked_encode (GgoTokenizer *tokenizer,
                           const char *marked,
                           GCancellable *cancellable,
                           GError **error);

/* Rules that match just @pattern, and any one of @patterns. */
GgoRule ggo_rule_marked (GgoGrammarBuilder *builder, GgoTokenizer *tokenizer, const char *pattern);
GgoRule
ggo_rule_any_marked (GgoGrammarBuilder *builder, GgoTokenizer *tokenizer, char *const *patterns);
