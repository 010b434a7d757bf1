/* A loaded embedding model, reference-counted. One call at a time may embed with it. */
#pragma once

#include "ggml-gobject/core/plan/ggo-plan-cache-private.h"
#include "ggml-gobject/models/architectures/ggo-network-private.h"
#include "ggml-gobject/models/encoder/ggo-preprocessor-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

typedef struct
{
  GgoEmbeddingConfig config;
  GgoCheckpoint *checkpoint;
  GgoNetwork *network;
  GgoTokenizer *tokenizer;
  GgoPreprocessor preprocessor;
  gint64 embedding_length;
  int n_threads;
  char **backends;

  /*< private >*/
  GgoComputePlan *first_plan; /* keeps the packed weights alive */
  GgoPlanCache *plans;
} GgoEncoder;

/* With @dry, it only tells its sizes. */
GgoEncoder *ggo_encoder_load (const GgoLoadSettings *settings,
                              gboolean dry,
                              GCancellable *cancellable,
                              GError **error);
GgoEncoder *ggo_encoder_ref (GgoEncoder *self);
void ggo_encoder_unref (GgoEncoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoEncoder, ggo_encoder_unref)

guint64 ggo_encoder_estimate_memory (GgoEncoder *self);

/* Writes the settings that are not the network's, or refuses. @architecture is GGUF's name. */
gboolean ggo_encoder_export (GgoEncoder *self,
                             const char *architecture,
                             GgoWeightWriter *writer,
                             GError **error);

typedef struct
{
  gboolean truncate;
  int priority;
  void (*progress) (GObject *instance, double fraction);
  GObject *instance;
} GgoEmbedSettings;

/* The prepared plan for @string alone. From now on it serves all single texts of that length. */
GgoComputePlan *ggo_encoder_pin_plan (GgoEncoder *self,
                                      const char *string,
                                      const GgoEmbedSettings *settings,
                                      GCancellable *cancellable,
                                      GError **error);

/* Returns F32 [texts, embedding length]. */
GgoTensor *ggo_encoder_embed (GgoEncoder *self,
                              const char *const *strings,
                              const GgoEmbedSettings *settings,
                              GCancellable *cancellable,
                              GError **error);
