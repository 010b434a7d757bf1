/* Nemotron-H and Nemotron 3. A layer is just one block: Mamba2, attention without positions, a
 * feed-forward block without a gate, or experts of that form. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/models/architectures/ggo-architecture-private.h"
#include "ggml-gobject/models/layers/ggo-experts-private.h"
#include "ggml-gobject/models/layers/ggo-mamba-private.h"

#define LIST_KEY "layer_types|layers_block_type"
#define PATTERN_KEY "hybrid_override_pattern"
#define TYPES_KEY LIST_KEY "|" PATTERN_KEY
#define EXPERTS_MODULE "mixer.experts"

/* In the order of their letters in a pattern. */
typedef enum
{
  MAMBA,
  EXPERTS,
  ATTENTION,
  DENSE,
} LayerType;

static const char letters[] = "ME*-";
static const char *const type_names[] = { GGO_LINEAR_ATTENTION, "moe", GGO_FULL_ATTENTION, "mlp",
                                          NULL };

typedef struct
{
  guint8 types[GGO_MAX_LAYERS];
  gint64 inner_widths[GGO_MAX_LAYERS];
  GgoMamba mamba;
  GgoActivation activation;
  GgoLinearFlags mlp;

  GgoExperts experts;
  GgoSigmoidRouter router;
  gint64 shared_width;
  gint64 latent_width; /* if not 0, the experts work in a narrower space than the model */
} NemotronH;

/* Gives the number of a folder's layers, which no other setting counts for. */
static int
read_folder_types (guint8 *types, GgoCheckpoint *checkpoint)
{
  const GgoJson *list = ggo_checkpoint_get_json (checkpoint, LIST_KEY);
  g_autofree char *pattern = ggo_checkpoint_dup_string (checkpoint, PATTERN_KEY, NULL, "");
  gsize count = list != NULL ? ggo_json_length (list) : strlen (pattern);
  GgoDimensions d = { .n_layers = (int) MIN (count, GGO_MAX_LAYERS) };

  if (count == 0 || count > GGO_MAX_LAYERS || (list == NULL && strspn (pattern, letters) < count))
    {
      ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, TYPES_KEY, NULL,
                             _ ("does not give the types of 1 to %d layers"), GGO_MAX_LAYERS);
      return 1;
    }

  if (!ggo_layer_types_read (types, checkpoint, &d, LIST_KEY, type_names))
    for (gsize i = 0; i < count; i++)
      types[i] = (guint8) (strchr (letters, pattern[i]) - letters);
  return d.n_layers;
}

static gboolean
has_type (const guint8 *types, int n_layers, LayerType type)
{
  for (int i = 0; i < n_layers; i++)
    if (types[i] == type)
      return TRUE;
  return FALSE;
}

static gboolean
folder_has_experts (GgoCheckpoint *checkpoint)
{
  guint8 types[GGO_MAX_LAYERS] = { 0 };

  return has_type (types, read_folder_types (types, checkpoint), EXPERTS);
}

/* GGUF tells the types by which layers have key heads, and which an inner width. */
static void
exchange_types (NemotronH *self, GgoCheckpoint *checkpoint, GgoDimensions *d)
{
  guint8 lacks_attention[GGO_MAX_LAYERS];

  for (int i = 0; i < d->n_layers; i++)
    {
      lacks_attention[i] = self->types[i] != ATTENTION;
      self->inner_widths[i] = self->types[i] == DENSE     ? d->inner_width
                              : self->types[i] == EXPERTS ? self->experts.inner_width
                                                          : 0;
    }
  ggo_key_heads_exchange (lacks_attention, checkpoint, d);
  ggo_layer_sizes_exchange (self->inner_widths, checkpoint, d, "feed_forward_length");

  for (int i = 0; checkpoint->is_gguf && i < d->n_layers; i++)
    if (self->inner_widths[i] > 0)
      self->types[i] = self->experts.count > 0 ? EXPERTS : DENSE;
    else
      self->types[i] = lacks_attention[i] ? MAMBA : ATTENTION;
  if (self->experts.count > 0 && has_type (self->types, d->n_layers, DENSE))
    ggo_checkpoint_lose_setting (checkpoint, TYPES_KEY);

  for (int i = d->n_layers - 1; i > 0 && self->inner_widths[i] > 0; i--)
    d->n_shared_layers++;
}

static void
read_mamba (GgoMamba *self, GgoCheckpoint *checkpoint)
{
  static const GgoMambaKeys keys = {
    .n_heads = "mamba_num_heads",
    .n_groups = "mamba_n_groups|n_groups",
    .state_size = "ssm_state_size",
    .n_taps = "mamba_d_conv|conv_kernel",
    .activation = "mamba_hidden_act",
    .projection_bias = "use_bias",
    .conv_bias = "mamba_conv_bias|use_conv_bias",
  };
  const char *size_key = "mamba_head_dim";

  *self = (GgoMamba){ .n_heads = 128, .n_groups = 8, .state_size = 128 };
  ggo_mamba_read (self, checkpoint, &keys);
  ggo_mamba_read_width (self, checkpoint, size_key,
                        self->n_heads *
                            ggo_checkpoint_get_int (checkpoint, size_key, GGO_KEPT, 64));
}

static void
read_experts (NemotronH *self, GgoCheckpoint *checkpoint)
{
  self->experts = (GgoExperts){ .count = 8, .n_used = 2, .inner_width = 7688 };
  ggo_experts_read (&self->experts, checkpoint, "num_local_experts|n_routed_experts",
                    "moe_intermediate_size");
  ggo_sigmoid_router_read (&self->router, checkpoint, 1);
  self->shared_width = ggo_checkpoint_get_int (checkpoint, "moe_shared_expert_intermediate_size",
                                               "expert_shared_feed_forward_length", 7688);
  self->latent_width = ggo_checkpoint_get_int (checkpoint, "moe_latent_size", "moe_latent_size", 0);
  if (self->mlp != GGO_LINEAR_PLAIN)
    ggo_checkpoint_lose_setting (checkpoint, "mlp_bias");
}

static void
configure (gpointer settings, GgoDimensions *d, GgoCheckpoint *checkpoint)
{
  GgoDimensionKeys keys = ggo_usual_dimension_keys;
  NemotronH *self = settings;

  *d = (GgoDimensions){
    .inner_width = 21504, .n_kv_heads = 8, .head_size = 128, .max_context = 4096, .epsilon = 1e-5
  };
  if (!checkpoint->is_gguf)
    d->n_layers = read_folder_types (self->types, checkpoint);
  keys.n_layers = NULL;
  keys.epsilon = "layer_norm_epsilon";
  keys.vary_by_layer = TRUE;
  ggo_dimensions_read (d, checkpoint, &keys);
  ggo_checkpoint_keep_setting (checkpoint, "attention.layer_norm_epsilon",
                               g_variant_new_double (d->epsilon));

  read_mamba (&self->mamba, checkpoint);
  self->activation = ggo_activation_read (checkpoint, "mlp_hidden_act", "relu2");
  if (ggo_checkpoint_get_boolean (checkpoint, "mlp_bias", GGO_KEPT, checkpoint->is_gguf))
    self->mlp = GGO_LINEAR_BIAS;
  if (checkpoint->is_gguf ? ggo_checkpoint_get_int (checkpoint, NULL, "expert_count", 0) > 0
                          : has_type (self->types, d->n_layers, EXPERTS))
    read_experts (self, checkpoint);
  exchange_types (self, checkpoint, d);
}

static GgoTensor *
attend (GgoForward *forward, GgoTensor *x)
{
  const GgoAttention attention = { 0 };
  GgoHeads heads = ggo_attention_project_full (forward, x, "mixer", NULL, GGO_LINEAR_PLAIN);

  return ggo_attention_apply (&attention, forward, heads, "mixer.o_proj", GGO_LINEAR_PLAIN);
}

static GgoTensor *
feed_forward (GgoForward *forward, GgoTensor *x, gboolean is_shared)
{
  const NemotronH *self = forward->settings;
  GgoLayers *layers = forward->layers;

  x = ggo_layers_linear_full (
      layers, x, is_shared ? "mixer.shared_experts.up_proj" : "mixer.up_proj",
      is_shared ? "ffn_up_shexp" : "ffn_up",
      is_shared ? self->shared_width : self->inner_widths[layers->layer], self->mlp);
  x = ggo_layers_activate (layers, x, self->activation);
  return ggo_layers_linear_full (
      layers, x, is_shared ? "mixer.shared_experts.down_proj" : "mixer.down_proj",
      is_shared ? "ffn_down_shexp" : "ffn_down", forward->dimensions->width, self->mlp);
}

static GgoTensor *
project (const NemotronH *self,
         GgoLayers *layers,
         GgoTensor *x,
         GgoRouting routing,
         const char *part,
         const char *gguf,
         gint64 width)
{
  g_autofree char *spellings = g_strdup_printf ("%s *.%s.weight", part, part);
  GgoTensor *y = ggo_experts_multiply (&self->experts, layers, x, routing, EXPERTS_MODULE,
                                       spellings, gguf, width, GGO_LINEAR_PLAIN);

  return ggo_experts_adapt (&self->experts, layers, x, y, routing, EXPERTS_MODULE, part, gguf);
}

static GgoTensor *
mix_experts (GgoForward *forward, GgoTensor *x)
{
  const NemotronH *self = forward->settings;
  GgoLayers *layers = forward->layers;
  gint64 width = forward->dimensions->width;
  GgoRouting routing = ggo_experts_route_by_sigmoid (
      &self->experts, &self->router, layers, x, "mixer.gate", "mixer.gate.e_score_correction_bias");
  GgoTensor *y = x;

  if (self->latent_width > 0)
    y = ggo_layers_linear_full (layers, y, "mixer.fc1_latent_proj", "ffn_latent_down",
                                self->latent_width, self->mlp);
  y = project (self, layers, OP (expand_dims, y, -2), routing, "up_proj", "ffn_up_exps",
               self->experts.inner_width);
  y = ggo_layers_activate (layers, y, self->activation);
  y = project (self, layers, y, routing, "down_proj", "ffn_down_exps",
               self->latent_width > 0 ? self->latent_width : width);
  y = ggo_layers_name (layers, ggo_experts_combine (layers, y, routing), EXPERTS_MODULE);
  if (self->latent_width > 0)
    y = ggo_layers_linear_full (layers, y, "mixer.fc2_latent_proj", "ffn_latent_up", width,
                                self->mlp);
  return OP (add, y, feed_forward (forward, x, TRUE));
}

static GgoTensor *
mix (GgoForward *forward, GgoTensor *x)
{
  const NemotronH *self = forward->settings;

  switch (self->types[forward->layers->layer])
    {
    case MAMBA:
      return ggo_mamba_apply (&self->mamba, forward, x, "mixer");
    case ATTENTION:
      return attend (forward, x);
    case EXPERTS:
      return mix_experts (forward, ggo_forward_trim (forward, x));
    case DENSE:
    default:
      return feed_forward (forward, ggo_forward_trim (forward, x), FALSE);
    }
}

static GgoTensor *
layer (GgoForward *forward, GgoTensor *x)
{
  GgoLayers *layers = forward->layers;
  GgoTensor *y = mix (forward, ggo_layers_rms_norm (layers, x, "norm", "attn_norm", 0));

  return OP (add, ggo_forward_trim (forward, x), y);
}

static GgoTensor *
predict (GgoForward *forward, GgoTensor *x)
{
  x = ggo_layers_rms_norm (forward->layers, x, "norm_f", "output_norm", 0);
  return ggo_forward_predict (forward, x, FALSE);
}

#define PARTS                                                                                      \
  .kind = GGO_ARCHITECTURE_DECODER, .model_types = "nemotron_h", .prefixes = "backbone. model.",   \
  .layer_prefix = "layers", .harmless = "mtp.*", .embeddings = "embeddings", .has_experts = TRUE,  \
  .settings_size = sizeof (NemotronH), .configure = configure, .layer = layer, .predict = predict

const GgoArchitecture ggo_architecture_nemotron_h = {
  PARTS,
  .gguf_name = "nemotron_h",
};

const GgoArchitecture ggo_architecture_nemotron_h_moe = {
  PARTS,
  .gguf_name = "nemotron_h_moe",
  .fits = folder_has_experts,
};
