/* Finds a language model's family of towers, and reads and builds one through it. */
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#define ADDRESS(name) &ggo_tower_family_##name,

static const GgoTowerFamily *const families[] = { GGO_TOWER_FAMILIES (ADDRESS) };

#define PROJECTOR_TYPE "projector_type|vision.projector_type"

/* Every tower has a tensor like these. */
#define FIRST_LAYER "*patch_emb* *patch_dense*"

/* What a folder has beside its tower. */
#define LANGUAGE_MODEL "*language_model.* *text_model.* lm_head.* mtp.* *.inv_freq *position_ids "

static gboolean
is_listed (const char *list, const char *name)
{
  g_auto (GStrv) items = g_strsplit (list, " ", 0);

  return g_strv_contains ((const char *const *) items, name);
}

/* A NULL @projector_type fits any. */
static const GgoTowerFamily *
find_family (const GgoCheckpoint *checkpoint, const char *projector_type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    if (is_listed (checkpoint->is_gguf ? families[i]->architectures : families[i]->model_types,
                   checkpoint->architecture) &&
        (projector_type == NULL || g_str_equal (projector_type, families[i]->projector_type)))
      return families[i];
  return NULL;
}

static gboolean
check_markers (const GgoTowerFamily *family, GgoTokenizer *tokenizer, GError **error)
{
  g_autofree char *all = g_strconcat (family->prompt.placeholder, " ", family->markers, NULL);
  g_auto (GStrv) markers = g_strsplit (all, " ", 0);

  for (char **marker = markers; *marker != NULL; marker++)
    if (ggo_tokenizer_token_to_id (tokenizer, *marker) < 0)
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                     _ ("This model cannot see pictures: its tokenizer has no token “%s”"),
                     *marker);
        return FALSE;
      }
  return TRUE;
}

gboolean
ggo_tower_check_network (GgoNetwork *network, GgoTokenizer *tokenizer, GError **error)
{
  GgoCheckpoint *checkpoint = network->checkpoint;
  const GgoTowerFamily *family = find_family (checkpoint, NULL);

  if (family == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("This “%s” model cannot see pictures. Those that can are SmolVLM, Idefics3, "
                    "Qwen3-VL, Qwen3.5, Gemma 3 and Gemma 4"),
                 checkpoint->architecture);
  else if (!checkpoint->is_gguf && ggo_checkpoint_get_json (checkpoint, "/vision_config") == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                         _ ("This model cannot see pictures: config.json has no “vision_config”"));
  else
    return tokenizer == NULL || check_markers (family, tokenizer, error);
  return FALSE;
}

gboolean
ggo_tower_is_in_folder (GgoCheckpoint *checkpoint)
{
  return !checkpoint->is_gguf && find_family (checkpoint, NULL) != NULL &&
         ggo_checkpoint_find (checkpoint, FIRST_LAYER) != NULL;
}

void
ggo_tower_free (GgoTower *self)
{
  g_clear_object (&self->file);
  g_clear_pointer (&self->gguf_settings, g_hash_table_unref);
  g_free (self->lost_setting);
  g_free (self->settings);
  g_free (self);
}

GgoCheckpoint *
ggo_tower_open (const GgoTower *self,
                const GgoLoadSettings *settings,
                gboolean dry,
                GCancellable *cancellable,
                GError **error)
{
  GgoCheckpoint *checkpoint = ggo_checkpoint_new (settings, self->file, dry, cancellable, error);

  if (checkpoint == NULL)
    return NULL;

  checkpoint->architecture = g_strdup (GGO_TOWER_ARCHITECTURE);
  if (!checkpoint->is_gguf)
    ggo_checkpoint_set_prefixes (checkpoint, self->family->prefixes);
  return checkpoint;
}

/* Newer folders keep the settings for pictures within those of the whole processor, which then
 * count. Sets the checkpoint's settings, which belong to the result. */
static GgoJsonDocument *
open_processor (GgoCheckpoint *checkpoint, GError **error)
{
  static const struct
  {
    const char *name, *section;
  } places[] = { { "processor_config.json", "image_processor" },
                 { "preprocessor_config.json", NULL } };

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    {
      g_autoptr (GFile) file =
          ggo_model_file_find (checkpoint->settings->file, places[i].name, checkpoint->cancellable);
      g_autoptr (GgoJsonDocument) document = NULL;

      if (file == NULL)
        continue;
      document = ggo_json_load (file, checkpoint->cancellable, error);
      if (document == NULL)
        return NULL;

      checkpoint->config_name = places[i].name;
      checkpoint->config = ggo_json_document_get_root (document);
      if (places[i].section != NULL)
        checkpoint->config = ggo_json_get (checkpoint->config, places[i].section);
      if (ggo_json_type (checkpoint->config) == GGO_JSON_OBJECT)
        return g_steal_pointer (&document);
    }

  g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
      _ ("This model cannot see pictures: its folder has no preprocessor_config.json "
         "that says how to prepare them"));
  return NULL;
}

static const GgoTowerFamily *
match_projector (GgoCheckpoint *projector, GgoNetwork *network, GError **error)
{
  g_autofree char *type = ggo_checkpoint_dup_string (projector, NULL, PROJECTOR_TYPE, "");
  const GgoTowerFamily *family = find_family (network->checkpoint, type);
  gint64 width = ggo_checkpoint_get_int (projector, NULL, "vision.projection_dim", 0);

  if (type[0] == '\0')
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                         _ ("The metadata key “clip.projector_type” is missing, so this is no "
                            "“mmproj” file with a vision tower"));
  else if (family == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("A projector of the type “%s” is not supported for a “%s” model"), type,
                 network->checkpoint->architecture);
  else if (width != 0 && width != network->dimensions.width)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("The projector is for a model of width %d, but this one has %d"), (int) width,
                 (int) network->dimensions.width);
  else
    return family;
  return NULL;
}

static void
keep_identity (const GgoTower *self, GgoCheckpoint *checkpoint)
{
  ggo_checkpoint_keep_setting (checkpoint, PROJECTOR_TYPE,
                               g_variant_new_string (self->family->projector_type));
  ggo_checkpoint_keep_setting (checkpoint, "has_vision_encoder", g_variant_new_boolean (TRUE));
  ggo_checkpoint_keep_setting (checkpoint, "vision.projection_dim",
                               g_variant_new_uint32 ((guint32) self->output_width));
}

/* By their names and shapes, so that a model does not claim to see until the first picture. */
static gboolean
check_tensors (const GgoTower *self, GCancellable *cancellable, GError **error)
{
  const GgoLoadSettings settings = { 0 };
  g_autoptr (GgoCheckpoint) checkpoint = ggo_tower_open (self, &settings, TRUE, cancellable, error);
  g_auto (GgoLayers) layers = { .checkpoint = checkpoint };

  if (checkpoint == NULL)
    return FALSE;

  ggo_tower_build (self, &layers, 0, 0);
  return ggo_builder_check (&layers.builder, error);
}

GgoTower *
ggo_tower_read (GgoNetwork *network, GgoWeightFile *projector, GError **error)
{
  GgoCheckpoint *text = network->checkpoint;
  g_autoptr (GgoTower) self = g_new0 (GgoTower, 1);
  g_autoptr (GgoJsonDocument) processor = NULL;
  g_autoptr (GgoCheckpoint) checkpoint = NULL;

  self->file = g_object_ref (text->is_gguf ? projector : text->file);
  if (text->is_gguf && ggo_weight_file_get_format (projector) != GGO_WEIGHT_FORMAT_GGUF)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("The projector of a GGUF model must be a GGUF file too"));
      return NULL;
    }

  self->family = find_family (text, NULL);
  checkpoint = ggo_tower_open (self, text->settings, TRUE, text->cancellable, error);
  if (checkpoint == NULL ||
      (text->is_gguf && (self->family = match_projector (checkpoint, network, error)) == NULL))
    return NULL;

  if (ggo_checkpoint_find (checkpoint, FIRST_LAYER) == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                           _ ("This model cannot see pictures: its weights have no vision tower"));
      return NULL;
    }

  self->settings = g_malloc0 (self->family->settings_size);
  self->prompt = self->family->prompt;
  self->output_width = network->dimensions.width;
  checkpoint->config = ggo_json_document_get_root (text->document);
  self->family->configure (self, checkpoint, network);
  if (!ggo_checkpoint_check (checkpoint, error) ||
      (!text->is_gguf && (processor = open_processor (checkpoint, error)) == NULL))
    return NULL;

  self->family->configure_processor (self, checkpoint);
  keep_identity (self, checkpoint);
  self->gguf_settings = g_hash_table_ref (checkpoint->gguf_settings);
  self->lost_setting = g_strdup (checkpoint->lost_setting);
  if (!ggo_checkpoint_check (checkpoint, error) || !check_tensors (self, text->cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

static GgoTensor *
normalize (const GgoTower *self, GgoLayers *layers, GgoTensor *pixels)
{
  float factors[3], offsets[3];

  for (int i = 0; i < 3; i++)
    {
      factors[i] = (float) (1 / (255 * self->deviation[i]));
      offsets[i] = (float) (-self->mean[i] / self->deviation[i]);
    }
  pixels = OP (multiply, OP (cast, pixels, GGO_DATA_TYPE_F32),
               ggo_builder_constant (&layers->builder, GGO_DATA_TYPE_F32, factors, GGO_DIMS (3)));
  return OP (add, pixels,
             ggo_builder_constant (&layers->builder, GGO_DATA_TYPE_F32, offsets, GGO_DIMS (3)));
}

static void
refuse_unused (const GgoTower *self, GgoCheckpoint *checkpoint, GError **error)
{
  g_autofree char *harmless = g_strconcat (LANGUAGE_MODEL, self->family->harmless, NULL);
  const char *name = ggo_checkpoint_find_unused (checkpoint, harmless);

  if (name != NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                 _ ("The tensor “%s” has no place in the vision tower. The model is not what its "
                    "settings say, or is a variant that is not supported"),
                 name);
}

GgoTensor *
ggo_tower_build (const GgoTower *self, GgoLayers *layers, gint64 height, gint64 width)
{
  GgoTensor *x;

  if (height == 0)
    height = width = self->tile_size > 0 ? self->tile_size : self->patch_size * self->merge_size;

  layers->epsilon = self->epsilon;
  layers->layer_prefix = self->family->layer_prefix;
  layers->gguf_prefix = "v.blk";
  layers->layer = -1;
  x = OP (new_input, "pixels", GGO_DATA_TYPE_U8, GGO_DIMS (height, width, 3));
  x = self->family->build (self, layers, normalize (self, layers, x));
  if (layers->builder.error == NULL && !ggo_checkpoint_is_sealed (layers->checkpoint))
    refuse_unused (self, layers->checkpoint, &layers->builder.error);
  return x;
}

GHashTable *
ggo_tower_export (const GgoTower *self,
                  const GgoLoadSettings *settings,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GHashTable) weights =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_autoptr (GgoCheckpoint) checkpoint = NULL;
  g_auto (GgoLayers) layers = { .exported = weights };

  if (self->lost_setting != NULL)
    {
      g_set_error (
          error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
          _ ("GGUF cannot hold this model's “%s”, so the file would compute something else"),
          self->lost_setting);
      return NULL;
    }

  layers.checkpoint = checkpoint = ggo_tower_open (self, settings, FALSE, cancellable, error);
  if (checkpoint == NULL)
    return NULL;

  ggo_tower_build (self, &layers, 0, 0);
  return ggo_builder_check (&layers.builder, error) ? g_steal_pointer (&weights) : NULL;
}
