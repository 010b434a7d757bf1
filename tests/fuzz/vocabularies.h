#pragma once

#include "fuzz.h"

/* A tokenizer.model. */
gboolean fuzz_run_sentencepiece (const char *data, gsize size, GCancellable *cancellable);
/* A vocab.txt, a vocab.json with merges.txt, a tokenizer.json or a GGUF file, as the input looks. */
gboolean fuzz_run_vocabulary (const char *data, gsize size, GCancellable *cancellable);
