#include "ggml-gobject/models/layers/ggo-forward-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-logic.h"

#define OUTPUT "lm_head"

/* As in transformers, two matrices that differ stay apart whatever the flag says, and one that
 * is alone serves as both unless the flag forbids it. */
gboolean
ggo_tying_read (GgoCheckpoint *checkpoint, const char *name, gboolean usual)
{
  g_autofree char *embeddings = g_strconcat (name, ".weight", NULL);
  gboolean has_output = ggo_checkpoint_has (checkpoint, OUTPUT ".weight");

  if (checkpoint->is_gguf)
    return !ggo_checkpoint_has (checkpoint, "output.weight");

  if (!ggo_checkpoint_get_boolean (checkpoint, "/tie_word_embeddings|tie_word_embeddings", GGO_KEPT,
                                   usual || !has_output))
    {
      if (!has_output)
        ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "tie_word_embeddings", NULL,
                               _ ("is false, but the tensor “lm_head.weight” is missing"));
      return FALSE;
    }

  return !has_output || !ggo_checkpoint_has (checkpoint, embeddings) ||
         ggo_checkpoint_is_copy (checkpoint, embeddings, OUTPUT ".weight");
}

/* In PEFT, an adapter adds to the rows after their norm, and is scaled with them. */
static GgoTensor *
embed (GgoForward *forward, const char *name, gboolean normalizes, double scale)
{
  GgoLayers *layers = forward->layers;
  gboolean is_stored_as_output = layers->is_tied && !ggo_layers_has (layers, name, "token_embd") &&
                                 ggo_layers_has (layers, OUTPUT, NULL);
  GgoTensor *x;

  forward->embeddings = ggo_layers_table (layers, is_stored_as_output ? OUTPUT : name, "token_embd",
                                          GGO_ANY_LENGTH, forward->dimensions->width);
  x = ggo_layers_look_up (layers, forward->embeddings, forward->tokens);
  if (normalizes)
    x = OP (rms_norm, x, NULL, layers->epsilon);
  x = ggo_layers_adapt (layers, forward->tokens, x, name, "token_embd",
                        (GgoModule){ .n_outputs = forward->dimensions->width,
                                     .n_inputs = ggo_layers_get_length (forward->embeddings, -2),
                                     .is_table = TRUE });
  if (scale != 1)
    x = OP (multiply_scalar, x, scale);
  if (forward->given != NULL)
    x = OP (where, forward->is_given, ggo_forward_get_given (forward, 0), x);
  return ggo_layers_name (layers, x, name);
}

GgoTensor *
ggo_forward_embed (GgoForward *forward, const char *name)
{
  return embed (forward, name, FALSE, 1);
}

GgoTensor *
ggo_forward_embed_scaled (GgoForward *forward, const char *name, double scale)
{
  return embed (forward, name, FALSE, scale);
}

GgoTensor *
ggo_forward_embed_normalized (GgoForward *forward, const char *name)
{
  return embed (forward, name, TRUE, 1);
}

GgoTensor *
ggo_forward_mlp (GgoForward *forward,
                 GgoTensor *x,
                 const char *up,
                 const char *down,
                 GgoActivation activation,
                 GgoLinearFlags flags)
{
  const GgoDimensions *d = forward->dimensions;
  GgoLayers *layers = forward->layers;

  x = ggo_layers_linear_full (layers, x, up, "ffn_up", d->inner_width, flags);
  x = ggo_layers_activate (layers, x, activation);
  return ggo_layers_linear_full (layers, x, down, "ffn_down", d->width, flags);
}

GgoTensor *
ggo_forward_gated_mlp (GgoForward *forward,
                       GgoTensor *x,
                       GgoActivation activation,
                       GgoLinearFlags flags)
{
  return ggo_layers_gated_mlp (forward->layers, x, "mlp", "", forward->dimensions->inner_width,
                               activation, flags);
}

GgoTensor *
ggo_forward_predict (GgoForward *forward, GgoTensor *x, gboolean has_bias)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *matrix = forward->embeddings, *y;

  if (!layers->is_tied)
    matrix = ggo_layers_table (layers, OUTPUT, "output", ggo_layers_get_length (matrix, -2),
                               forward->dimensions->width);

  y = OP (matmul, x, OP (transpose, matrix));
  if (!layers->is_tied)
    y = ggo_layers_apply_factors (layers, y, "output.weight", 1, NULL);
  x = ggo_layers_adapt (layers, x, y, OUTPUT, "output",
                        (GgoModule){ .n_outputs = ggo_layers_get_length (matrix, -2),
                                     .n_inputs = forward->dimensions->width });
  if (has_bias || layers->checkpoint->is_gguf)
    x = ggo_layers_add_bias (layers, x, OUTPUT, "output");
  return ggo_layers_name (layers, x, OUTPUT);
}
