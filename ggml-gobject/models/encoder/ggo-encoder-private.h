/* A loaded embedding model or classifier, reference-counted. Any number of calls may use it. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-network-private.h"
#include "ggml-gobject/models/encoder/ggo-lanes-private.h"
#include "ggml-gobject/models/encoder/ggo-preprocessor-private.h"

/* Texts of like length go through the model together, up to this many tokens with padding. */
#define GGO_ENCODER_BATCH_TOKENS 512

typedef struct
{
  GgoEncoderConfig config;
  GgoCheckpoint *checkpoint;
  GgoNetwork *network;
  GgoTokenizer *tokenizer;
  int max_tokens;
  gint64 output_length; /* of a vector, or the number of labels */
  gboolean takes_types;
  int n_threads;
  GgoLanes lanes;
  gpointer reporter; /* atomic; the call whose progress is emitted */

  /*< private >*/
  char **backends;
  GgoChatTemplate *template;
  GgoComputePlan *first_plan; /* keeps the packed weights alive */
} GgoEncoder;

/* With @dry, it only tells its sizes. */
GgoEncoder *ggo_encoder_load (const GgoLoadSettings *settings,
                              GgoEncoderUse use,
                              gboolean dry,
                              GCancellable *cancellable,
                              GError **error);
GgoEncoder *ggo_encoder_ref (GgoEncoder *self);
void ggo_encoder_unref (GgoEncoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoEncoder, ggo_encoder_unref)

guint64 ggo_encoder_estimate_memory (GgoEncoder *self);

/* Reads a folder's settings, and takes over @checkpoint. Sets @weights as ggo_network_export()
 * gives them; the encoder's checkpoint then has all settings that go with them. */
GgoEncoder *ggo_encoder_export (GgoCheckpoint *checkpoint,
                                GgoEncoderUse use,
                                GHashTable **weights,
                                GCancellable *cancellable,
                                GError **error);

/* One with the default prompt, which the caller may amend before starting it. */
GgoPreprocessor ggo_encoder_make_preprocessor (GgoEncoder *self);

typedef struct
{
  gint64 n_texts;
  gint64 length;
  gboolean has_mask;
  gboolean has_types;
} GgoEncoderShape;

/* Its inputs are "tokens", "mask" and "types" if @shape has those, and the pooling's "weights"
 * unless the head is for tokens. */
GgoComputePlan *ggo_encoder_build_plan (GgoEncoder *self,
                                        const GgoEncoderShape *shape,
                                        GCancellable *cancellable,
                                        GError **error);

/* The rest is in ggo-encoder-run.c. */

/* One call's way through an encoder. It must have its turn in the lane. */
typedef struct
{
  GgoEncoder *encoder;
  GgoLane *lane;
  int priority;
  gsize n_skipped;   /* as in GgoPreprocessor */
  GObject *instance; /* emits "progress" */
} GgoEncoderRun;

typedef struct
{
  const gint32 *ids;
  const gint32 *types; /* or NULL */
  gsize length;
  float *result; /* with room for the output length, for each token if the head is for tokens */
} GgoEncoderInput;

/* Fills in the results, and leaves @inputs in another order. */
gboolean ggo_encoder_run (const GgoEncoderRun *run,
                          GgoEncoderInput *inputs,
                          gsize n_inputs,
                          GCancellable *cancellable,
                          GError **error);

/* The prepared plan for one text of @length tokens. From now on it serves all such in the lane. */
GgoComputePlan *ggo_encoder_pin_plan (const GgoEncoderRun *run,
                                      gsize length,
                                      GCancellable *cancellable,
                                      GError **error);
