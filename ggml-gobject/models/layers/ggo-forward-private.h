/* The graph that takes one batch of tokens through a model, while it is being built. */
#pragma once

#include "ggml-gobject/models/layers/ggo-cache-private.h"
#include "ggml-gobject/models/layers/ggo-dimensions-private.h"
#include "ggml-gobject/models/layers/ggo-layers-private.h"

typedef struct
{
  GgoLayers *layers;
  const GgoDimensions *dimensions;
  gconstpointer settings; /* the family's own */
  gpointer scratch;       /* likewise */
  GgoTensor *tokens;
  GgoTensor *positions; /* of each token */

  /* An encoder's tokens are [texts, tokens], and this tells which of them are no padding. */
  GgoTensor *mask;

  /* A decoder's are [tokens], and continue those in its cache. */
  GgoCache *cache;
  GgoTensor *start; /* the position of the first */
  GgoTensor *end;   /* after the last */

  /*< private >*/
  GgoTensor *embeddings;
  GHashTable *frequencies; /* by GgoRotary */
  guint n_caches;          /* that the layers have asked for so far */
  GgoTensor *slots;
  GPtrArray *writes; /* to caches, which must happen though no logit depends on them */
} GgoForward;

/* A layer's query, key and value, as [heads, tokens, head size]. */
typedef struct
{
  GgoTensor *query;
  GgoTensor *key;
  GgoTensor *value;
} GgoHeads;

/* The state tensor of the next cache that a layer needs. */
GgoTensor *ggo_forward_next_cache (GgoForward *forward, const GgoCacheShape *shape);

/* Whether the embeddings, the module @name, are also the output matrix. @usual is what the
 * family does unless config.json says otherwise. */
gboolean ggo_tying_read (GgoCheckpoint *checkpoint, const char *name, gboolean usual);

GgoTensor *ggo_forward_embed (GgoForward *forward, const char *name);
GgoTensor *ggo_forward_embed_scaled (GgoForward *forward, const char *name, double scale);

/* Only the last token's logits are wanted, so from a decoder's last layer with a cache on, this
 * drops the others. */
GgoTensor *ggo_forward_trim (GgoForward *forward, GgoTensor *x);

/* Two matrices with an activation between them; the gated form has a third, under usual names. */
GgoTensor *ggo_forward_mlp (GgoForward *forward,
                            GgoTensor *x,
                            const char *up,
                            const char *down,
                            GgoActivation activation,
                            GgoLinearFlags flags);
GgoTensor *ggo_forward_gated_mlp (GgoForward *forward,
                                  GgoTensor *x,
                                  GgoActivation activation,
                                  GgoLinearFlags flags);

/* Multiplies by the output matrix. A folder's has a bias only with @has_bias. */
GgoTensor *ggo_forward_predict (GgoForward *forward, GgoTensor *x, gboolean has_bias);
