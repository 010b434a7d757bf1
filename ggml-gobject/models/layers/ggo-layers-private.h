/* The parts that transformer models have in common. A part is named twice, for folders and for
 * GGUF, and its result is named as its module is in transformers, for observers and the tracer. */
#pragma once

#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"
#include "ggml-gobject/models/layers/ggo-modules-private.h"

typedef enum
{
  GGO_ACTIVATION_GELU,
  GGO_ACTIVATION_GELU_TANH,
  GGO_ACTIVATION_RELU,
  GGO_ACTIVATION_RELU_SQUARED,
  GGO_ACTIVATION_SILU,
} GgoActivation;

typedef enum
{
  GGO_LINEAR_PLAIN = 0,
  GGO_LINEAR_BIAS = 1 << 0,       /* adds a bias if the checkpoint has one */
  GGO_LINEAR_TRANSPOSED = 1 << 1, /* a folder stores the matrix as [inputs, outputs] */
  GGO_LINEAR_EXACT = 1 << 2,      /* loading does not quantize it */
} GgoLinearFlags;

typedef struct
{
  GgoBuilder builder;
  GgoCheckpoint *checkpoint;
  double epsilon;
  gboolean is_tied; /* there is no output matrix apart from the embeddings */

  /* What names are relative to: the layer, in a folder's spelling, or none if negative. */
  const char *layer_prefix;
  const char *gguf_prefix; /* likewise in GGUF; “blk” if NULL */
  int layer;

  GHashTable *exported; /* if not NULL, collects the weights as GGUF holds them, by name */
  GgoModules *modules;  /* likewise, for what an adapter can change */
  const GArray *loras;  /* the GgoScaledLoras to apply, or NULL */
} GgoLayers;

/* In a function with `GgoLayers *layers`, OP (add, x, y) is ggo_tensor_add (x, y). */
#define OP(...) GGO_BUILD (&layers->builder, __VA_ARGS__)

static inline void
ggo_layers_clear (GgoLayers *layers)
{
  ggo_builder_clear (&layers->builder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoLayers, ggo_layers_clear)

/* GGUF has no key for it, and implies @fallback. */
GgoActivation
ggo_activation_read (GgoCheckpoint *checkpoint, const char *key, const char *fallback);

/* Has a conversion write @weight under the whole GGUF name @name. Does nothing otherwise. */
void ggo_layers_export (GgoLayers *layers, const char *name, GgoTensor *weight);

/* For the families of which llama.cpp cannot use the embeddings as the output matrix. */
void ggo_layers_export_untied (GgoLayers *layers);

/* These take whole names within the layer, such as “conv.weight”. Exporting gives @weight back; a
 * NULL one withdraws the name. */
GgoTensor *ggo_layers_export_as (GgoLayers *layers, const char *gguf, GgoTensor *weight);
GgoTensor *ggo_layers_find_exported (GgoLayers *layers, const char *gguf);
gboolean ggo_layers_holds (GgoLayers *layers, const char *name, const char *gguf);
GgoTensor *ggo_layers_get (GgoLayers *layers,
                           const char *name,
                           const char *gguf,
                           const gint64 *shape,
                           gsize rank);
GgoTensor *ggo_layers_get_full (GgoLayers *layers,
                                const char *name,
                                const char *gguf,
                                GgoLinearFlags flags,
                                const gint64 *shape,
                                gsize rank);

/* The others take the names of modules. */
char *ggo_layers_spell (GgoLayers *layers, gboolean for_gguf, const char *name);

/* Adds what adapters change to the result @y of a module for @x. @module gives its sizes. */
GgoTensor *ggo_layers_adapt (GgoLayers *layers,
                             GgoTensor *x,
                             GgoTensor *y,
                             const char *name,
                             const char *gguf,
                             GgoModule module);

/* The same for a stack of matrices, from which @indices pick. */
GgoTensor *ggo_layers_adapt_indexed (GgoLayers *layers,
                                     GgoTensor *x,
                                     GgoTensor *indices,
                                     GgoTensor *y,
                                     const char *name,
                                     const char *gguf,
                                     GgoModule module);

/* Says, once a module has been used, that GGUF has its weights in another order than a folder. */
void ggo_layers_reorder (GgoLayers *layers, const char *gguf, GgoReordering reordering);

gboolean ggo_layers_has (GgoLayers *layers, const char *name, const char *gguf);

/* Lets a checkpoint have weights for a module that the model does without. */
void ggo_layers_skip (GgoLayers *layers, const char *name, const char *gguf);

/* Names @x after a module of the layer, or with a NULL @name, after the layer itself. */
GgoTensor *ggo_layers_name (GgoLayers *layers, GgoTensor *x, const char *name);

/* The matrix of the module, as [@n_rows, @width]. */
GgoTensor *ggo_layers_table (GgoLayers *layers,
                             const char *name,
                             const char *gguf,
                             gint64 n_rows,
                             gint64 width);

/* The rows of @table at @ids, in F32. */
GgoTensor *ggo_layers_look_up (GgoLayers *layers, GgoTensor *table, GgoTensor *ids);

/* NVFP4 and FP8 files have a factor for the products with the weight @gguf, a whole name within the
 * layer. For a stack of @count matrices, @indices tell which each row of @x is from. */
GgoTensor *ggo_layers_apply_factors (GgoLayers *layers,
                                     GgoTensor *x,
                                     const char *gguf,
                                     gint64 count,
                                     GgoTensor *indices);

/* Adds the module's bias to @x, if the checkpoint has one. */
GgoTensor *
ggo_layers_add_bias (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf);

GgoTensor *ggo_layers_linear_full (GgoLayers *layers,
                                   GgoTensor *x,
                                   const char *name,
                                   const char *gguf,
                                   gint64 n_outputs,
                                   GgoLinearFlags flags);

/* For a module that folders and adapters may also call @other. */
GgoTensor *ggo_layers_linear_either (GgoLayers *layers,
                                     GgoTensor *x,
                                     const char *name,
                                     const char *other,
                                     const char *gguf,
                                     gint64 n_outputs,
                                     GgoLinearFlags flags);

/* With GGO_LINEAR_BIAS. */
GgoTensor *ggo_layers_linear (GgoLayers *layers,
                              GgoTensor *x,
                              const char *name,
                              const char *gguf,
                              gint64 n_outputs);

/* One of several linear modules that have the same input. */
typedef struct
{
  const char *name;
  const char *gguf;
  gint64 width;
  GgoTensor *result;
} GgoProjection;

/* Sets the results: from a matrix for each part, or from one for all if the checkpoint has that.
 * @fused and @fused_gguf are its names, and either may be NULL. Without the second, it is exported
 * as its parts, and must have no bias. */
void ggo_layers_project (GgoLayers *layers,
                         GgoTensor *x,
                         const char *fused,
                         const char *fused_gguf,
                         GgoProjection *parts,
                         gsize n_parts,
                         GgoLinearFlags flags);

/* The module @name of three matrices, whose GGUF names end with @suffix. */
GgoTensor *ggo_layers_gated_mlp (GgoLayers *layers,
                                 GgoTensor *x,
                                 const char *name,
                                 const char *suffix,
                                 gint64 inner_width,
                                 GgoActivation activation,
                                 GgoLinearFlags flags);

GgoTensor *
ggo_layers_layer_norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf);

/* The same, with a bias only if the checkpoint has one. */
GgoTensor *
ggo_layers_plain_layer_norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf);

/* Scales by the stored weights plus @offset. */
GgoTensor *ggo_layers_rms_norm (GgoLayers *layers,
                                GgoTensor *x,
                                const char *name,
                                const char *gguf,
                                double offset);

/* The same, with another epsilon than the model's. */
GgoTensor *ggo_layers_rms_norm_full (GgoLayers *layers,
                                     GgoTensor *x,
                                     const char *name,
                                     const char *gguf,
                                     double offset,
                                     double epsilon);

/* An RMS norm whose weights in a folder are 1 less than its scales. */
GgoTensor *
ggo_layers_centered_norm (GgoLayers *layers, GgoTensor *x, const char *name, const char *gguf);

GgoTensor *ggo_layers_activate (GgoLayers *layers, GgoTensor *x, GgoActivation activation);

/* cap × tanh (x / cap), or @x if @cap is 0. */
GgoTensor *ggo_layers_cap (GgoLayers *layers, GgoTensor *x, double cap);

/* From [..., tokens, heads × size] to [..., heads, tokens, size], and back. */
GgoTensor *ggo_layers_split_heads (GgoLayers *layers, GgoTensor *x, gint64 head_size);
GgoTensor *ggo_layers_join_heads (GgoLayers *layers, GgoTensor *x);

/* The length of an axis, counted from the end; 1 for a tensor that stands for a failure. */
gint64 ggo_layers_get_length (GgoTensor *x, int axis);
