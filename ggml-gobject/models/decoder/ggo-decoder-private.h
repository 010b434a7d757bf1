/* A loaded language model: immutable, reference-counted, and shared by its sessions. */
#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/models/architectures/ggo-network-private.h"
#include "ggml-gobject/models/checkpoint/ggo-generation-config-private.h"
#include "ggml-gobject/models/vision/ggo-vision-private.h"
#include "ggml-gobject/text/template/ggo-chat-template.h"

#define GGO_DEFAULT_CONTEXT_LENGTH 32768

typedef struct
{
  guint id; /* no other in the process has it */
  GgoCheckpoint *checkpoint;
  GgoNetwork *network;
  GgoDimensions dimensions; /* the network's */
  GgoGenerationConfig *generation;
  GgoTokenizer *tokenizer;
  GgoChatTemplate *template;
  GError *template_error; /* why there is none */
  GgoVision *vision;
  const GgoPicturePrompt *pictures; /* NULL if it cannot see */

  int vocabulary_size;
  int context_length; /* of a session that does not choose its own */
  int n_threads;
  GgoDataType cache_type;
  char **backends;

  GgoCache *first_cache;      /* the pattern for those of sessions */
  GgoComputePlan *first_plan; /* keeps the packed weights alive between sessions */

  /*< private >*/
  GgoMutex mutex;
  guint64 checksum;
  gboolean has_summed_weights;
} GgoDecoder;

/* With @dry, it only tells its sizes. */
GgoDecoder *ggo_decoder_load (const GgoLoadSettings *settings,
                              gboolean dry,
                              GCancellable *cancellable,
                              GError **error);
GgoDecoder *ggo_decoder_ref (GgoDecoder *self);
void ggo_decoder_unref (GgoDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoDecoder, ggo_decoder_unref)

GgoCache *ggo_decoder_new_cache (GgoDecoder *self, int length, GError **error);
guint64 ggo_decoder_get_cache_size (GgoDecoder *self, int length, int n_tokens);

/* For ggo_batch_run(). @loras are GgoScaledLoras, or NULL. */
GgoComputePlan *ggo_decoder_new_plan (GgoDecoder *self,
                                      const GgoBatch *batch,
                                      const GArray *loras,
                                      GCancellable *cancellable,
                                      GError **error);

/* Of all that decides what its caches hold. The first call reads the weights. */
gboolean ggo_decoder_get_checksum (GgoDecoder *self,
                                   guint64 *checksum,
                                   GCancellable *cancellable,
                                   GError **error);

/* Whether a row's bits are the same in any batch, which only our own kernels promise. */
gboolean ggo_decoder_is_batch_invariant (const GgoDecoder *self);

/* With one session that has filled its context. */
guint64 ggo_decoder_estimate_memory (GgoDecoder *self);
