/* An embedding model's settings as sentence-transformers saves them, in its old and new layouts. */
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/models/encoder/ggo-embedding-config-private.h"

#include <math.h>

/* Each may read a file. */
#define MAX_MODULES 16
#define MAX_PROMPTS 4096

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct
{
  GgoEmbeddingConfig *config;
  GgoCheckpoint *checkpoint; /* keeps the first error */
  GFile *path;
  GCancellable *cancellable;
} Reader;

/* One JSON file. Its root is NULL if the folder has no such file. */
typedef struct
{
  Reader *reader;
  char *name;
  GgoJsonDocument *document;
  const GgoJson *root;
} Settings;

static void
settings_clear (Settings *self)
{
  g_free (self->name);
  g_clear_pointer (&self->document, ggo_json_document_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Settings, settings_clear)

static Settings
load (Reader *reader, const char *folder, const char *name, GgoJsonType type)
{
  Settings self = { .reader = reader, .name = g_build_filename (folder, name, NULL) };
  GError **error = &reader->checkpoint->error;
  g_autoptr (GFile) file = ggo_model_file_find (reader->path, self.name, reader->cancellable);

  if (*error != NULL || g_cancellable_set_error_if_cancelled (reader->cancellable, error) ||
      file == NULL)
    return self;

  self.document = ggo_json_load (file, reader->cancellable, error);
  if (ggo_json_type (ggo_json_document_get_root (self.document)) == type)
    self.root = ggo_json_document_get_root (self.document);
  else
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_MALFORMED, "%s holds no JSON %s", self.name,
                         type == GGO_JSON_ARRAY ? "array" : "object");
  return self;
}

static void
refuse (const Settings *self, const char *key)
{
  ggo_checkpoint_fail (self->reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                       "This value of “%.200s” in %s is not supported", key, self->name);
}

static void
complain (const Settings *self, const char *key, const char *expected)
{
  ggo_checkpoint_fail (self->reader->checkpoint, GGO_ERROR_MALFORMED, "“%s” in %s is not %s", key,
                       self->name, expected);
}

static gboolean
is_set (const Settings *self, const char *key)
{
  return ggo_json_type (ggo_json_get (self->root, key)) != GGO_JSON_NULL;
}

/* As in Python, null is false and a number is true unless it is 0. */
static gboolean
get_boolean (const Settings *self, const char *key, gboolean fallback)
{
  const GgoJson *value = ggo_json_get (self->root, key);

  if (value == NULL)
    return fallback;
  if (ggo_json_type (value) >= GGO_JSON_STRING)
    complain (self, key, "true or false");
  return ggo_json_to_boolean (value, ggo_json_to_double (value, 0) != 0);
}

/* 0 if it is not set. transformers writes 1e30 for a length without a limit. */
static gint64
get_limit (const Settings *self, const char *key)
{
  double number = ggo_json_get_double (self->root, key, NAN);

  if (number >= 1 && number == floor (number))
    return (gint64) MIN (number, GGO_MAX_SETTING);
  if (is_set (self, key))
    complain (self, key, "a whole number above 0");
  return 0;
}

static void
require (const Settings *self, const char *key, const char *only_value)
{
  if (is_set (self, key) && !g_str_equal (ggo_json_get_string (self->root, key, ""), only_value))
    refuse (self, key);
}

/* The first key of @object that is neither null nor one of @known, or NULL. */
static const char *
find_unknown_key (const GgoJson *object, const char *const *known)
{
  for (gsize i = 0; i < ggo_json_length (object); i++)
    {
      const char *key = ggo_json_to_string (ggo_json_key_at (object, i), "");

      if (ggo_json_type (ggo_json_at (object, i)) != GGO_JSON_NULL && !g_strv_contains (known, key))
        return key;
    }
  return NULL;
}

/* A module's keys are arguments of its class, so none is a mere remark. */
static void
refuse_unknown_keys (const Settings *self, const char *const *known)
{
  const char *key = find_unknown_key (self->root, known);

  if (key != NULL)
    refuse (self, key);
}

static void
read_tokenizer (Reader *reader)
{
  g_auto (Settings) settings = load (reader, "", "tokenizer_config.json", GGO_JSON_OBJECT);
  const char *side = ggo_json_get_string (settings.root, "truncation_side", "");
  gboolean is_new = ggo_json_get (settings.root, "model_max_length") != NULL;

  if (reader->config->max_tokens == 0)
    reader->config->max_tokens = get_limit (&settings, is_new ? "model_max_length" : "max_len");

  if (g_strv_contains (NAMES ("left", "right"), side))
    reader->config->truncates_left = g_str_equal (side, "left");
  else if (is_set (&settings, "truncation_side"))
    complain (&settings, "truncation_side", "“left” or “right”");
}

/* These pass options on to transformers, where they would override the other files. */
static void
check_options (const Settings *settings)
{
  const char *const *keys =
      NAMES ("model_args", "model_kwargs", "tokenizer_args", "processor_kwargs", "config_args",
             "config_kwargs", "processing_kwargs");

  for (; *keys != NULL; keys++)
    {
      const char *option = find_unknown_key (ggo_json_get (settings->root, *keys),
                                             NAMES ("trust_remote_code", "add_pooling_layer"));
      g_autofree char *name = g_strconcat (*keys, ".", option, NULL);

      if (option != NULL)
        refuse (settings, name);
    }
}

/* A model that takes messages wraps each text in its chat template. */
static void
check_modalities (const Settings *settings)
{
  const GgoJson *modalities = ggo_json_get (settings->root, "modality_config");
  const GgoJson *text = ggo_json_get (modalities, "text");

  if (is_set (settings, "modality_config") &&
      (ggo_json_get (modalities, "message") != NULL ||
       !g_str_equal (ggo_json_get_string (text, "method", ""), "forward") ||
       !g_str_equal (ggo_json_get_string (text, "method_output_name", ""), "last_hidden_state")))
    refuse (settings, "modality_config");
}

/* Returns whether there was such a file with any settings. */
static gboolean
read_transformer_file (Reader *reader, const char *name)
{
  g_auto (Settings) settings = load (reader, "", name, GGO_JSON_OBJECT);

  reader->config->max_tokens = get_limit (&settings, "max_seq_length");
  reader->config->lowercases = get_boolean (&settings, "do_lower_case", FALSE);

  require (&settings, "transformer_task", "feature-extraction");
  require (&settings, "module_output_name", "token_embeddings");
  check_modalities (&settings);
  check_options (&settings);
  refuse_unknown_keys (&settings,
                       NAMES ("max_seq_length", "do_lower_case", "transformer_task",
                              "module_output_name", "modality_config", "model_args", "model_kwargs",
                              "tokenizer_args", "processor_kwargs", "config_args", "config_kwargs",
                              "processing_kwargs", "unpad_inputs", "backend", "cache_dir"));
  return ggo_json_length (settings.root) > 0;
}

static void
read_transformer (Reader *reader, const char *folder)
{
  /* The first versions named the file after the network. */
  const char *const *networks =
      NAMES ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet");

  if (folder[0] != '\0' && !g_str_equal (folder, "."))
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                         "The “path” of the Transformer in modules.json is “%.200s”, but only the "
                         "model's own folder is supported",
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
add_mode (const Settings *settings, GgoPooling *pooling, const GgoJson *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (modes) && pooling->n_modes < GGO_MAX_POOLING_MODES; i++)
    if (g_str_equal (ggo_json_to_string (name, ""), modes[i].name))
      {
        pooling->modes[pooling->n_modes++] = modes[i].mode;
        return;
      }
  refuse (settings, "pooling_mode");
}

static void
read_modes (const Settings *settings, GgoPooling *pooling)
{
  const GgoJson *names = ggo_json_get (settings->root, "pooling_mode");

  if (ggo_json_type (names) == GGO_JSON_ARRAY && ggo_json_length (names) > 0)
    for (gsize i = 0; i < ggo_json_length (names); i++)
      add_mode (settings, pooling, ggo_json_at (names, i));
  else if (ggo_json_type (names) != GGO_JSON_NULL)
    add_mode (settings, pooling, names);
  else
    for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
      if (get_boolean (settings, modes[i].flag, FALSE))
        pooling->modes[pooling->n_modes++] = modes[i].mode;

  if (pooling->n_modes == 0)
    pooling->modes[pooling->n_modes++] = GGO_POOLING_MEAN;
}

static void
read_pooling (Reader *reader, const char *folder)
{
  g_auto (Settings) settings = load (reader, folder, "config.json", GGO_JSON_OBJECT);
  const char *known[4 + G_N_ELEMENTS (modes) + 1] = { "pooling_mode", "include_prompt",
                                                      "embedding_dimension",
                                                      "word_embedding_dimension" };

  if (settings.root == NULL && reader->checkpoint->error == NULL)
    g_set_error (
        &reader->checkpoint->error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        "modules.json says that “%s” tells how to pool, but the model's folder has no such file",
        settings.name);

  /* It starts from the hidden states, whatever the modules before it made of them. */
  reader->config->pooling.n_modes = 0;
  reader->config->pooling.normalizes = FALSE;
  read_modes (&settings, &reader->config->pooling);
  reader->config->skips_prompt = !get_boolean (&settings, "include_prompt", TRUE);

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    known[4 + i] = modes[i].flag;
  refuse_unknown_keys (&settings, known);
}

static void
read_normalize (Reader *reader, const char *folder)
{
  g_auto (Settings) settings = load (reader, folder, "config.json", GGO_JSON_OBJECT);

  require (&settings, "module_input_name", "sentence_embedding");
  require (&settings, "module_output_name", "sentence_embedding");
  reader->config->pooling.normalizes = TRUE;
}

static const struct
{
  const char *suffix; /* the classes have moved between packages */
  void (*read) (Reader *reader, const char *folder);
} module_classes[] = {
  { ".Transformer", read_transformer },
  { ".Pooling", read_pooling },
  { ".Normalize", read_normalize },
};

static void
read_module (const Settings *modules, const GgoJson *module)
{
  const char *type = ggo_json_get_string (module, "type", "");
  const char *folder = ggo_json_get_string (module, "path", "");

  if (g_path_is_absolute (folder) || strstr (folder, "..") != NULL)
    {
      complain (modules, "path", "inside the model's folder");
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
                       "A module of the “type” “%.200s” in modules.json is not supported", type);
}

/* NULL unless @value is null, which stands for no text, or a string that C and GGUF can hold. */
static const char *
to_text (const GgoJson *value)
{
  const char *text = ggo_json_to_string (value, NULL);

  if (ggo_json_type (value) == GGO_JSON_NULL)
    return "";
  return text != NULL && g_utf8_validate_len (text, ggo_json_length (value), NULL) ? text : NULL;
}

static void
read_prompts (const Settings *settings, GgoEmbeddingConfig *config)
{
  const GgoJson *prompts = ggo_json_get (settings->root, "prompts");
  const GgoJson *default_name = ggo_json_get (settings->root, "default_prompt_name");
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();

  if (ggo_json_length (prompts) > MAX_PROMPTS)
    ggo_checkpoint_fail (settings->reader->checkpoint, GGO_ERROR_LIMIT,
                         "%s has more than %d prompts", settings->name, MAX_PROMPTS);

  for (gsize i = 0; i < MIN (ggo_json_length (prompts), MAX_PROMPTS); i++)
    {
      const char *name = to_text (ggo_json_key_at (prompts, i));
      const char *text = to_text (ggo_json_at (prompts, i));

      if (ggo_json_type (prompts) != GGO_JSON_OBJECT || name == NULL || text == NULL)
        {
          complain (settings, "prompts", "a table of texts");
          return;
        }
      g_strv_builder_add (names, name);
      g_strv_builder_add (texts, text);
    }
  config->prompt_names = g_strv_builder_end (names);
  config->prompts = g_strv_builder_end (texts);

  if (to_text (default_name) == NULL)
    complain (settings, "default_prompt_name", "a name");
  else if (ggo_json_type (default_name) != GGO_JSON_NULL)
    config->default_prompt_name = g_strdup (to_text (default_name));
}

static void
read_model (Reader *reader)
{
  g_auto (Settings) settings =
      load (reader, "", "config_sentence_transformers.json", GGO_JSON_OBJECT);
  const char *type = ggo_json_get_string (settings.root, "model_type", "");

  if (g_str_equal (type, "CrossEncoder"))
    ggo_embedding_refuse_task (GGO_CLASSIFIER_KIND,
                               "“model_type” in config_sentence_transformers.json says so",
                               &reader->checkpoint->error);
  else if (g_strv_contains (NAMES ("SparseEncoder", "MultiVectorEncoder", "ColBERT"), type))
    ggo_embedding_refuse_task ("one that gives sparse vectors, or a vector for each token",
                               "“model_type” in config_sentence_transformers.json says so",
                               &reader->checkpoint->error);
  require (&settings, "model_type", "SentenceTransformer");

  read_prompts (&settings, reader->config);
  reader->config->pooling.max_length = get_limit (&settings, "truncate_dim");
}

static void
read_modules (const Settings *modules)
{
  Reader *reader = modules->reader;

  if (ggo_json_length (modules->root) > MAX_MODULES)
    {
      ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_LIMIT,
                           "modules.json has more than %d modules", MAX_MODULES);
      return;
    }

  read_model (reader);
  for (gsize i = 0; i < ggo_json_length (modules->root); i++)
    read_module (modules, ggo_json_at (modules->root, i));

  if (reader->config->pooling.n_modes == 0)
    ggo_checkpoint_fail (reader->checkpoint, GGO_ERROR_UNSUPPORTED,
                         "modules.json has no Pooling module, to make one vector of a text");
}

/* Without modules, sentence-transformers reads none of its files, and pools any network. */
static void
read_plain_model (Reader *reader)
{
  static const struct
  {
    const char *suffix, *kind;
  } tasks[] = {
    { "ForSequenceClassification", GGO_CLASSIFIER_KIND },
    { "ForMultipleChoice", GGO_CLASSIFIER_KIND },
    { "ForTokenClassification", "a token classifier, which gives labels" },
    { "ForQuestionAnswering", "a model that finds answers in a text" },
  };
  GgoCheckpoint *checkpoint = reader->checkpoint;
  GgoPooling *pooling = &reader->config->pooling;
  const char *class_name = ggo_json_to_string (
      ggo_json_at (ggo_checkpoint_get_json (checkpoint, "architectures"), 0), "");
  g_autofree char *evidence = g_strdup_printf ("“architectures” in config.json is %s", class_name);
  gboolean is_causal = g_str_has_suffix (class_name, "ForCausalLM") &&
                       ggo_checkpoint_get_boolean (checkpoint, "is_causal", NULL, TRUE);

  for (gsize i = 0; i < G_N_ELEMENTS (tasks) && checkpoint->error == NULL; i++)
    if (g_str_has_suffix (class_name, tasks[i].suffix))
      ggo_embedding_refuse_task (tasks[i].kind, evidence, &checkpoint->error);

  pooling->modes[pooling->n_modes++] = is_causal ? GGO_POOLING_LAST : GGO_POOLING_MEAN;
}

gboolean
ggo_embedding_config_read_folder (GgoEmbeddingConfig *self,
                                  GgoCheckpoint *checkpoint,
                                  GFile *file,
                                  GCancellable *cancellable,
                                  GError **error)
{
  Reader reader = { self, checkpoint, file, cancellable };
  g_auto (Settings) modules = load (&reader, "", "modules.json", GGO_JSON_ARRAY);

  self->has_modules = modules.root != NULL;
  if (self->has_modules)
    read_modules (&modules);
  else
    read_plain_model (&reader);

  read_tokenizer (&reader);
  return ggo_checkpoint_check (checkpoint, error);
}
