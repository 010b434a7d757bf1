/* The splitting of a text into words: tokenizer.json's "pre_tokenizer". */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-text-buffer-private.h"

#define GGO_MAX_STAGES 16

typedef struct _GgoPreTokenizer GgoPreTokenizer;

/* One thread's end of the splitting. The buffers start as NULL. */
typedef struct
{
  gboolean (*take_word) (const char *word, gsize length, gpointer data); /* never empty */
  gpointer data;
  GgoWork *work;
  gboolean continues;               /* nothing may be put before the next word */
  GgoText source;                   /* what the word lies in, for its origins */
  GString *buffers[GGO_MAX_STAGES]; /* not terminated */
  GArray *origins[GGO_MAX_STAGES];
} GgoWordSink;

void ggo_word_sink_clear (GgoWordSink *sink);

GgoPreTokenizer *ggo_pre_tokenizer_new (void);
void ggo_pre_tokenizer_free (GgoPreTokenizer *self);

/* Appends the stages of @json, which may be null. */
gboolean ggo_pre_tokenizer_add (GgoPreTokenizer *self, const GgoJson *json, GgoWork *work);
/* Appends a stage that makes a word of each match, and of each gap between two. */
gboolean ggo_pre_tokenizer_add_split (GgoPreTokenizer *self, const char *regex, GgoWork *work);

/* Appends a stage that cuts each match into threes from its end, as digits are grouped. What comes
 * before a match stays with its first group. */
gboolean ggo_pre_tokenizer_add_grouping (GgoPreTokenizer *self, const char *regex, GgoWork *work);

typedef enum
{
  GGO_PREFIX_EACH_WORD = 1, /* even one that starts with the mark */
  GGO_PREFIX_LINES,         /* each word that starts with neither the mark nor a newline */
} GgoPrefixRule;

/* Appends a stage that puts SentencePiece's mark before words, and in place of each space. */
gboolean ggo_pre_tokenizer_add_prefix (GgoPreTokenizer *self, GgoPrefixRule rule, GgoWork *work);

/* @first tells whether @text is the start of all that is being encoded. */
gboolean ggo_pre_tokenizer_run (const GgoPreTokenizer *self,
                                const GgoText *text,
                                gboolean first,
                                GgoWordSink *sink);

#define GGO_GPT2_PATTERN                                                                           \
  "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"

/* Of a Metaspace stage or decoder: "always", "first" or "never", from either spelling. */
const char *ggo_metaspace_get_scheme (const GgoJson *json);
