#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

#define GGO_TYPE_SAMPLER (ggo_sampler_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_DERIVABLE_TYPE (GgoSampler, ggo_sampler, GGO, SAMPLER, GObject)

/**
 * GgoSamplerClass:
 * @parent_class: the parent class
 * @choose: picks the next token
 * @adjust: changes the logits before a token is picked. Since: 0.2
 *
 * What a [class@GGML.Sampler] subclass implements.
 */
struct _GgoSamplerClass
{
  GObjectClass parent_class;

  gboolean (*choose) (GgoSampler *self,
                      GgoTensor *logits,
                      GArray *tokens,
                      GCancellable *cancellable,
                      gint32 *token,
                      GError **error);
  GgoTensor *(*adjust) (GgoSampler *self,
                        GgoTensor *logits,
                        GArray *tokens,
                        GCancellable *cancellable,
                        GError **error);

  /*< private >*/
  GType thread_safe_type;
  gpointer padding[6];
};

GGO_AVAILABLE_IN_0_2
void ggo_sampler_class_set_thread_safe (GgoSamplerClass *klass);

GGO_AVAILABLE_IN_ALL
gint32 ggo_sampler_sample (GgoSampler *self,
                           GgoTensor *logits,
                           const gint32 *tokens,
                           gsize n_tokens,
                           GCancellable *cancellable,
                           GError **error);
GGO_AVAILABLE_IN_0_2
void ggo_sampler_fail (GgoSampler *self, const char *message);

G_END_DECLS
