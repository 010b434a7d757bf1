/* An encoder's settings in GGUF. The format has keys for little more than the pooling and the
 * labels: llama.cpp leaves the rest to its caller, so that goes under keys of our own. */
#include "ggml-gobject/models/encoder/ggo-encoder-config-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define KEY(name) "ggml_gobject.embedding." name
#define CLASSIFIER_KEY(name) "ggml_gobject.classifier." name
#define LABELS "classifier.output_labels"
#define RERANK_FORMAT "tokenizer.chat_template.rerank"
#define HEAD_MATRIX "cls.output.weight"

/* The values of ARCHITECTURE.pooling_type. */
enum
{
  TYPE_NONE,
  TYPE_MEAN,
  TYPE_FIRST,
  TYPE_LAST,
  TYPE_RANK,
};

static const GgoPoolingMode modes[] = {
  [TYPE_NONE] = GGO_POOLING_MEAN,
  [TYPE_MEAN] = GGO_POOLING_MEAN,
  [TYPE_FIRST] = GGO_POOLING_FIRST,
  [TYPE_LAST] = GGO_POOLING_LAST,
};

/* How our keys spell the members of each enumeration, in their order. */
static const char *const head_names[] = { "none", "text", "tokens", "answers", "modules", NULL };
static const char *const scoring_names[] = { "softmax", "sigmoid", "none", NULL };
static const char *const messages_names[] = { "none", "text", "parts", NULL };
static const char *const module_names[] = { "Normalize", "LayerNorm", "Dense", NULL };

static const char *const answer_labels[] = { "yes", "no", NULL };

/* Leaves @result as it is if the key is absent. */
static void
get (GgoCheckpoint *checkpoint, const char *key, const char *format, gpointer result)
{
  g_autoptr (GVariant) value = ggo_checkpoint_get_metadata (checkpoint, key);

  if (value == NULL)
    return;
  if (g_variant_check_format_string (value, format, FALSE))
    g_variant_get (value, format, result);
  else
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         _ ("The metadata key “%s” has the wrong type"), key);
}

static int
refuse (GgoCheckpoint *checkpoint, const char *key, const char *value)
{
  ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                       _ ("The metadata key “%s” has “%.200s”, which is not supported"), key,
                       value);
  return 0;
}

static int
find_choice (GgoCheckpoint *checkpoint, const char *key, const char *const *names, const char *name)
{
  for (int i = 0; names[i] != NULL; i++)
    if (g_str_equal (name, names[i]))
      return i;
  return refuse (checkpoint, key, name);
}

/* 0 if the key is absent. */
static int
get_choice (GgoCheckpoint *checkpoint, const char *key, const char *const *names)
{
  g_autofree char *name = NULL;

  get (checkpoint, key, "s", &name);
  return name != NULL ? find_choice (checkpoint, key, names, name) : 0;
}

static guint
count (GStrv list)
{
  return list != NULL ? g_strv_length (list) : 0;
}

static gint64
get_pooling_type (GgoCheckpoint *checkpoint)
{
  return ggo_checkpoint_get_int (checkpoint, NULL, "pooling_type", TYPE_NONE);
}

GgoEncoderUse
ggo_encoder_gguf_detect (GgoCheckpoint *checkpoint)
{
  gint64 type = get_pooling_type (checkpoint);

  if (type == TYPE_RANK || ggo_checkpoint_has (checkpoint, HEAD_MATRIX) ||
      get_choice (checkpoint, CLASSIFIER_KEY ("head"), head_names) != GGO_HEAD_NONE)
    return GGO_ENCODER_USE_CLASSIFY;
  return type != TYPE_NONE ? GGO_ENCODER_USE_EMBED : GGO_ENCODER_USE_NONE;
}

/* NULL if it is absent and not @required, or after a failure. */
static GgoTensor *
read_weight (GgoCheckpoint *checkpoint,
             const char *module,
             const char *suffix,
             gboolean required,
             gsize rank)
{
  g_autofree char *name = g_strconcat (module, suffix, NULL);
  g_auto (GgoBuilder) builder = { 0 };
  GgoTensor *weight;

  if (checkpoint->error != NULL || (!required && !ggo_checkpoint_has (checkpoint, name)))
    return NULL;

  weight = ggo_checkpoint_get (checkpoint, &builder, name, GGO_WEIGHT_ROLE_EXACT, FALSE,
                               (const gint64[]){ GGO_ANY_LENGTH, GGO_ANY_LENGTH }, rank);
  return ggo_builder_check (&builder, &checkpoint->error) ? g_object_ref (weight) : NULL;
}

static gboolean
has_bare_matrix (GgoCheckpoint *checkpoint, int index)
{
  g_autofree char *module = ggo_pooling_module_get_name (index, TRUE);
  g_autofree char *name = g_strconcat (module, ".weight", NULL);

  return ggo_checkpoint_has (checkpoint, name);
}

/* @description is a kind. For a dense module, an activation and the word “residual” may follow. */
static void
read_module (GgoCheckpoint *checkpoint, GgoPooling *pooling, int index, const char *description)
{
  g_auto (GStrv) words = g_strsplit (description, " ", 3);
  g_autofree char *name = ggo_pooling_module_get_name (index, has_bare_matrix (checkpoint, index));
  guint n_words = count (words);
  GgoPoolingModule *module =
      ggo_pooling_add_module (pooling, find_choice (checkpoint, KEY ("modules"), module_names,
                                                    n_words > 0 ? words[0] : ""));
  gboolean is_dense = module->kind == GGO_MODULE_DENSE;

  if (n_words > 1)
    module->activation = ggo_dense_activation_find (words[1]);
  module->has_residual = n_words > 2;
  if (module->activation == NULL || (n_words > 1 && !is_dense) ||
      (n_words > 2 && !g_str_equal (words[2], "residual")))
    refuse (checkpoint, KEY ("modules"), description);
  if (module->kind == GGO_MODULE_NORMALIZE)
    return;

  module->weight = read_weight (checkpoint, name, ".weight", TRUE, is_dense ? 2 : 1);
  module->bias = read_weight (checkpoint, name, ".bias", !is_dense, 1);
  if (module->has_residual)
    module->residual_weight = read_weight (checkpoint, name, ".residual.weight", FALSE, 2);
}

static void
read_pooling (GgoCheckpoint *checkpoint, GgoPooling *pooling)
{
  gint64 type = get_pooling_type (checkpoint);
  g_auto (GStrv) modules = NULL;
  gboolean normalizes = TRUE; /* as llama.cpp does unless it is told otherwise */
  guint32 max_length = 0;

  if (type > TYPE_LAST)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_UNSUPPORTED,
                         _ ("The pooling type %" PRId64 " is not supported"), type);
  else
    pooling->modes[pooling->n_modes++] = modes[type];

  get (checkpoint, KEY ("normalize"), "b", &normalizes);
  get (checkpoint, KEY ("modules"), "^as", &modules);
  get (checkpoint, KEY ("max_length"), "u", &max_length);
  pooling->max_length = max_length;
  if (count (modules) > GGO_MAX_MODULES)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_LIMIT,
                         _ ("The metadata key “%s” has more than %d modules"), KEY ("modules"),
                         GGO_MAX_MODULES);

  for (guint i = 0; i < count (modules) && checkpoint->error == NULL; i++)
    read_module (checkpoint, pooling, (int) i, modules[i]);
  if (modules != NULL)
    return;

  for (int i = 0; i < 2; i++)
    if (has_bare_matrix (checkpoint, i))
      read_module (checkpoint, pooling, i, module_names[GGO_MODULE_DENSE]);
  if (normalizes)
    ggo_pooling_add_module (pooling, GGO_MODULE_NORMALIZE);
}

static gboolean
is_language_model (GgoCheckpoint *checkpoint)
{
  return ggo_architecture_find (checkpoint)->kind == GGO_ARCHITECTURE_DECODER &&
         ggo_encoder_gguf_detect (checkpoint) == GGO_ENCODER_USE_NONE;
}

static void
read_embedder (GgoConfigReader *reader)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;

  if (get_pooling_type (checkpoint) == TYPE_RANK)
    ggo_config_reader_refuse (reader, GGO_CLASSIFIER_KIND, _ ("its “pooling_type” is RANK"));
  else if (get_choice (checkpoint, CLASSIFIER_KEY ("head"), head_names) != GGO_HEAD_NONE)
    ggo_config_reader_refuse (reader, GGO_CLASSIFIER_KIND,
                              _ ("“ggml_gobject.classifier.head” says so"));
  else if (is_language_model (checkpoint))
    ggo_config_reader_refuse (reader, GGO_LANGUAGE_MODEL_KIND, _ ("it has no “pooling_type”"));
  ggo_config_reader_refuse_head (reader);
  read_pooling (checkpoint, &reader->config->pooling);
}

static void
read_labels (GgoCheckpoint *checkpoint, GgoEncoderConfig *config)
{
  g_autofree char *key = g_strconcat (checkpoint->architecture, "." LABELS, NULL);
  g_autoptr (GgoTensor) matrix = ggo_weight_file_get_tensor (checkpoint->file, HEAD_MATRIX, NULL);
  gint64 n_labels = matrix != NULL ? ggo_layers_get_length (matrix, -2) : 1;

  get (checkpoint, key, "^as", &config->labels);
  if (MAX (n_labels, count (config->labels)) > GGO_MAX_LABELS)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_LIMIT, _ ("The model has more than %d labels"),
                         GGO_MAX_LABELS);
  else if (config->labels == NULL)
    config->labels = ggo_labels_new (MAX (n_labels, 1));
  else if (config->labels[0] == NULL)
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED, _ ("The metadata key “%s” is empty"),
                         key);
}

/* llama.cpp's converter keeps a reranker's two answers as the labels of a head. */
static void
read_answers (GgoConfigReader *reader)
{
  GgoEncoderConfig *config = reader->config;

  g_clear_pointer (&config->labels, g_strfreev);
  config->head = GGO_HEAD_ANSWERS;
  config->pooling.modes[config->pooling.n_modes++] = GGO_POOLING_LAST;
  config->answers = read_weight (reader->checkpoint, HEAD_MATRIX, "", TRUE, 2);
  if (config->answers != NULL && ggo_layers_get_length (config->answers, -2) != 2)
    ggo_checkpoint_fail (
        reader->checkpoint, GGO_ERROR_MALFORMED,
        _ ("The tensor “cls.output.weight” has not one row for yes and one for no"));
}

static void
read_classifier (GgoConfigReader *reader)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;
  GgoEncoderConfig *config = reader->config;
  GgoHead head = get_choice (checkpoint, CLASSIFIER_KEY ("head"), head_names);
  guint32 pad_id = G_MAXUINT32;

  config->scoring = get_choice (checkpoint, CLASSIFIER_KEY ("scoring"), scoring_names);
  get (checkpoint, RERANK_FORMAT, "s", &config->rerank_format);
  get (checkpoint, CLASSIFIER_KEY ("pad_token_id"), "u", &pad_id);
  config->skips_padding = pad_id <= G_MAXINT32;
  config->pad_id = config->skips_padding ? (gint32) pad_id : 0;

  if (is_language_model (checkpoint))
    {
      ggo_config_reader_ask_yes_or_no (reader);
      return;
    }
  if (head == GGO_HEAD_MODULES)
    {
      config->head = head;
      read_pooling (checkpoint, &config->pooling);
      return;
    }

  read_labels (checkpoint, config);
  if (head == GGO_HEAD_NONE &&
      ggo_checkpoint_find (checkpoint, reader->architecture->heads) == NULL)
    ggo_config_reader_refuse (reader, GGO_EMBEDDER_KIND,
                              _ ("it has no tensor “cls.output.weight”"));
  else if (head == GGO_HEAD_ANSWERS ||
           (head == GGO_HEAD_NONE && config->rerank_format != NULL && config->labels != NULL &&
            g_strv_equal ((const char *const *) config->labels, answer_labels)))
    read_answers (reader);
  else
    ggo_config_reader_use_head (reader, head != GGO_HEAD_NONE ? head : GGO_HEAD_TEXT);
}

void
ggo_encoder_gguf_read (GgoConfigReader *reader)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;
  GgoEncoderConfig *self = reader->config;
  guint32 max_tokens = 0;

  if (reader->use == GGO_ENCODER_USE_EMBED)
    read_embedder (reader);
  else
    read_classifier (reader);

  get (checkpoint, KEY ("max_tokens"), "u", &max_tokens);
  get (checkpoint, KEY ("truncate_left"), "b", &self->truncates_left);
  get (checkpoint, KEY ("lowercase"), "b", &self->lowercases);
  get (checkpoint, KEY ("ignore_types"), "b", &self->ignores_types);
  get (checkpoint, KEY ("prompt_names"), "^as", &self->prompt_names);
  get (checkpoint, KEY ("prompts"), "^as", &self->prompts);
  get (checkpoint, KEY ("default_prompt_name"), "s", &self->default_prompt_name);
  get (checkpoint, KEY ("skip_prompt"), "b", &self->skips_prompt);
  get (checkpoint, KEY ("wrap_messages"), "b", &self->wraps_messages);
  self->messages = get_choice (checkpoint, KEY ("messages"), messages_names);
  self->max_tokens = max_tokens;

  if (count (self->prompt_names) != count (self->prompts))
    ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                         _ ("The metadata keys “%s” and “%s” differ in length"),
                         KEY ("prompt_names"), KEY ("prompts"));
}

#define KEEP(key, ...) ggo_checkpoint_keep_setting (checkpoint, key, g_variant_new (__VA_ARGS__))

static gboolean
export_pooling (const GgoPooling *pooling, GgoCheckpoint *checkpoint, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) modules = NULL;
  guint32 type = TYPE_LAST;

  while (type > TYPE_NONE && (pooling->n_modes != 1 || pooling->modes[0] != modes[type]))
    type--;
  if (type == TYPE_NONE)
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
          _ ("GGUF cannot hold this model's pooling, so the file would compute something else"));
      return FALSE;
    }

  for (const GgoPoolingModule *module = pooling->modules;
       module < pooling->modules + pooling->n_modules; module++)
    {
      g_autofree char *description =
          g_strjoin (" ", module_names[module->kind],
                     module->kind == GGO_MODULE_DENSE ? module->activation->name : NULL,
                     module->has_residual ? "residual" : NULL, NULL);

      g_strv_builder_add (builder, description);
    }
  modules = g_strv_builder_end (builder);

  KEEP ("pooling_type", "u", type);
  KEEP ("/" KEY ("normalize"), "b", ggo_pooling_normalizes (pooling));
  KEEP ("/" KEY ("max_length"), "u", (guint32) pooling->max_length);
  if (pooling->n_modules > ggo_pooling_normalizes (pooling))
    KEEP ("/" KEY ("modules"), "^as", modules);
  return TRUE;
}

static void
export_classifier (const GgoEncoderConfig *self, GgoCheckpoint *checkpoint)
{
  KEEP ("/" CLASSIFIER_KEY ("head"), "s", head_names[self->head]);
  KEEP ("/" CLASSIFIER_KEY ("scoring"), "s", scoring_names[self->scoring]);
  KEEP (LABELS, "^as",
        self->head == GGO_HEAD_ANSWERS ? answer_labels : (const char *const *) self->labels);
  if (self->head == GGO_HEAD_TEXT || self->head == GGO_HEAD_ANSWERS)
    KEEP ("pooling_type", "u", TYPE_RANK);
  if (self->skips_padding)
    KEEP ("/" CLASSIFIER_KEY ("pad_token_id"), "u", (guint32) self->pad_id);
  if (self->rerank_format != NULL)
    KEEP ("/" RERANK_FORMAT, "s", self->rerank_format);
}

gboolean
ggo_encoder_config_export (const GgoEncoderConfig *self, GgoCheckpoint *checkpoint, GError **error)
{
  KEEP ("/" KEY ("max_tokens"), "u", (guint32) self->max_tokens);
  KEEP ("/" KEY ("truncate_left"), "b", self->truncates_left);
  KEEP ("/" KEY ("lowercase"), "b", self->lowercases);
  KEEP ("/" KEY ("ignore_types"), "b", self->ignores_types);
  KEEP ("/" KEY ("skip_prompt"), "b", self->skips_prompt);
  if (count (self->prompts) > 0)
    {
      KEEP ("/" KEY ("prompt_names"), "^as", self->prompt_names);
      KEEP ("/" KEY ("prompts"), "^as", self->prompts);
    }
  if (self->default_prompt_name != NULL)
    KEEP ("/" KEY ("default_prompt_name"), "s", self->default_prompt_name);
  if (self->messages != GGO_MESSAGES_NONE)
    {
      KEEP ("/" KEY ("messages"), "s", messages_names[self->messages]);
      KEEP ("/" KEY ("wrap_messages"), "b", self->wraps_messages);
    }

  if (self->head != GGO_HEAD_NONE)
    export_classifier (self, checkpoint);
  return (self->head != GGO_HEAD_NONE && self->head != GGO_HEAD_MODULES) ||
         export_pooling (&self->pooling, checkpoint, error);
}
