/* What goes around and between texts: tokenizer.json's "post_processor". */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-token-list-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

#define GGO_MAX_ADDED_TOKENS 128
#define GGO_MAX_LAYOUT_LENGTH (GGO_MAX_ADDED_TOKENS + 2)

/* In a layout, in place of an id. */
#define GGO_FIRST_TEXT (-1)
#define GGO_SECOND_TEXT (-2)

/* The order of a model's input. */
typedef struct
{
  gint32 ids[GGO_MAX_LAYOUT_LENGTH];
  gint32 type_ids[GGO_MAX_LAYOUT_LENGTH];
  guint length;
} GgoLayout;

/* How a pair is laid out, where “a” is a text with the tokens that go around it on its own. */
typedef enum
{
  GGO_PAIR_REPEATED, /* <s> a, then <s> b with the type 1 */
  GGO_PAIR_BERT,     /* [CLS] a [SEP], then b [SEP] with the type 1 */
  GGO_PAIR_JOINED,   /* the same without types */
  GGO_PAIR_ROBERTA,  /* <s> a </s> </s> b </s> */
} GgoPairKind;

typedef struct
{
  GgoLayout single;
  GgoLayout pair; /* is empty if the file has none that is valid */

  gboolean trims_offsets;
  gboolean keeps_prefix_space; /* when it trims */
} GgoPostProcessor;

/* Sets both layouts from the token before and the one after a text, either of which may be -1. */
void ggo_post_processor_set (GgoPostProcessor *self, gint32 before, gint32 after, GgoPairKind kind);
/* @json may be null. */
gboolean ggo_post_processor_read (GgoPostProcessor *self,
                                  const GgoJson *json,
                                  const GgoVocabulary *vocabulary,
                                  GgoWork *work);

/* Takes the white space that a token's spelling begins or ends with out of its place in @text. */
void ggo_post_processor_trim (const GgoPostProcessor *self,
                              const GgoVocabulary *vocabulary,
                              const char *text,
                              GgoTokenList *tokens);

/* Whether @self has each of @n_texts once, and otherwise only tokens of @vocabulary. */
gboolean ggo_layout_is_valid (const GgoLayout *self, int n_texts, const GgoVocabulary *vocabulary);
gboolean ggo_layout_equal (const GgoLayout *a, const GgoLayout *b);
