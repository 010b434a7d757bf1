/* What an embedding model does to a text before its network, and to the states after it. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-writer.h"
#include "ggml-gobject/models/encoder/ggo-pooling-private.h"

/* All zeros is an empty one. */
typedef struct
{
  gint64 max_tokens; /* 0 if the model does not say */
  gboolean truncates_left;
  gboolean lowercases;

  /* Texts to put before the user's. Both lists are NULL, or of one length. */
  GStrv prompt_names;
  GStrv prompts;
  char *default_prompt_name; /* or NULL */
  gboolean skips_prompt;     /* its tokens are left out of the pooling */

  GgoPooling pooling;

  /* Whether modules.json declares an embedding model, whatever head its weights still have. */
  gboolean has_modules;
} GgoEmbeddingConfig;

void ggo_embedding_config_clear (GgoEmbeddingConfig *self);

/* NULL if there is none of that @name. */
const char *ggo_embedding_config_find_prompt (const GgoEmbeddingConfig *self, const char *name);

/* Refuses a model that is made for another task, such as "a cross-encoder". @evidence says which
 * setting or tensor shows that. Returns FALSE. */
gboolean ggo_embedding_refuse_task (const char *kind, const char *evidence, GError **error);
#define GGO_CLASSIFIER_KIND "a cross-encoder or text classifier, which gives scores"

/* From the files of sentence-transformers beside @file. Each setting that it acts on is obeyed, or
 * refused by name. @self comes with the tokenizer's own value of truncates_left. */
gboolean ggo_embedding_config_read_folder (GgoEmbeddingConfig *self,
                                           GgoCheckpoint *checkpoint,
                                           GFile *file,
                                           GCancellable *cancellable,
                                           GError **error);

gboolean ggo_embedding_config_read_gguf (GgoEmbeddingConfig *self,
                                         GgoCheckpoint *checkpoint,
                                         GError **error);
gboolean ggo_embedding_config_write_gguf (const GgoEmbeddingConfig *self,
                                          const char *architecture,
                                          GgoWeightWriter *writer,
                                          GError **error);
