/* The graph that takes one batch of tokens through a model, while it is being built. */
#pragma once

#include "ggml-gobject/models/layers/ggo-batch-private.h"
#include "ggml-gobject/models/layers/ggo-dimensions-private.h"
#include "ggml-gobject/models/layers/ggo-layers-private.h"

typedef struct
{
  GgoLayers *layers;
  const GgoDimensions *dimensions;
  gconstpointer settings; /* the family's own */
  gpointer scratch;       /* likewise */
  GgoTensor *tokens;
  GgoTensor *positions; /* of each token, on the first axis if there are several */

  /* An encoder's tokens are [texts, tokens]. These two have that shape, and may be NULL. */
  GgoTensor *mask; /* which tokens are no padding */
  GgoTensor *types;

  /* A decoder's are the rows of a batch, of which only the shape may be read. */
  const GgoBatch *batch;

  /*< private >*/
  GgoTensor *axes;  /* all positions, if the batch has several axes */
  GgoTensor *given; /* its embeddings */
  GgoTensor *is_given;
  GgoTensor *places;
  GgoTensor *embeddings;
  GHashTable *frequencies; /* by GgoRotary */
  GPtrArray *states;       /* the latest version of each cache so far, for each span */
  GPtrArray *writes;       /* see ggo_forward_keep_write() */
} GgoForward;

/* A layer's query, key and value, as [heads, tokens, head size]. */
typedef struct
{
  GgoTensor *query;
  GgoTensor *key;
  GgoTensor *value;
} GgoHeads;

/* Makes a decoder's inputs, which ggo_batch_run() fills. */
void ggo_forward_add_inputs (GgoForward *forward);

/* The batch's embeddings at @depth 0, and at the others what they add after each deep layer. */
GgoTensor *ggo_forward_get_given (GgoForward *forward, int depth);

/* Adds those to the result @x of the layer, if it is a deep one. */
GgoTensor *ggo_forward_add_deep_rows (GgoForward *forward, GgoTensor *x);

/* The tokens, with @id in the rows that take an embedding. */
GgoTensor *ggo_forward_pad_tokens (GgoForward *forward, gint64 id);

/* Adds the next cache that a layer needs to each sequence, and gives its index. */
guint ggo_forward_add_cache (GgoForward *forward, const GgoCacheShape *shape);

/* Where the latest version of a cache's state is kept. */
GgoTensor **ggo_forward_find_state (GgoForward *forward, guint cache, guint span);

/* Has a write happen even if no logit depends on it. */
void ggo_forward_keep_write (GgoForward *forward, GgoTensor *state);

/* A scalar; see GGO_PLACE_START. */
GgoTensor *ggo_forward_get_place (GgoForward *forward, guint span, gint64 place);

/* Whatever mixes rows must work span by span. The first gives a span's part of @x, whose @axis has
 * all rows or those that ggo_forward_trim() leaves. The second puts the results together. */
GgoTensor *ggo_forward_split (GgoForward *forward, GgoTensor *x, int axis, guint span);
GgoTensor *ggo_forward_join (GgoForward *forward, GPtrArray *parts, int axis);

/* Keeps only the rows that give logits. */
GgoTensor *ggo_forward_keep_wanted (GgoForward *forward, GgoTensor *x, int axis);

/* Whether the embeddings, the module @name, are also the output matrix. @usual is what the
 * family does unless config.json says otherwise. */
gboolean ggo_tying_read (GgoCheckpoint *checkpoint, const char *name, gboolean usual);

GgoTensor *ggo_forward_embed (GgoForward *forward, const char *name);
GgoTensor *ggo_forward_embed_scaled (GgoForward *forward, const char *name, double scale);
GgoTensor *ggo_forward_embed_normalized (GgoForward *forward, const char *name);

/* From a decoder's last layer with a cache on, drops the rows of @x [..., rows, width] that give no
 * logits. */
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
