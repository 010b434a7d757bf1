#pragma once

#include "ggml-gobject/core/ops/options/ggo-attention-options.h"
#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

/**
 * GgoRopePairing:
 * @GGO_ROPE_PAIRING_INVALID: no pairing; using it is an error
 * @GGO_ROPE_PAIRING_HALVES: of `n` pairs, pair `i` is elements `i` and `i + n`, as in GPT-NeoX and
 *   in Hugging Face's Llama checkpoints
 * @GGO_ROPE_PAIRING_ADJACENT: pair `i` is elements `2i` and `2i + 1`, as in GPT-J and in Llama's
 *   GGUF files
 *
 * Which elements [method@GGML.Tensor.rope] turns together.
 */
typedef enum
{
  GGO_ROPE_PAIRING_INVALID,
  GGO_ROPE_PAIRING_HALVES,
  GGO_ROPE_PAIRING_ADJACENT,
} GgoRopePairing;

GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_softmax (GgoTensor *self, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_log_softmax (GgoTensor *self, int axis, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_layer_norm (GgoTensor *self,
                                  GgoTensor *weight,
                                  GgoTensor *bias,
                                  double epsilon,
                                  GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_rms_norm (GgoTensor *self, GgoTensor *weight, double epsilon, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_rope (GgoTensor *self,
                            GgoTensor *positions,
                            GgoTensor *frequencies,
                            GgoRopePairing pairing,
                            GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_tensor_attention (GgoTensor *self,
                                 GgoTensor *key,
                                 GgoTensor *value,
                                 GgoAttentionOptions *options,
                                 GError **error);
GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_tensor_linear_attention (GgoTensor *self,
                                        GgoTensor *key,
                                        GgoTensor *value,
                                        GgoTensor *state,
                                        GgoTensor *log_decay,
                                        GgoTensor *beta,
                                        GError **error);

G_END_DECLS
