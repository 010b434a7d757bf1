/* How a model's files say that it should generate: generation_config.json, or general.sampling.*
 * in GGUF. Each key that transformers or llama.cpp act on is obeyed, or refused by name. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/text/sampling/ggo-standard-sampler-private.h"

typedef struct
{
  GgoSampling sampling;
  gboolean states_sampling; /* otherwise, the filters is the library's default */

  /* As in transformers, where a length includes the prompt. 0 is no limit. */
  int max_new_tokens;
  int max_length;
  int min_new_tokens;
  int min_length;
  int no_repeat_ngram_size;

  /* Each may be NULL. The ids are gint32, and not checked against the vocabulary. */
  GArray *suppress_tokens;
  GArray *begin_suppress_tokens;
  char **stop_strings;

  /* The first setting that cannot be obeyed. It fails replies, and not the loading, since the
   * caller may choose to ignore the model's settings. */
  GError *refusal;
} GgoGenerationConfig;

/* That of a model whose files say nothing. */
extern const GgoGenerationConfig ggo_default_generation_config;

/* @weights were loaded from @location. */
GgoGenerationConfig *ggo_generation_config_load (GFile *location,
                                                 GgoWeightFile *weights,
                                                 GCancellable *cancellable,
                                                 GError **error);
void ggo_generation_config_free (GgoGenerationConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoGenerationConfig, ggo_generation_config_free)

/* Sets GGUF metadata that loads as @self again, or fails with the refusal. */
gboolean ggo_generation_config_export (const GgoGenerationConfig *self,
                                       GgoWeightWriter *writer,
                                       GError **error);
