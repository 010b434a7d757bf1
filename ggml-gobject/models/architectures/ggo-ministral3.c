/* Ministral 3, and the text half of Mistral's models that see: Llama, with queries that grow with
 * their position once that is past the context of the first training. */
#include "ggml-gobject/models/architectures/ggo-llama-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

typedef struct
{
  GgoLlama llama;
  double query_growth;
  gint64 first_context;
} Ministral3;

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  const GgoRotarySource source = { .base = 10000, .has_divisors = TRUE, .has_yarn_keys = TRUE };
  g_autofree char *type = ggo_checkpoint_dup_string (checkpoint, "model_type", NULL, "ministral3");
  gboolean is_older = g_str_equal (type, "mistral");
  Ministral3 *self = settings;
  GgoWindows *windows = &self->llama.windows;

  if (!is_older && !g_str_equal (type, "ministral3"))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         _ ("The text model's “model_type”, “%s”, is not supported"), type);
  if (!is_older && !checkpoint->is_gguf &&
      ggo_checkpoint_get_json (checkpoint, "rope_parameters|rope_scaling") == NULL)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "rope_parameters", NULL,
                           _ ("is missing"));

  *d = (GgoDimensions){ .n_kv_heads = 8,
                        .head_size = is_older ? 0 : 128,
                        .max_context = is_older ? 131072 : 262144,
                        .epsilon = is_older ? 1e-6 : 1e-5 };
  ggo_llama_configure_full (&self->llama, d, checkpoint, &source);
  ggo_llama_interleave (&self->llama, d, checkpoint);

  if (ggo_json_get (checkpoint->config, "sliding_window") != NULL || is_older)
    ggo_windows_read_size (windows, checkpoint);
  memset (windows->slides, TRUE, sizeof windows->slides);

  self->query_growth = ggo_checkpoint_get_double (
      checkpoint, "rope_scaling.llama_4_scaling_beta|rope_parameters.llama_4_scaling_beta",
      "attention.temperature_scale", 0);
  self->first_context =
      ggo_checkpoint_get_int (checkpoint,
                              "rope_scaling.original_max_position_embeddings|rope_parameters."
                              "original_max_position_embeddings",
                              "rope.scaling.original_context_length", d->max_context);
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  const Ministral3 *self = forward->settings;
  GgoLayers *layers = forward->layers;
  GgoHeads heads = ggo_llama_project (forward, x);

  if (self->query_growth > 0)
    {
      GgoTensor *scale = OP (floor_divide, forward->positions,
                             OP (new_scalar, GGO_DATA_TYPE_I32, (double) self->first_context));

      scale = OP (log, OP (add_scalar, OP (cast, scale, GGO_DATA_TYPE_F32), 1));
      scale = OP (add_scalar, OP (multiply_scalar, scale, self->query_growth), 1);
      heads.query = OP (multiply, heads.query, OP (expand_dims, scale, -1));
    }
  return ggo_llama_finish_layer (forward, x, heads);
}

const GgoArchitecture ggo_architecture_ministral3 = {
  .kind = GGO_ARCHITECTURE_DECODER,
  .model_types = "ministral3 mistral3",
  .gguf_name = "mistral3",
  .prefixes = "model. language_model. language_model.model. model.language_model.",
  .layer_prefix = "layers",
  .harmless = "v.* mm.* *vision_tower.* *multi_modal_projector.*",
  .embeddings = "embed_tokens",
  .settings_size = sizeof (Ministral3),
  .configure = configure,
  .layer = layer,
  .predict = ggo_llama_predict,
  .export = ggo_llama_export,
};
