/* The modules that sentence-transformers lists in modules.json, in its old and new layouts. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/models/encoder/ggo-settings-file-private.h"

#define VECTOR "sentence_embedding"

/* These pass options on to transformers, where they would override the other files. */
static void
check_options (const GgoSettingsFile *settings)
{
  const char *const *keys =
      GGO_NAMES ("model_args", "model_kwargs", "tokenizer_args", "processor_kwargs", "config_args",
                 "config_kwargs", "processing_kwargs");

  for (; *keys != NULL; keys++)
    {
      const char *option =
          ggo_settings_find_unknown_key (ggo_json_get (settings->root, *keys),
                                         GGO_NAMES ("trust_remote_code", "add_pooling_layer"));
      g_autofree char *name = g_strconcat (*keys, ".", option, NULL);

      if (option != NULL)
        ggo_settings_file_refuse (settings, name);
    }
}

/* What a Transformer can be asked for. */
typedef struct
{
  const char *name;
  const char *output;        /* of the network */
  const char *module_output; /* under which the module passes that on */
} Task;

static const Task tasks[] = {
  { "feature-extraction", "last_hidden_state", "token_embeddings" },
  { "sequence-classification", "logits", "scores" },
  { "text-generation", "logits", "causal_logits" },
};

static const Task *
read_task (const GgoSettingsFile *settings)
{
  gboolean is_classifier = settings->reader->use == GGO_ENCODER_USE_CLASSIFY;
  const char *name = ggo_json_get_string (settings->root, "transformer_task", tasks[0].name);
  const Task *task = &tasks[0];

  for (gsize i = 1; is_classifier && i < G_N_ELEMENTS (tasks); i++)
    if (g_str_equal (name, tasks[i].name))
      task = &tasks[i];

  ggo_settings_file_require (settings, "transformer_task", task->name);
  ggo_settings_file_require (settings, "module_output_name", task->module_output);
  if (task == &tasks[1])
    ggo_config_reader_use_head (settings->reader, GGO_HEAD_TEXT);
  return task;
}

/* A model that takes messages wraps each text in its chat template. If it takes pictures or sound
 * too, transformers then also adds the tokenizer's own tokens. */
static void
read_modalities (const GgoSettingsFile *settings, const Task *task)
{
  GgoEncoderConfig *config = settings->reader->config;
  const GgoJson *modalities = ggo_json_get (settings->root, "modality_config");
  const GgoJson *message = ggo_json_get (modalities, "message");
  const GgoJson *used = message != NULL ? message : ggo_json_get (modalities, "text");
  const char *format = ggo_json_get_string (message, "format", "flat");

  if (ggo_settings_file_is_set (settings, "modality_config") &&
      (!g_str_equal (ggo_json_get_string (used, "method", ""), "forward") ||
       !g_str_equal (ggo_json_get_string (used, "method_output_name", ""), task->output) ||
       !g_strv_contains (GGO_NAMES ("flat", "structured"), format)))
    ggo_settings_file_refuse (settings, "modality_config");

  if (message == NULL)
    return;
  config->messages = g_str_equal (format, "flat") ? GGO_MESSAGES_TEXT : GGO_MESSAGES_PARTS;
  config->wraps_messages =
      ggo_settings_find_unknown_key (modalities, GGO_NAMES ("text", "message")) != NULL;
}

/* Returns whether there was such a file with any settings. */
static gboolean
read_transformer_file (GgoConfigReader *reader, const char *name)
{
  g_auto (GgoSettingsFile) settings = ggo_settings_file_load (reader, "", name, GGO_JSON_OBJECT);

  reader->config->max_tokens = ggo_settings_file_get_limit (&settings, "max_seq_length");
  reader->config->lowercases = ggo_settings_file_get_boolean (&settings, "do_lower_case", FALSE);

  read_modalities (&settings, read_task (&settings));
  check_options (&settings);
  ggo_settings_file_refuse_unknown_keys (
      &settings, GGO_NAMES ("max_seq_length", "do_lower_case", "transformer_task",
                            "module_output_name", "modality_config", "model_args", "model_kwargs",
                            "tokenizer_args", "processor_kwargs", "config_args", "config_kwargs",
                            "processing_kwargs", "unpad_inputs", "backend", "cache_dir"));
  return ggo_json_length (settings.root) > 0;
}

static void
read_transformer (GgoConfigReader *reader, const char *folder)
{
  /* The first versions named the file after the network. */
  const char *const *networks =
      GGO_NAMES ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet");

  if (folder[0] != '\0' && !g_str_equal (folder, "."))
    ggo_checkpoint_fail (
        reader->checkpoint, GGO_ERROR_UNSUPPORTED,
        _ ("The “path” of the Transformer in modules.json is “%.200s”, but only the "
           "model's own folder is supported"),
        folder);

  for (; *networks != NULL; networks++)
    {
      g_autofree char *name = g_strdup_printf ("sentence_%s_config.json", *networks);

      if (read_transformer_file (reader, name))
        break;
    }
}

/* In the order in which the older flags join their vectors. */
static const struct
{
  GgoPoolingMode mode;
  const char *name;
  const char *flag;
} modes[GGO_MAX_POOLING_MODES] = {
  { GGO_POOLING_FIRST, "cls", "pooling_mode_cls_token" },
  { GGO_POOLING_MAX, "max", "pooling_mode_max_tokens" },
  { GGO_POOLING_MEAN, "mean", "pooling_mode_mean_tokens" },
  { GGO_POOLING_SUM_BY_ROOT, "mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens" },
  { GGO_POOLING_WEIGHTED_MEAN, "weightedmean", "pooling_mode_weightedmean_tokens" },
  { GGO_POOLING_LAST, "lasttoken", "pooling_mode_lasttoken" },
};

static void
add_mode (const GgoSettingsFile *settings, GgoPooling *pooling, const GgoJson *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (modes) && pooling->n_modes < GGO_MAX_POOLING_MODES; i++)
    if (g_str_equal (ggo_json_to_string (name, ""), modes[i].name))
      {
        pooling->modes[pooling->n_modes++] = modes[i].mode;
        return;
      }
  ggo_settings_file_refuse (settings, "pooling_mode");
}

static void
read_modes (const GgoSettingsFile *settings, GgoPooling *pooling)
{
  const GgoJson *names = ggo_json_get (settings->root, "pooling_mode");

  if (ggo_json_type (names) == GGO_JSON_ARRAY && ggo_json_length (names) > 0)
    for (gsize i = 0; i < ggo_json_length (names); i++)
      add_mode (settings, pooling, ggo_json_at (names, i));
  else if (ggo_json_type (names) != GGO_JSON_NULL)
    add_mode (settings, pooling, names);
  else
    for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
      if (ggo_settings_file_get_boolean (settings, modes[i].flag, FALSE))
        pooling->modes[pooling->n_modes++] = modes[i].mode;

  if (pooling->n_modes == 0)
    pooling->modes[pooling->n_modes++] = GGO_POOLING_MEAN;
}

static GgoSettingsFile
load_config (GgoConfigReader *reader, const char *folder, const char *purpose)
{
  GgoSettingsFile settings =
      ggo_settings_file_load (reader, folder, "config.json", GGO_JSON_OBJECT);

  if (settings.root == NULL && reader->checkpoint->error == NULL)
    g_set_error (
        &reader->checkpoint->error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _ ("modules.json says that “%s” tells %s, but the model's folder has no such file"),
        settings.name, _ (purpose));
  return settings;
}

static void
read_pooling (GgoConfigReader *reader, const char *folder)
{
  g_auto (GgoSettingsFile) settings = load_config (reader, folder, N_ ("how to pool"));
  const char *known[4 + G_N_ELEMENTS (modes) + 1] = { "pooling_mode", "include_prompt",
                                                      "embedding_dimension",
                                                      "word_embedding_dimension" };

  /* It starts from the hidden states, whatever the modules before it made of them. */
  ggo_pooling_clear (&reader->config->pooling);
  read_modes (&settings, &reader->config->pooling);
  reader->config->skips_prompt = !ggo_settings_file_get_boolean (&settings, "include_prompt", TRUE);

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    known[4 + i] = modes[i].flag;
  ggo_settings_file_refuse_unknown_keys (&settings, known);
}

static void
read_normalize (GgoConfigReader *reader, const char *folder)
{
  g_auto (GgoSettingsFile) settings =
      ggo_settings_file_load (reader, folder, "config.json", GGO_JSON_OBJECT);

  ggo_settings_file_require (&settings, "module_input_name", VECTOR);
  ggo_settings_file_require (&settings, "module_output_name", VECTOR);
  ggo_pooling_add_module (&reader->config->pooling, GGO_MODULE_NORMALIZE);
}

static GgoWeightFile *
load_weights (GgoConfigReader *reader, const char *folder)
{
  g_autofree char *name = g_build_filename (folder, "model.safetensors", NULL);
  g_autoptr (GFile) file = ggo_model_file_find (reader->path, name, reader->cancellable);
  GError **error = &reader->checkpoint->error;

  if (*error != NULL || g_cancellable_set_error_if_cancelled (reader->cancellable, error))
    return NULL;
  if (file != NULL)
    return ggo_weight_file_load_full (file, reader->checkpoint->settings->file_flags,
                                      reader->cancellable, error);

  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
      _ ("The model's folder has no “%.200s”, with the weights of a module. Those in "
         "PyTorch's own format are not read; save the model again with sentence-transformers"),
      name);
  return NULL;
}

/* A vector of @n_rows, or with a @width, a matrix. NULL after a failure. */
static GgoTensor *
read_weight (const GgoSettingsFile *settings,
             GgoWeightFile *file,
             const char *name,
             gint64 n_rows,
             gint64 width)
{
  GgoCheckpoint *checkpoint = settings->reader->checkpoint;
  g_autoptr (GgoTensor) tensor =
      checkpoint->error == NULL ? ggo_weight_file_get_tensor (file, name, NULL) : NULL;
  gsize rank = 0;
  const gint64 *shape = tensor != NULL ? ggo_tensor_get_shape (tensor, &rank) : NULL;

  if (rank == 1 + (width > 0) && n_rows > 0 && shape[0] == n_rows &&
      (width == 0 || shape[1] == width))
    return ggo_weight_read_now (tensor, &checkpoint->error);

  ggo_checkpoint_fail (checkpoint, GGO_ERROR_MALFORMED,
                       _ ("The module has no tensor “%s” of the size that %s gives"), name,
                       settings->name);
  return NULL;
}

static const GgoDenseActivation *
read_activation (const GgoSettingsFile *settings)
{
  const char *key = "activation_function";
  const char *name = ggo_json_get (settings->root, key) != NULL
                         ? ggo_json_get_string (settings->root, key, "")
                         : "torch.nn.Tanh";
  const GgoDenseActivation *activation = g_str_has_prefix (name, "torch.nn.")
                                             ? ggo_dense_activation_find (strrchr (name, '.') + 1)
                                             : NULL;

  if (activation == NULL)
    ggo_settings_file_refuse (settings, key);
  return activation;
}

static void
read_dense (GgoConfigReader *reader, const char *folder)
{
  g_auto (GgoSettingsFile) settings =
      load_config (reader, folder, N_ ("the sizes of a Dense module"));
  GgoPoolingModule *module = ggo_pooling_add_module (&reader->config->pooling, GGO_MODULE_DENSE);
  gint64 n_inputs = ggo_settings_file_get_limit (&settings, "in_features");
  gint64 n_outputs = ggo_settings_file_get_limit (&settings, "out_features");
  gboolean has_bias = ggo_settings_file_get_boolean (&settings, "bias", TRUE);
  const char *output = ggo_json_get_string (settings.root, "module_output_name", "");
  g_autoptr (GgoWeightFile) file = NULL;

  if (reader->use == GGO_ENCODER_USE_CLASSIFY && g_str_equal (output, "scores"))
    reader->config->head = GGO_HEAD_MODULES;
  else
    ggo_settings_file_require (&settings, "module_output_name", VECTOR);
  ggo_settings_file_require (&settings, "module_input_name", VECTOR);
  ggo_settings_file_refuse_unknown_keys (
      &settings, GGO_NAMES ("in_features", "out_features", "bias", "activation_function",
                            "module_input_name", "module_output_name", "use_residual"));
  module->activation = read_activation (&settings);
  module->has_residual = ggo_settings_file_get_boolean (&settings, "use_residual", FALSE);

  file = load_weights (reader, folder);
  module->weight = read_weight (&settings, file, "linear.weight", n_outputs, MAX (n_inputs, 1));
  if (has_bias)
    module->bias = read_weight (&settings, file, "linear.bias", n_outputs, 0);
  else if (file != NULL && ggo_weight_file_has_tensor (file, "linear.bias"))
    ggo_settings_file_complain (&settings, "bias", _ ("true, though the module has one"));
  if (module->has_residual && n_inputs != n_outputs)
    module->residual_weight = read_weight (&settings, file, "residual.weight", n_outputs, n_inputs);
}

static void
read_layer_norm (GgoConfigReader *reader, const char *folder)
{
  g_auto (GgoSettingsFile) settings =
      load_config (reader, folder, N_ ("the size of a LayerNorm module"));
  GgoPoolingModule *module =
      ggo_pooling_add_module (&reader->config->pooling, GGO_MODULE_LAYER_NORM);
  gint64 length = ggo_settings_file_get_limit (&settings, "dimension");
  g_autoptr (GgoWeightFile) file = load_weights (reader, folder);

  ggo_settings_file_refuse_unknown_keys (&settings, GGO_NAMES ("dimension"));
  module->weight = read_weight (&settings, file, "norm.weight", length, 0);
  module->bias = read_weight (&settings, file, "norm.bias", length, 0);
}

static void
read_logit_score (GgoConfigReader *reader, const char *folder)
{
  g_auto (GgoSettingsFile) settings = load_config (reader, folder, N_ ("which tokens score"));
  gint64 no = ggo_json_get_int (settings.root, "false_token_id", -1);

  if (reader->use == GGO_ENCODER_USE_EMBED)
    ggo_config_reader_refuse (reader, GGO_CLASSIFIER_KIND, _ ("modules.json has a LogitScore"));
  if (no < 0 && ggo_settings_file_is_set (&settings, "false_token_id"))
    ggo_settings_file_complain (&settings, "false_token_id", _ ("the id of a token"));
  ggo_settings_file_require (&settings, "module_input_name", "causal_logits");
  ggo_settings_file_refuse_unknown_keys (
      &settings, GGO_NAMES ("true_token_id", "false_token_id", "module_input_name"));

  ggo_pooling_clear (&reader->config->pooling);
  ggo_config_reader_use_answers (reader, ggo_json_get_int (settings.root, "true_token_id", -1), no);
}

/* It only acts in training. */
static void
read_dropout (GgoConfigReader *reader, const char *folder)
{
}

static const struct
{
  const char *suffix; /* the classes have moved between packages */
  void (*read) (GgoConfigReader *reader, const char *folder);
} module_classes[] = {
  { ".Transformer", read_transformer }, { ".Pooling", read_pooling },
  { ".Normalize", read_normalize },     { ".Dense", read_dense },
  { ".LayerNorm", read_layer_norm },    { ".LogitScore", read_logit_score },
  { ".Dropout", read_dropout },
};

static void
read_module (const GgoSettingsFile *modules, const GgoJson *module)
{
  const char *type = ggo_json_get_string (module, "type", "");
  const char *folder = ggo_json_get_string (module, "path", "");

  if (g_path_is_absolute (folder) || strstr (folder, "..") != NULL)
    {
      ggo_settings_file_complain (modules, "path", _ ("inside the model's folder"));
      return;
    }

  if (modules->reader->config->head != GGO_HEAD_NONE)
    {
      ggo_checkpoint_fail (modules->reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                           _ ("modules.json goes on after the module that gives the scores"));
      return;
    }

  /* A class of the same name in another package is the model's own code. */
  for (gsize i = 0; i < G_N_ELEMENTS (module_classes); i++)
    if (g_str_has_prefix (type, "sentence_transformers.") &&
        g_str_has_suffix (type, module_classes[i].suffix))
      {
        module_classes[i].read (modules->reader, folder);
        return;
      }

  ggo_checkpoint_fail (modules->reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                       _ ("A module of the “type” “%.200s” in modules.json is not supported"),
                       type);
}

void
ggo_encoder_modules_read (const GgoSettingsFile *list)
{
  GgoConfigReader *reader = list->reader;
  GgoEncoderConfig *config = reader->config;

  if (ggo_json_length (list->root) > GGO_MAX_MODULES)
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_LIMIT,
                         _ ("modules.json has more than %d modules"), GGO_MAX_MODULES);

  for (gsize i = 0; i < ggo_json_length (list->root) && reader->checkpoint->error == NULL; i++)
    read_module (list, ggo_json_at (list->root, i));

  if (config->pooling.n_modes == 0)
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                         _ ("modules.json has no Pooling module, to make one vector of a text"));
  if (reader->use == GGO_ENCODER_USE_CLASSIFY && config->head == GGO_HEAD_NONE)
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                         _ ("modules.json has no module that gives scores"));
}
