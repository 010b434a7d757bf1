/* An architecture names each weight for folders and for GGUF. So building its graph once tells
 * which weights there are and what to call them; only the settings are listed here. */
#include "ggml-gobject/models/convert/ggo-export-private.h"

#include "ggml-gobject/models/architectures/ggo-bert-private.h"
#include "ggml-gobject/models/encoder/ggo-encoder-private.h"
#include "ggml-gobject/models/language/ggo-decoder-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-export-private.h"

#include <math.h>

#define GEMMA_PERIOD 6
#define GEMMA_27B_LAYERS 62

/* What GGUF implies for an architecture. */
typedef struct
{
  const GgoArchitecture *architecture; /* NULL for BERT */
  const char *name;
  GgoActivation activation;
  gboolean has_rms_norm;
} Family;

static const Family families[] = {
  { &ggo_architecture_gpt2, "gpt2", GGO_ACTIVATION_GELU_TANH, FALSE },
  { &ggo_architecture_phi2, "phi2", GGO_ACTIVATION_GELU_TANH, FALSE },
  { &ggo_architecture_llama, "llama", GGO_ACTIVATION_SILU, TRUE },
  { &ggo_architecture_qwen2, "qwen2", GGO_ACTIVATION_SILU, TRUE },
  { &ggo_architecture_qwen3, "qwen3", GGO_ACTIVATION_SILU, TRUE },
  { &ggo_architecture_gemma3, "gemma3", GGO_ACTIVATION_GELU_TANH, TRUE },
  { NULL, "bert", GGO_ACTIVATION_GELU, FALSE },
};

typedef struct
{
  const Family *family;
  const GgoDimensions *dimensions;
  GgoLayers *layers; /* its builder keeps the first error */
  GgoWeightWriter *writer;
} Export;

static void
refuse (Export *self, const char *what)
{
  if (self->layers->builder.error == NULL)
    g_set_error (&self->layers->builder.error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 "GGUF cannot hold this model's %s, so the file would compute something else",
                 what);
}

/* Consumes the floating @value. */
static void
set (Export *self, const char *section, const char *name, GVariant *value)
{
  g_autoptr (GVariant) own = g_variant_ref_sink (value);
  g_autofree char *key = g_strconcat (section, ".", name, NULL);

  if (self->layers->builder.error == NULL)
    ggo_weight_writer_set_metadata (self->writer, key, own, &self->layers->builder.error);
}

static void
set_int (Export *self, const char *name, gint64 value)
{
  set (self, self->family->name, name, g_variant_new_uint32 ((guint32) value));
}

static void
set_double (Export *self, const char *name, double value)
{
  set (self, self->family->name, name, g_variant_new_double (value));
}

static void
replace (Export *self, const char *name, GgoTensor *tensor)
{
  g_hash_table_insert (self->layers->exported, g_strdup (name), g_object_ref (tensor));
}

/* Only Gemma has a window in GGUF. Within a context of its size, a window hides nothing. */
static gint64
get_context_length (Export *self)
{
  const GgoDimensions *d = self->dimensions;

  if (self->family->architecture != &ggo_architecture_gemma3 && d->window > 0 &&
      memchr (d->slides, TRUE, (gsize) d->n_layers) != NULL)
    return MIN (d->max_context, d->window);
  return d->max_context;
}

static void
export_sizes (Export *self)
{
  const GgoDimensions *d = self->dimensions;

  if (d->activation != self->family->activation)
    refuse (self, "activation");

  set (self, "general", "architecture", g_variant_new_string (self->family->name));
  set_int (self, "block_count", d->n_layers);
  set_int (self, "context_length", get_context_length (self));
  set_int (self, "embedding_length", d->width);
  set_int (self, "feed_forward_length", d->inner_width);
  set_int (self, "attention.head_count", d->n_heads);
  set_int (self, "attention.head_count_kv", d->n_kv_heads);
  set_int (self, "attention.key_length", d->head_size);
  set_int (self, "attention.value_length", d->head_size);
  set_double (self,
              self->family->has_rms_norm ? "attention.layer_norm_rms_epsilon"
                                         : "attention.layer_norm_epsilon",
              d->epsilon);
}

static void
export_rotary (Export *self)
{
  const GgoRotary *rotary = &self->dimensions->rotary;
  GgoRotary plain = { .n_pairs = rotary->n_pairs, .base = rotary->base, .factor = 1 };
  GgoLayers *layers = self->layers;

  if (rotary->n_pairs == 0)
    return;
  if (2 * rotary->n_pairs != self->dimensions->head_size &&
      self->family->architecture != &ggo_architecture_phi2)
    refuse (self, "partial rotation");

  set_int (self, "rope.dimension_count", 2 * rotary->n_pairs);
  set_double (self, "rope.freq_base", rotary->base);

  if (rotary->by_wavelength && self->family->architecture != &ggo_architecture_llama)
    refuse (self, "RoPE scaling");
  else if (rotary->by_wavelength)
    replace (self, "rope_freqs.weight",
             OP (divide, ggo_rotary_build (&plain, layers->checkpoint, &layers->builder),
                 ggo_rotary_build (rotary, layers->checkpoint, &layers->builder)));
  else if (rotary->factor != 1)
    {
      set (self, self->family->name, "rope.scaling.type", g_variant_new_string ("linear"));
      set_double (self, "rope.scaling.factor", rotary->factor);
    }
}

/* GGUF's Llama rotates neighbours, where the folder's pairs each half of a head with the other. */
static void
interleave (Export *self, int layer, const char *part, const char *parameter)
{
  g_autofree char *name = g_strdup_printf ("blk.%d.%s.%s", layer, part, parameter);
  GgoTensor *x = g_hash_table_lookup (self->layers->exported, name);
  GgoLayers *layers = self->layers;
  const gint64 *shape;
  gint64 head_size = self->dimensions->head_size;
  gsize rank;

  if (x == NULL)
    return;

  shape = ggo_tensor_get_shape (x, &rank);
  x = OP (reshape, x, GGO_DIMS (shape[0] / head_size, 2, head_size / 2, -1));
  replace (self, name, OP (reshape, OP (swapaxes, x, 1, 2), shape, rank));
}

static void
export_llama (Export *self)
{
  for (int i = 0; i < self->dimensions->n_layers && self->layers->builder.error == NULL; i++)
    {
      interleave (self, i, "attn_q", "weight");
      interleave (self, i, "attn_q", "bias");
      interleave (self, i, "attn_k", "weight");
      interleave (self, i, "attn_k", "bias");
    }
}

static void
export_gemma (Export *self)
{
  const GgoDimensions *d = self->dimensions;
  gint64 scalar = d->n_layers == GEMMA_27B_LAYERS ? d->width / d->n_heads : d->head_size;

  if (fabs (d->attention_scale * sqrt ((double) scalar) - 1) > 1e-9)
    refuse (self, "“query_pre_attn_scalar”");
  for (int i = 0; i < d->n_layers; i++)
    if (d->slides[i] != (d->window > 0 && (i + 1) % GEMMA_PERIOD != 0))
      refuse (self, "pattern of sliding windows");

  set_int (self, "attention.sliding_window", d->window);
  set_double (self, "rope.freq_base_swa", d->sliding_rotary.base);
  if (d->logit_cap > 0)
    set_double (self, "final_logit_softcapping", d->logit_cap);
}

static void
export_decoder (Export *self, GgoDecoder *decoder, GPtrArray *cache, GgoPass *pass)
{
  const GgoDimensions *d = self->dimensions;

  pass->dimensions = d;
  pass->cache = (GgoTensor *const *) cache->pdata;
  ggo_pass_build (pass, decoder->architecture, 1);
  export_rotary (self);

  if (decoder->architecture == &ggo_architecture_llama)
    export_llama (self);
  if (decoder->architecture == &ggo_architecture_gemma3)
    export_gemma (self);
  else if (d->attention_scale != 0 || d->scales_by_layer)
    refuse (self, "scaling of attention");
}

static void
export_encoder (Export *self, GgoEncoder *encoder)
{
  /* GGUF's numbers for them. */
  static const int poolings[] = {
    [GGO_POOLING_MEAN] = 1, [GGO_POOLING_FIRST] = 2, [GGO_POOLING_LAST] = 3
  };
  GgoLayers *layers = self->layers;
  GgoTensor *types;

  ggo_bert_build (layers, self->dimensions,
                  OP (new_input, "tokens", GGO_DATA_TYPE_I32, GGO_DIMS (1, 1)),
                  OP (new_input, "mask", GGO_DATA_TYPE_BOOL, GGO_DIMS (1, 1)));

  if (encoder->pooling.mode >= G_N_ELEMENTS (poolings))
    refuse (self, "pooling");
  else
    set_int (self, "pooling_type", poolings[encoder->pooling.mode]);
  set (self, "bert", "attention.causal", g_variant_new_boolean (FALSE));

  types = g_hash_table_lookup (layers->exported, "token_types.weight");
  if (types != NULL)
    set (self, "tokenizer.ggml", "token_type_count",
         g_variant_new_uint32 ((guint32) ggo_layers_get_length (types, -2)));
}

static const Family *
find_family (const GgoArchitecture *architecture, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    if (families[i].architecture == architecture)
      return &families[i];

  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
               "The architecture “%s” cannot be written as GGUF", architecture->names);
  return NULL;
}

/* One of @decoder and @encoder is NULL. Collects the weights in @weights. */
static gboolean
export_model (GgoDecoder *decoder,
              GgoEncoder *encoder,
              GgoWeightWriter *writer,
              GHashTable *weights,
              GError **error)
{
  const GgoDimensions *d = decoder != NULL ? &decoder->dimensions : &encoder->dimensions;
  GgoPass pass = { .layers = GGO_LAYERS_INIT (
                       decoder != NULL ? decoder->checkpoint : encoder->checkpoint, d->epsilon) };
  Export self = { find_family (decoder != NULL ? decoder->architecture : NULL, error), d,
                  &pass.layers, writer };
  g_autoptr (GPtrArray) cache = NULL;
  gboolean ok;

  if (self.family == NULL ||
      (decoder != NULL && (cache = ggo_decoder_new_cache (decoder, 1, error)) == NULL))
    return FALSE;

  pass.layers.exported = weights;
  export_sizes (&self);
  if (decoder != NULL)
    export_decoder (&self, decoder, cache, &pass);
  else
    export_encoder (&self, encoder);

  ok = ggo_builder_check (&pass.layers.builder, error);
  ggo_layers_clear (&pass.layers);
  return ok;
}

GHashTable *
ggo_export_folder (const GgoLoadSettings *settings,
                   GgoWeightWriter *writer,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GgoCheckpoint) checkpoint = ggo_checkpoint_open (settings, TRUE, cancellable, error);
  g_autoptr (GHashTable) weights =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_autoptr (GgoDecoder) decoder = NULL;
  g_autoptr (GgoEncoder) encoder = NULL;
  gint64 n_tokens;

  if (checkpoint == NULL)
    return NULL;

  if (g_str_equal (checkpoint->architecture, "bert"))
    encoder = ggo_encoder_load (settings, TRUE, cancellable, error);
  else
    decoder = ggo_decoder_load (settings, TRUE, cancellable, error);
  if ((decoder == NULL && encoder == NULL) ||
      !export_model (decoder, encoder, writer, weights, error))
    return NULL;

  n_tokens = ggo_layers_get_length (g_hash_table_lookup (weights, "token_embd.weight"), -2);
  if (!ggo_tokenizer_export (decoder != NULL ? decoder->tokenizer : encoder->tokenizer,
                             settings->file, (gint32) n_tokens, writer, cancellable, error))
    return NULL;
  return g_steal_pointer (&weights);
}
