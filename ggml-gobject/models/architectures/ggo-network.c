#include "ggml-gobject/models/architectures/ggo-network-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

/* Constants that older versions of transformers saved with the weights of every family. */
#define BUFFERS "*.inv_freq *.cos_cached *.sin_cached *position_ids"

/* What transformers or llama.cpp do for any family, and we for none. */
static void
refuse_common_settings (GgoNetwork *self)
{
  GgoCheckpoint *checkpoint = self->checkpoint;
  g_autoptr (GVariant) hadamard =
      ggo_checkpoint_get_metadata (checkpoint, "prism.hadamard.version");

  if (!self->architecture->has_experts)
    ggo_checkpoint_require (checkpoint, NULL, "expert_count", 0);

  if (!self->architecture->has_layer_config &&
      ggo_json_length (ggo_checkpoint_get_json (checkpoint, "per_layer_config")) > 0)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "per_layer_config", NULL,
                           _ ("is not supported"));
  if (hadamard != NULL)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         _ ("Rotated weights (“prism.hadamard.version”) are not supported"));
}

static gboolean build_any (GgoNetwork *self, GgoLayers *layers, GError **error);

/* What fails here fails again when the first plan is built. */
static void
survey_weights (GgoNetwork *self)
{
  g_auto (GgoLayers) layers = { 0 };

  build_any (self, &layers, NULL);
  ggo_checkpoint_end_survey (self->checkpoint);
}

GgoNetwork *
ggo_network_new (GgoCheckpoint *checkpoint, GgoArchitectureKind kind, GError **error)
{
  const GgoArchitecture *architecture = ggo_architecture_require (checkpoint, kind, error);
  g_autoptr (GgoNetwork) self = NULL;

  if (architecture == NULL)
    return NULL;

  self = g_new0 (GgoNetwork, 1);
  self->architecture = architecture;
  self->checkpoint = checkpoint;
  self->settings = g_malloc0 (architecture->settings_size);

  if (!checkpoint->is_gguf)
    ggo_checkpoint_set_prefixes (checkpoint, architecture->prefixes);
  refuse_common_settings (self);
  architecture->configure (self->settings, &self->dimensions, checkpoint);
  ggo_checkpoint_require (checkpoint, "is_causal|/is_causal", "attention.causal",
                          !self->dimensions.is_bidirectional);

  self->is_tied = kind == GGO_ARCHITECTURE_ENCODER ||
                  (checkpoint->error == NULL &&
                   ggo_tying_read (checkpoint, architecture->embeddings, architecture->is_tied));
  if (checkpoint->error == NULL && ggo_checkpoint_begin_survey (checkpoint))
    survey_weights (self);
  return ggo_checkpoint_check (checkpoint, error) ? g_steal_pointer (&self) : NULL;
}

void
ggo_network_free (GgoNetwork *self)
{
  g_free (self->settings);
  g_free (self);
}

const char *
ggo_network_find_head (GgoNetwork *self)
{
  return ggo_checkpoint_find (self->checkpoint, self->architecture->heads);
}

static void
refuse_unused (GgoNetwork *self, GError **error)
{
  const GgoArchitecture *architecture = self->architecture;
  GgoCheckpoint *checkpoint = self->checkpoint;
  const GgoDimensions *d = &self->dimensions;
  g_autoptr (GString) harmless = g_string_new (BUFFERS);
  const char *name;

  if (architecture->harmless != NULL)
    g_string_append_printf (harmless, " %s", architecture->harmless);
  if (architecture->heads != NULL)
    g_string_append_printf (harmless, " %s", architecture->heads);
  for (int i = 0; i < d->n_draft_layers; i++)
    g_string_append_printf (harmless, " blk.%d.* *%s.%d.*", d->n_layers + i,
                            architecture->layer_prefix, d->n_layers + i);

  name = ggo_checkpoint_find_unused (checkpoint, harmless->str);
  if (name != NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 n_ ("The tensor “%s” has no place in a “%s” model of %d layer. The model is not "
                     "what its settings say, or is a variant that is not supported",
                     "The tensor “%s” has no place in a “%s” model of %d layers. The model is not "
                     "what its settings say, or is a variant that is not supported",
                     self->dimensions.n_layers),
                 name, checkpoint->architecture, self->dimensions.n_layers);
}

/* @forward has its inputs. */
static GgoTensor *
build (GgoNetwork *self, GgoForward *forward)
{
  const GgoArchitecture *architecture = self->architecture;
  g_autoptr (GHashTable) frequencies = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) states = g_ptr_array_new ();
  g_autofree gpointer scratch = g_malloc0 (architecture->scratch_size);
  GgoLayers *layers = forward->layers;
  GgoTensor *x;

  forward->settings = self->settings;
  forward->scratch = scratch;
  forward->states = states;
  forward->frequencies = frequencies;
  layers->checkpoint = self->checkpoint;
  layers->epsilon = self->dimensions.epsilon;
  layers->is_tied = self->is_tied;
  layers->layer_prefix = architecture->layer_prefix;
  layers->layer = -1;

  x = architecture->embed != NULL ? architecture->embed (forward)
                                  : ggo_forward_embed (forward, architecture->embeddings);
  for (int i = 0; i < self->dimensions.n_layers && layers->builder.error == NULL; i++)
    {
      layers->layer = i;
      x = architecture->layer (forward, x);

      /* An encoder's layer ends in a norm, whose name stays. */
      if (architecture->kind == GGO_ARCHITECTURE_DECODER)
        x = ggo_forward_add_deep_rows (forward, ggo_layers_name (layers, x, NULL));
    }
  layers->layer = -1;

  if (architecture->predict != NULL)
    {
      x = architecture->predict (forward, x);
      x = ggo_layers_name (layers, ggo_layers_get_length (x, -2) == 1 ? OP (squeeze, x, 0) : x,
                           "logits");
    }
  if (self->head != NULL)
    x = self->head (forward, x, self->head_data);
  if (layers->builder.error == NULL && !ggo_checkpoint_is_sealed (self->checkpoint))
    refuse_unused (self, &layers->builder.error);
  if (layers->builder.error == NULL && layers->exported != NULL && architecture->export != NULL)
    architecture->export(forward);
  return x;
}

gsize
ggo_network_decode (GgoNetwork *self,
                    GgoLayers *layers,
                    const GgoBatch *batch,
                    GgoTensor *outputs[2])
{
  g_autoptr (GPtrArray) writes = g_ptr_array_new ();
  GgoForward forward = { .layers = layers,
                         .dimensions = &self->dimensions,
                         .batch = batch,

                         .writes = writes };

  ggo_forward_add_inputs (&forward);
  outputs[0] = build (self, &forward);
  if (writes->len == 0)
    return 1;

  outputs[1] = OP (concat, (GgoTensor **) writes->pdata, writes->len, 0);
  return 2;
}

GgoTensor *
ggo_network_encode (GgoNetwork *self,
                    GgoLayers *layers,
                    GgoTensor *tokens,
                    GgoTensor *mask,
                    GgoTensor *types)
{
  GgoForward forward = { .layers = layers,
                         .dimensions = &self->dimensions,
                         .tokens = tokens,
                         .mask = mask,
                         .types = types };

  forward.positions = ggo_builder_range (&layers->builder, ggo_layers_get_length (tokens, -1));
  return build (self, &forward);
}

/* Each weight is named for folders and for GGUF, so any one graph tells all about them. */
static gboolean
build_any (GgoNetwork *self, GgoLayers *layers, GError **error)
{
  const GgoCacheSettings settings = { .type = GGO_DATA_TYPE_F32, .length = 1 };
  g_autoptr (GgoCache) cache = ggo_cache_new (&settings, NULL, NULL);
  const GgoBatch batch = { .spans = &(GgoSpan){ .cache = cache, .n_rows = 1, .n_logits = 1 },
                           .n_spans = 1 };
  GgoTensor *outputs[2];

  if (self->architecture->kind == GGO_ARCHITECTURE_ENCODER)
    ggo_network_encode (self, layers, OP (new_input, "tokens", GGO_DATA_TYPE_I32, GGO_DIMS (1, 1)),
                        OP (new_input, "mask", GGO_DATA_TYPE_BOOL, GGO_DIMS (1, 1)), NULL);
  else
    ggo_network_decode (self, layers, &batch, outputs);
  return ggo_builder_check (&layers->builder, error);
}

GHashTable *
ggo_network_export (GgoNetwork *self, GError **error)
{
  g_autoptr (GHashTable) weights =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_auto (GgoLayers) layers = { .exported = weights };

  if (!build_any (self, &layers, error))
    return NULL;
  if (self->checkpoint->lost_setting == NULL)
    return g_steal_pointer (&weights);

  g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
               _ ("GGUF cannot hold this model's “%s”, so the file would compute something else"),
               self->checkpoint->lost_setting);
  return NULL;
}

/* Training often adapts a vision tower as well. */
static gboolean
is_harmless (GgoNetwork *self, const char *module)
{
  const char *harmless = self->architecture->harmless;
  g_auto (GStrv) patterns = g_strsplit (harmless != NULL ? harmless : "", " ", 0);

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    if (g_pattern_match_simple (*pattern, module))
      return TRUE;
  return FALSE;
}

GgoLora *
ggo_network_fit_lora (GgoNetwork *self,
                      const GgoLoraFile *file,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GgoLora) lora = ggo_lora_new ();
  g_auto (GgoModules) modules = { 0 };
  g_auto (GgoLayers) layers = { .modules = &modules };
  GHashTableIter iter;
  gpointer name, pair;

  if (file->architecture != NULL &&
      !g_str_equal (file->architecture, self->architecture->gguf_name))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The adapter is for a “%s” model, but this is a “%s” one"),
                   file->architecture, self->architecture->gguf_name);
      return NULL;
    }

  ggo_modules_init (&modules);
  if (!build_any (self, &layers, error))
    return NULL;

  g_hash_table_iter_init (&iter, file->pairs);
  while (g_hash_table_iter_next (&iter, &name, &pair))
    {
      const GgoModule *module =
          file->architecture != NULL
              ? g_hash_table_lookup (modules.by_gguf_name, name)
              : ggo_modules_find (&modules, self->architecture->prefixes, name);

      if (module == NULL && !is_harmless (self, name))
        {
          g_set_error (
              error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
              _ ("The adapter changes “%s”, which this model lacks, or which cannot be adapted"),
              (char *) name);
          return NULL;
        }
      if (module != NULL && !ggo_lora_add (lora, module, pair, file->architecture != NULL,
                                           self->checkpoint->is_gguf, cancellable, error))
        return NULL;
    }
  return g_steal_pointer (&lora);
}
