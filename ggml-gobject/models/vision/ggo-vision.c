#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"
#include "ggml-gobject/models/vision/ggo-projector-file-private.h"
#include "ggml-gobject/models/vision/ggo-vision-tower-private.h"

/* For the estimate, where pictures have any size: a screenshot of about 2 megapixels. */
#define USUAL_ROWS 2048

/* The names of a tower's modules in a folder, but not those of SigLIP's unused head. */
#define TOWER_MODULE "^(?!.*\\.head\\.).*(vision|visual|connector|projector)"

/* The tower's weights, once they are loaded. */
typedef struct
{
  GgoCheckpoint *checkpoint; /* sealed */
  GgoComputePlan *plan;      /* never runs, but keeps them packed between pictures */
} Weights;

struct GgoVision
{
  GgoTower *tower;
  GError *error; /* why there is none */
  GgoTokenizer *tokenizer;
  GgoDataType weight_type;
  char **backends;

  GgoMutex mutex;
  Weights *weights;
  guint64 checksum;
  gboolean has_checksum;
};

static void
free_weights (gpointer data)
{
  g_autofree Weights *self = data;

  g_clear_object (&self->plan);
  g_clear_pointer (&self->checkpoint, ggo_checkpoint_free);
}

static GgoTower *
find_tower (GgoNetwork *network, GgoTokenizer *tokenizer, GError **error)
{
  if (!ggo_tower_check_network (network, tokenizer, error))
    return NULL;
  if (network->checkpoint->is_gguf)
    return ggo_projector_file_read (network, error);
  if (network->checkpoint->settings->projector_file == NULL)
    return ggo_tower_read (network, NULL, error);

  g_set_error_literal (
      error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
      _ ("A “projector-file” is for a GGUF model, but this is a folder, which has its own tower"));
  return NULL;
}

/* A tower's time goes into arithmetic, so fewer bits would gain little, and cost it much. */
GgoDataType
ggo_vision_choose_type (GgoDataType type, GgoWeightMix mix)
{
  return mix != GGO_WEIGHT_MIX_NONE ||
                 (type != GGO_DATA_TYPE_INVALID && ggo_data_type_is_quantized (type))
             ? GGO_DATA_TYPE_Q8_0
             : type;
}

GgoVision *
ggo_vision_new (const GgoLoadSettings *settings,
                GgoNetwork *network,
                GgoTokenizer *tokenizer,
                GCancellable *cancellable)
{
  GgoVision *self = g_new0 (GgoVision, 1);

  ggo_mutex_init (&self->mutex);
  self->tower = find_tower (network, tokenizer, &self->error);
  self->tokenizer = g_object_ref (tokenizer);
  self->weight_type = ggo_vision_choose_type (settings->weight_type, settings->weight_mix);
  self->backends = g_strdupv (settings->backends);
  return self;
}

void
ggo_vision_free (GgoVision *self)
{
  g_clear_pointer (&self->weights, free_weights);
  g_clear_pointer (&self->tower, ggo_tower_free);
  g_clear_error (&self->error);
  g_object_unref (self->tokenizer);
  g_strfreev (self->backends);
  ggo_mutex_clear (&self->mutex);
  g_free (self);
}

GgoTower *
ggo_vision_detect_tower (GgoCheckpoint *checkpoint, GError **error)
{
  g_autoptr (GgoNetwork) network = ggo_network_new (checkpoint, GGO_ARCHITECTURE_DECODER, error);

  return network != NULL ? find_tower (network, NULL, error) : NULL;
}

gboolean
ggo_vision_detect (GgoCheckpoint *checkpoint)
{
  g_autoptr (GgoTower) tower = ggo_vision_detect_tower (checkpoint, NULL);

  return tower != NULL;
}

const GgoTower *
ggo_vision_get_tower (GgoVision *self)
{
  return self->tower;
}

const GgoPicturePrompt *
ggo_vision_get_prompt (GgoVision *self, GError **error)
{
  if (self->tower != NULL)
    return &self->tower->prompt;

  g_propagate_error (error, g_error_copy (self->error));
  return NULL;
}

GgoPictureLayout *
ggo_vision_lay_out (GgoVision *self, gint64 height, gint64 width, int max_tokens, GError **error)
{
  if (ggo_vision_get_prompt (self, error) == NULL)
    return NULL;
  return ggo_tower_lay_out (self->tower, self->tokenizer, height, width, max_tokens, error);
}

static void
ignore_progress (GObject *loader, double fraction)
{
}

/* A sealed checkpoint with all weights of the tower. */
static GgoCheckpoint *
read_weights (GgoVision *self,
              GgoDataType type,
              gboolean dry,
              int n_threads,
              GCancellable *cancellable,
              GError **error)
{
  const GgoLoadSettings settings = { .n_threads = n_threads,
                                     .weight_type = type,
                                     .progress = ignore_progress };
  g_auto (GgoLayers) layers = { .checkpoint = ggo_tower_open (self->tower, &settings, dry,
                                                              cancellable, error) };

  if (layers.checkpoint == NULL)
    return NULL;

  ggo_tower_build (self->tower, &layers, 0, 0);
  ggo_checkpoint_seal (layers.checkpoint);
  if (ggo_builder_check (&layers.builder, error))
    return layers.checkpoint;

  ggo_layers_clear (&layers);
  ggo_discard (layers.checkpoint, (GDestroyNotify) ggo_checkpoint_free, cancellable);
  return NULL;
}

static GgoComputePlan *
make_plan (GgoVision *self,
           GgoCheckpoint *checkpoint,
           gint64 height,
           gint64 width,
           const GArray *loras,
           GError **error)
{
  g_auto (GgoLayers) layers = { .checkpoint = checkpoint, .loras = loras };
  GgoTensor *rows = ggo_tower_build (self->tower, &layers, height, width);
  GgoComputePlan *plan =
      ggo_builder_make_plan (&layers.builder, rows, (const char *const *) self->backends, error);

  /* It would keep every step of the positions, which are as large as the patches. */
  if (plan != NULL)
    ggo_compute_plan_set_folding (plan, FALSE);
  return plan;
}

static Weights *
load_weights (GgoVision *self,
              int n_threads,
              int priority,
              GCancellable *cancellable,
              GError **error)
{
  Weights *weights = g_new0 (Weights, 1);

  weights->checkpoint =
      read_weights (self, self->weight_type, FALSE, n_threads, cancellable, error);
  if (weights->checkpoint != NULL)
    weights->plan = make_plan (self, weights->checkpoint, 0, 0, NULL, error);
  if (weights->plan != NULL)
    {
      g_object_set (weights->plan, "n-threads", n_threads, "priority", priority, NULL);
      if (ggo_compute_plan_prepare (weights->plan, cancellable, error))
        return weights;
    }

  ggo_discard (weights, free_weights, cancellable);
  return NULL;
}

/* Calls that come together each load, and one wins. Waiting for another would not heed a cancel. */
GgoComputePlan *
ggo_vision_new_plan (GgoVision *self,
                     gint64 height,
                     gint64 width,
                     const GArray *loras,
                     int n_threads,
                     int priority,
                     GCancellable *cancellable,
                     GError **error)
{
  Weights *weights = g_atomic_pointer_get (&self->weights);

  if (weights == NULL)
    {
      weights = load_weights (self, n_threads, priority, cancellable, error);
      if (weights == NULL)
        return NULL;
      if (!g_atomic_pointer_compare_and_exchange (&self->weights, NULL, weights))
        ggo_discard_in_background (weights, free_weights);
      weights = g_atomic_pointer_get (&self->weights);
    }
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  return make_plan (self, weights->checkpoint, height, width, loras, error);
}

/* Gives the checkpoint that they are of. */
static GgoCheckpoint *
list_modules (GgoVision *self, GgoModules *modules, GCancellable *cancellable, GError **error)
{
  g_auto (GgoLayers) layers = { .checkpoint = read_weights (self, GGO_DATA_TYPE_INVALID, TRUE, 1,
                                                            cancellable, error),
                                .modules = modules };

  if (layers.checkpoint != NULL)
    ggo_tower_build (self->tower, &layers, 0, 0);
  return layers.checkpoint;
}

/* llama.cpp's converter leaves a tower out of an adapter. */
gboolean
ggo_vision_fit_lora (GgoVision *self,
                     const GgoLoraFile *file,
                     GgoLora *lora,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GgoCheckpoint) checkpoint = NULL;
  g_auto (GgoModules) modules = { 0 };
  GHashTableIter iter;
  gpointer name, pair;

  if (self->tower == NULL || file->architecture != NULL)
    return TRUE;

  ggo_modules_init (&modules);
  g_hash_table_iter_init (&iter, file->pairs);
  while (g_hash_table_iter_next (&iter, &name, &pair))
    {
      const GgoModule *module;

      if (!g_regex_match_simple (TOWER_MODULE, name, G_REGEX_RAW, 0))
        continue;
      if (checkpoint == NULL &&
          (checkpoint = list_modules (self, &modules, cancellable, error)) == NULL)
        return FALSE;

      module = ggo_modules_find (&modules, self->tower->family->prefixes, name);
      if (module == NULL)
        {
          g_set_error (
              error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
              _ ("The adapter changes “%s”, which this model lacks, or which cannot be adapted"),
              (char *) name);
          return FALSE;
        }
      if (!ggo_lora_add (lora, module, pair, FALSE, checkpoint->is_gguf, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

static guint64
sum_settings (GgoVision *self)
{
  guint64 sum = ggo_checksum_add_number (0, self->weight_type);
  GHashTableIter iter;
  gpointer key, value;

  g_hash_table_iter_init (&iter, self->tower->gguf_settings);
  while (g_hash_table_iter_next (&iter, &key, &value))
    sum += ggo_checksum_add (ggo_checksum_add_string (0, key), g_variant_get_data (value),
                             g_variant_get_size (value));
  return sum;
}

gboolean
ggo_vision_get_checksum (GgoVision *self,
                         guint64 *checksum,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (GgoCheckpoint) checkpoint = NULL;
  gboolean is_known;

  ggo_mutex_lock (&self->mutex);
  *checksum = self->checksum;
  is_known = self->has_checksum || self->tower == NULL;
  ggo_mutex_unlock (&self->mutex);
  if (is_known)
    return TRUE;

  *checksum = sum_settings (self);
  checkpoint = read_weights (self, GGO_DATA_TYPE_INVALID, TRUE, 1, cancellable, error);
  if (checkpoint == NULL || !ggo_checkpoint_sum_weights (checkpoint, checksum, cancellable, error))
    return FALSE;

  ggo_mutex_lock (&self->mutex);
  self->checksum = *checksum;
  self->has_checksum = TRUE;
  ggo_mutex_unlock (&self->mutex);
  return TRUE;
}

guint64
ggo_vision_estimate_memory (GgoVision *self)
{
  const GgoTower *tower = self->tower;
  g_autoptr (GgoCheckpoint) checkpoint =
      tower != NULL ? read_weights (self, self->weight_type, TRUE, 1, NULL, NULL) : NULL;
  gint64 n_patches;

  if (checkpoint == NULL)
    return 0;

  /* Weights that were converted stay beside their packed copies. */
  n_patches = MIN (tower->prompt.max_tile_rows, USUAL_ROWS) * tower->merge_size * tower->merge_size;
  return ggo_checkpoint_get_byte_size (checkpoint) *
             (self->weight_type != GGO_DATA_TYPE_INVALID ? 2 : 1) +
         (guint64) (n_patches * (2 * tower->inner_width + 4 * tower->width)) * sizeof (float);
}
