/* PEFT's settings, and what they mean for a table of GgoLoraPairs. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/models/checkpoint/ggo-lora-file-private.h"

#define GGO_PEFT_CONFIG "adapter_config.json"

/* What follows the name of an adapted module in that of the module as it was. */
#define GGO_PEFT_WRAPPED ".base_layer"

typedef struct _GgoPeft GgoPeft;

/* Borrows @config, and refuses the settings that are not obeyed. */
GgoPeft *ggo_peft_new (const GgoJson *config, GCancellable *cancellable, GError **error);
void ggo_peft_free (GgoPeft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoPeft, ggo_peft_free)

/* Gives the pairs for “target_parameters” of experts their names and shapes. Some may be halves. */
gboolean ggo_peft_unfold_stacks (const GgoPeft *self,
                                 GHashTable *pairs,
                                 GCancellable *cancellable,
                                 GError **error);

/* Multiplies each pair's scale by its alpha. From here on, all pairs must be whole. */
gboolean ggo_peft_apply_alphas (const GgoPeft *self,
                                GHashTable *pairs,
                                GCancellable *cancellable,
                                GError **error);

/* Makes one pair of those that a layer's experts each have. */
gboolean ggo_peft_stack_experts (const GgoPeft *self,
                                 GHashTable *pairs,
                                 GCancellable *cancellable,
                                 GError **error);
