/* Whisper's graphs: from samples to what the decoder attends to, and from tokens to logits. */
#include "ggml-gobject/models/speech/ggo-whisper-private.h"

#include "ggml-gobject/core/ops/ggo-tensor-audio.h"
#include "ggml-gobject/core/ops/ggo-tensor-vision.h"
#include "ggml-gobject/models/speech/ggo-speech-buffer-private.h"

#define EPSILON 1e-5
#define KERNEL_SIZE 3

/* Features are cut off this many powers of ten below the loudest. */
#define DYNAMIC_RANGE 8

static void
enter (GgoWhisper *self, GgoLayers *layers, const GgoWhisperStack *stack, int layer)
{
  layers->checkpoint = self->checkpoint;
  layers->epsilon = EPSILON;
  layers->is_tied = self->is_tied;
  layers->layer_prefix = stack == &self->encoder ? "encoder.layers" : "decoder.layers";
  layers->gguf_prefix = stack == &self->encoder ? "enc.blk" : "dec.blk";
  layers->layer = layer;
}

/* Gives [mels, frames]. */
static GgoTensor *
extract_features (GgoWhisper *self, GgoLayers *layers, GgoTensor *samples)
{
  GgoTensor *x = OP (log_mel_spectrogram, samples, GGO_SPEECH_RATE, GGO_WHISPER_FFT_SIZE,
                     GGO_WHISPER_HOP, (int) self->n_mels);
  GgoTensor *loudest;

  x = OP (slice, x, -1, 0, -1, 1);
  loudest = OP (max, x, (const int[]){ 0, 1 }, 2, FALSE);
  x = OP (maximum, x, OP (add_scalar, loudest, -DYNAMIC_RANGE));
  return ggo_layers_name (layers, OP (divide_scalar, OP (add_scalar, x, 4), 4), "input_features");
}

/* The two convolutions are numbered by their strides. */
static GgoTensor *
convolve (GgoWhisper *self, GgoLayers *layers, GgoTensor *x, int stride)
{
  g_autoptr (GgoWindowOptions) options = ggo_window_options_new ();
  GgoTensor *parameters[2];

  for (int i = 0; i < 2; i++)
    {
      const char *kind = i == 0 ? "weight" : "bias";
      g_autofree char *name = g_strdup_printf ("encoder.conv%d.%s", stride, kind);
      g_autofree char *gguf = g_strdup_printf ("enc.conv%d.%s", stride, kind);
      const gint64 shape[] = { self->width, ggo_layers_get_length (x, -2), KERNEL_SIZE };

      parameters[i] = ggo_layers_get (layers, name, gguf, shape, i == 0 ? 3 : 1);
    }

  ggo_window_options_set_strides (options, GGO_DIMS (stride));
  ggo_window_options_set_padding (options, GGO_DIMS (KERNEL_SIZE / 2, KERNEL_SIZE / 2));
  return OP (gelu,
             OP (conv, x, OP (cast, parameters[0], GGO_DATA_TYPE_F32), parameters[1], options));
}

static GgoTensor *
split_heads (GgoWhisper *self, GgoLayers *layers, const GgoWhisperStack *stack, GgoTensor *x)
{
  return ggo_layers_split_heads (layers, x, self->width / stack->n_heads);
}

static GgoTensor *
project (GgoWhisper *self,
         GgoLayers *layers,
         const GgoWhisperStack *stack,
         GgoTensor *x,
         const char *name,
         const char *gguf)
{
  return split_heads (self, layers, stack, ggo_layers_linear (layers, x, name, gguf, self->width));
}

/* @step is NULL in the encoder. */
static GgoTensor *
attend_to_self (GgoWhisper *self, GgoLayers *layers, GgoTensor *x, const GgoWhisperStep *step)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  const GgoWhisperStack *stack = step != NULL ? &self->decoder : &self->encoder;
  GgoTensor *y = ggo_layers_layer_norm (layers, x, "self_attn_layer_norm", "attn_norm");
  GgoTensor *queries = project (self, layers, stack, y, "self_attn.q_proj", "attn_q");
  GgoTensor *keys = project (self, layers, stack, y, "self_attn.k_proj", "attn_k");
  GgoTensor *values = project (self, layers, stack, y, "self_attn.v_proj", "attn_v");

  ggo_attention_options_set_causal (options, step != NULL);
  if (step != NULL && step->text != NULL)
    {
      keys = OP (write, step->text[layers->layer].keys, keys, step->start, 1);
      values = OP (write, step->text[layers->layer].values, values, step->start, 1);
      ggo_attention_options_set_length (options, step->end);
    }

  y = ggo_layers_join_heads (layers, OP (attention, queries, keys, values, options));
  return OP (add, x,
             ggo_layers_linear (layers, y, "self_attn.out_proj", "attn_output", self->width));
}

static GgoTensor *
attend_to_audio (GgoWhisper *self, GgoLayers *layers, GgoTensor *x, const GgoWhisperStep *step)
{
  g_autoptr (GgoAttentionOptions) options = ggo_attention_options_new ();
  const GgoKeysAndValues *audio = &step->audio[layers->layer];
  GgoTensor *y = ggo_layers_layer_norm (layers, x, "encoder_attn_layer_norm", "cross_attn_norm");

  y = ggo_layers_linear (layers, y, "encoder_attn.q_proj", "cross_attn_q", self->width);
  if (step->queries != NULL)
    step->queries[layers->layer] = y;

  ggo_attention_options_set_length (options, step->audio_length);
  y = OP (attention, split_heads (self, layers, &self->decoder, y), audio->keys, audio->values,
          options);
  return OP (add, x,
             ggo_layers_linear (layers, ggo_layers_join_heads (layers, y), "encoder_attn.out_proj",
                                "cross_attn_output", self->width));
}

static GgoTensor *
feed_forward (GgoWhisper *self, GgoLayers *layers, const GgoWhisperStack *stack, GgoTensor *x)
{
  GgoTensor *y = ggo_layers_layer_norm (layers, x, "final_layer_norm", "ffn_norm");

  y = ggo_layers_linear (layers, y, "fc1", "ffn_up", stack->inner_width);
  y = ggo_layers_activate (layers, y, self->activation);
  y = ggo_layers_linear (layers, y, "fc2", "ffn_down", self->width);
  return ggo_layers_name (layers, OP (add, x, y), NULL);
}

void
ggo_whisper_encode (GgoWhisper *self,
                    GgoLayers *layers,
                    GgoTensor *samples,
                    GgoKeysAndValues *audio)
{
  GgoTensor *x, *positions;

  enter (self, layers, &self->encoder, -1);
  x = OP (expand_dims, extract_features (self, layers, samples), 0);
  x = OP (transpose, OP (squeeze, convolve (self, layers, convolve (self, layers, x, 1), 2), 0));

  positions = ggo_layers_table (layers, "encoder.embed_positions", "enc.position_embd",
                                GGO_WHISPER_N_POSITIONS, self->width);
  positions = OP (slice, positions, 0, 0, ggo_layers_get_length (x, -2), 1);
  x = OP (add, x, OP (cast, positions, GGO_DATA_TYPE_F32));

  for (int i = 0; i < self->encoder.n_layers && layers->builder.error == NULL; i++)
    {
      enter (self, layers, &self->encoder, i);
      x = feed_forward (self, layers, &self->encoder, attend_to_self (self, layers, x, NULL));
    }
  enter (self, layers, &self->encoder, -1);
  x = ggo_layers_layer_norm (layers, x, "encoder.layer_norm", "enc.output_norm");

  for (int i = 0; i < self->decoder.n_layers; i++)
    {
      enter (self, layers, &self->decoder, i);
      audio[i] = (GgoKeysAndValues){
        project (self, layers, &self->decoder, x, "encoder_attn.k_proj", "cross_attn_k"),
        project (self, layers, &self->decoder, x, "encoder_attn.v_proj", "cross_attn_v"),
      };
    }
}

static GgoTensor *
get_embeddings (GgoWhisper *self, GgoLayers *layers)
{
  return ggo_layers_table (layers, "decoder.embed_tokens", "token_embd", self->vocabulary_size,
                           self->width);
}

GgoTensor *
ggo_whisper_decode (GgoWhisper *self, GgoLayers *layers, const GgoWhisperStep *step)
{
  GgoTensor *x, *positions;

  enter (self, layers, &self->decoder, -1);
  positions = ggo_layers_table (layers, "decoder.embed_positions", "dec.position_embd",
                                self->context_length, self->width);
  x = OP (add, ggo_layers_look_up (layers, get_embeddings (self, layers), step->tokens),
          ggo_layers_look_up (layers, positions, step->positions));

  for (int i = 0; i < self->decoder.n_layers; i++)
    {
      enter (self, layers, &self->decoder, i);
      x = attend_to_audio (self, layers, attend_to_self (self, layers, x, step), step);
      x = feed_forward (self, layers, &self->decoder, x);
    }
  enter (self, layers, &self->decoder, -1);
  return ggo_layers_layer_norm (layers, x, "decoder.layer_norm", "dec.output_norm");
}

GgoTensor *
ggo_whisper_predict (GgoWhisper *self, GgoLayers *layers, GgoTensor *x)
{
  GgoTensor *matrix = self->is_tied ? get_embeddings (self, layers)
                                    : ggo_layers_table (layers, "proj_out", "output",
                                                        self->vocabulary_size, self->width);

  return ggo_layers_name (layers, OP (matmul, x, OP (transpose, matrix)), "logits");
}

GgoTensor *
ggo_whisper_build_logits (GgoWhisper *self,
                          GgoLayers *layers,
                          GgoTensor *samples,
                          GgoTensor *tokens)
{
  g_autofree GgoKeysAndValues *audio = g_new (GgoKeysAndValues, (gsize) self->decoder.n_layers);
  const GgoWhisperStep step = {
    .tokens = tokens,
    .positions = ggo_builder_range (&layers->builder, ggo_layers_get_length (tokens, -1)),
    .audio = audio,
  };

  ggo_whisper_encode (self, layers, samples, audio);
  return ggo_whisper_predict (self, layers, ggo_whisper_decode (self, layers, &step));
}
