#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

/* Sets the GGUF metadata for @tokenizer, which was loaded from the folder @path or a file in it.
 * The vocabulary is padded or cut to @n_tokens. A tokenizer whose ids, end tokens or templates
 * GGUF cannot keep is
 * GGO_ERROR_UNSUPPORTED. */
gboolean ggo_tokenizer_export (GgoTokenizer *tokenizer,
                               GFile *path,
                               gint32 n_tokens,
                               GgoWeightWriter *writer,
                               GCancellable *cancellable,
                               GError **error);

/* In ggo-pipeline-ranks.c, for a byte-level BPE with GPT-2's pattern whose ids are in the order of
 * its merges. It has text up to its end token @end, and special tokens from there up to @n_tokens. */
gboolean ggo_tokenizer_export_ranks (GgoTokenizer *tokenizer,
                                     gint32 end,
                                     gint32 n_tokens,
                                     GgoWeightWriter *writer,
                                     GCancellable *cancellable,
                                     GError **error);
