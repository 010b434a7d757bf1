#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

#define GGO_TYPE_ATTENTION_OPTIONS (ggo_attention_options_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoAttentionOptions, ggo_attention_options, GGO, ATTENTION_OPTIONS, GObject)

GGO_AVAILABLE_IN_ALL
GgoAttentionOptions *ggo_attention_options_new (void);

GGO_AVAILABLE_IN_ALL
gboolean ggo_attention_options_get_causal (GgoAttentionOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_attention_options_set_causal (GgoAttentionOptions *self, gboolean causal);
GGO_AVAILABLE_IN_ALL
double ggo_attention_options_get_scale (GgoAttentionOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_attention_options_set_scale (GgoAttentionOptions *self, double scale);
GGO_AVAILABLE_IN_ALL
gint64 ggo_attention_options_get_window (GgoAttentionOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_attention_options_set_window (GgoAttentionOptions *self, gint64 window);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_attention_options_get_length (GgoAttentionOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_attention_options_set_length (GgoAttentionOptions *self, GgoTensor *length);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_attention_options_get_mask (GgoAttentionOptions *self);
GGO_AVAILABLE_IN_ALL
void ggo_attention_options_set_mask (GgoAttentionOptions *self, GgoTensor *mask);
GGO_AVAILABLE_IN_0_2
GgoTensor *ggo_attention_options_get_sinks (GgoAttentionOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_attention_options_set_sinks (GgoAttentionOptions *self, GgoTensor *sinks);
GGO_AVAILABLE_IN_0_2
gboolean ggo_attention_options_get_ring (GgoAttentionOptions *self);
GGO_AVAILABLE_IN_0_2
void ggo_attention_options_set_ring (GgoAttentionOptions *self, gboolean ring);

G_END_DECLS
