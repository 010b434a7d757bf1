/* whisper.cpp's model files: sizes, mel filters, the bytes of the text tokens, and then tensors up to
 * the end. All else about a model follows from its number of tokens. */
#pragma once

#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

/* The number of tokens of a model that knows only English. */
#define GGO_WHISPER_ENGLISH_TOKENS 51864

/* Whether a file that begins with @start is one. Other models once had the same magic number. */
gboolean ggo_whisper_file_sniff (GBytes *start);

/* The settings become metadata, under the keys that they have in GGUF. */
gboolean ggo_whisper_file_read (GgoDataFile *file,
                                GgoWeightTable *table,
                                GCancellable *cancellable,
                                GError **error);

/* Gives the tensors the names that they have in GGUF. */
void ggo_whisper_file_rename_weights (GgoWeightTable *table);

/* In ggo-whisper-languages.c. Each has a token, in this order. */
typedef struct
{
  const char *code;
  const char *name;
} GgoWhisperLanguage;

#define GGO_WHISPER_N_LANGUAGES 100
extern const GgoWhisperLanguage ggo_whisper_languages[GGO_WHISPER_N_LANGUAGES];

/* Whisper's code for an English name in lower case, or for another code of a language; or NULL. */
const char *ggo_whisper_find_language_code (const char *name);
