/* How GGUF names tokenizers, for its reader and its writer. */
#pragma once

#include <glib.h>

#define GGO_DIALECT_MAX_PATTERNS 2

typedef enum
{
  GGO_GGUF_TOKEN_NORMAL = 1,
  GGO_GGUF_TOKEN_UNKNOWN,
  GGO_GGUF_TOKEN_CONTROL,
  GGO_GGUF_TOKEN_USER_DEFINED,
  GGO_GGUF_TOKEN_UNUSED,
  GGO_GGUF_TOKEN_BYTE,
} GgoGgufTokenType;

/* A kind of byte-level BPE. */
typedef struct
{
  const char *names; /* each between spaces; the first is the one to write */
  const char *patterns[GGO_DIALECT_MAX_PATTERNS];
  gboolean nfc, ignore_merges, add_bos;
} GgoDialect;

/* Each gives NULL if there is none. @patterns holds strings. */
const GgoDialect *ggo_dialect_find (const char *name);
const GgoDialect *ggo_dialect_match (GPtrArray *patterns, gboolean ignore_merges);
