/* The sizes that every model has, and what fits its context. */
#pragma once

#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"

/* The spellings of two types of layer. */
#define GGO_FULL_ATTENTION "full_attention attention"
#define GGO_LINEAR_ATTENTION "linear_attention mamba"

typedef struct
{
  int n_layers;
  int n_draft_layers;  /* that follow them in GGUF, and only guess further tokens */
  int n_shared_layers; /* the last ones, which have no caches of their own */
  int n_deep_layers;   /* the first ones, to whose results a picture's rows add (DeepStack) */
  gint64 width;
  gint64 inner_width; /* of the feed-forward block */
  gint64 n_heads;
  gint64 n_kv_heads;
  gint64 head_size;
  gint64 max_context;
  gint64 short_context;      /* if not 0, a longer text has other keys from its first token on */
  double epsilon;            /* of the norms */
  gboolean is_bidirectional; /* a token also attends to those after it */
  gboolean is_interleaved; /* GGUF mixes the halves of each query and key, for RoPE on neighbours */
} GgoDimensions;

/* Of the embeddings that a batch is given: a row, and then what it adds after each deep layer. */
static inline gint64
ggo_dimensions_get_row_width (const GgoDimensions *self)
{
  return self->width * (1 + self->n_deep_layers);
}

/* What a family calls each size in config.json. Without a name, it has its default. */
typedef struct
{
  const char *n_layers;
  const char *width;
  const char *inner_width;
  const char *n_heads;
  const char *n_kv_heads;
  const char *head_size;
  const char *max_context;
  const char *epsilon;
  gboolean has_rms_norm; /* which decides GGUF's key for the epsilon */
  gboolean
      vary_by_layer; /* GGUF's inner width and key heads are left to ggo_layer_sizes_exchange() */
  gboolean has_latent_heads; /* GGUF's key heads and their sizes are left to the family */
  gboolean has_output_width; /* and so is its “embedding_length_out” */
} GgoDimensionKeys;

/* Llama's, which most families have taken over. */
extern const GgoDimensionKeys ggo_usual_dimension_keys;

/* The sizes already in @dimensions are the defaults. */
void ggo_dimensions_read (GgoDimensions *dimensions,
                          GgoCheckpoint *checkpoint,
                          const GgoDimensionKeys *keys);

/* Gives each layer the index in @names of the type that the list @key names for it. An item of
 * @names may be several spellings with spaces between. FALSE if there is no list. */
gboolean ggo_layer_types_read (guint8 *types,
                               GgoCheckpoint *checkpoint,
                               const GgoDimensions *d,
                               const char *key,
                               const char *const *names);

/* Flags the layers to which “layer_types” gives @type rather than full attention, or for which the
 * list @gguf is true. FALSE if there is no list. */
gboolean ggo_layer_flags_read (guint8 *flags,
                               GgoCheckpoint *checkpoint,
                               const GgoDimensions *d,
                               const char *type,
                               const char *gguf);
void ggo_layer_flags_keep (const guint8 *flags,
                           GgoCheckpoint *checkpoint,
                           const GgoDimensions *d,
                           const char *gguf);

/* From GGUF, reads a size for each layer. For a folder, has a conversion write @sizes. */
void ggo_layer_sizes_exchange (gint64 *sizes,
                               GgoCheckpoint *checkpoint,
                               const GgoDimensions *d,
                               const char *gguf);

/* GGUF marks the layers that do without attention by giving them no key heads. Reads those flags
 * and the others' count, or has a conversion write them. */
void ggo_key_heads_exchange (guint8 *lack_attention, GgoCheckpoint *checkpoint, GgoDimensions *d);

/* How many tokens a short convolution sees. */
gint64 ggo_taps_read (GgoCheckpoint *checkpoint, const char *key, const char *gguf, gint64 usual);

gboolean
ggo_dimensions_check_context_length (const GgoDimensions *dimensions, int length, GError **error);

/* How many bytes of @text are worth encoding for a context of @length tokens. More than these
 * cannot fit, unless the text is freakish, and to find that out could take many seconds. */
gsize ggo_text_measure_for_context (const char *text, int length);
/* Fails with GGO_ERROR_CONTEXT_FULL if @text has more than that. */
gboolean ggo_text_check_for_context (const char *text, int length, GError **error);
