/* How GGUF names tokenizers, for its reader and its writer. */
#pragma once

#include <glib.h>

#define GGO_DIALECT_MAX_PATTERNS 6

typedef enum
{
  GGO_GGUF_TOKEN_NORMAL = 1,
  GGO_GGUF_TOKEN_UNKNOWN,
  GGO_GGUF_TOKEN_CONTROL,
  GGO_GGUF_TOKEN_USER_DEFINED,
  GGO_GGUF_TOKEN_UNUSED,
  GGO_GGUF_TOKEN_BYTE,
} GgoGgufTokenType;

/* Keys of our own, for what llama.cpp has none. It ignores them. */
#define GGO_KEY_PAIR_IDS "tokenizer.ggml.pair.ids" /* as in a GgoLayout */
#define GGO_KEY_PAIR_TYPE_IDS "tokenizer.ggml.pair.type_ids"
#define GGO_KEY_MASK_LSTRIP "tokenizer.ggml.mask_token_lstrip"
#define GGO_KEY_BY_GRAPHEME "tokenizer.ggml.normalizer.by_grapheme"

/* The kind of BPE that keeps SentencePiece's conventions, and can put a space at the start only. */
#define GGO_PIECE_DIALECT "domyn-small"

/* A kind of BPE with a list of merges. */
typedef struct
{
  const char *names; /* each between spaces; the first is the one to write */
  const char *patterns[GGO_DIALECT_MAX_PATTERNS];
  gboolean nfc, ignore_merges, add_bos;
  gboolean pieces;      /* spelled as in SentencePiece, and not in the byte-level alphabet */
  gboolean plain;       /* spelled as the text is */
  gboolean marks_lines; /* each line starts with a space, and each space starts a word */
  gboolean uses_unknown;
  int grouping;       /* which pattern, counted from 1, finds digits that are cut into threes */
  const char *stages; /* more of them, for ggo_stages_parse() */
} GgoDialect;

/* Whether @name is among @names, each of which stands between spaces. */
gboolean ggo_names_contain (const char *names, const char *name);

/* Each gives NULL if there is none. @patterns holds strings. */
const GgoDialect *ggo_dialect_find (const char *name);
const GgoDialect *ggo_dialect_match (GPtrArray *patterns, gboolean ignore_merges);
