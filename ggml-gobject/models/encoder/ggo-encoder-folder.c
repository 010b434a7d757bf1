/* An encoder's settings as transformers and sentence-transformers save them. */
#include "ggml-gobject/models/encoder/ggo-settings-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define MAX_PROMPTS 4096
#define MODEL_FILE "config_sentence_transformers.json"
#define MODEL_TYPE_SAYS_SO _ ("“model_type” in config_sentence_transformers.json says so")

/* What the classes of transformers are for, by how their names end. */
typedef struct
{
  const char *suffix;
  const char *kind;
  GgoHead head;
} Class;

static const Class classes[] = {
  { "ForSequenceClassification", N_ ("a cross-encoder or text classifier, which gives scores"),
    GGO_HEAD_TEXT },
  { "ForTokenClassification", N_ ("a token classifier, which gives labels"), GGO_HEAD_TOKENS },
  { "ForMultipleChoice", N_ ("a model that picks one of several texts"), GGO_HEAD_NONE },
  { "ForQuestionAnswering", N_ ("a model that finds answers in a text"), GGO_HEAD_NONE },
};

static const char *
get_class_name (GgoCheckpoint *checkpoint)
{
  return ggo_json_to_string (
      ggo_json_at (ggo_checkpoint_get_json (checkpoint, "/architectures"), 0), "");
}

static const Class *
find_class (GgoCheckpoint *checkpoint)
{
  for (gsize i = 0; i < G_N_ELEMENTS (classes); i++)
    if (g_str_has_suffix (get_class_name (checkpoint), classes[i].suffix))
      return &classes[i];
  return NULL;
}

static gboolean
is_for_causal_lm (GgoCheckpoint *checkpoint)
{
  return g_str_has_suffix (get_class_name (checkpoint), "ForCausalLM") &&
         ggo_checkpoint_get_boolean (checkpoint, "is_causal", GGO_KEPT, TRUE);
}

static void
refuse_class (GgoConfigReader *reader, const char *kind)
{
  g_autofree char *evidence = g_strdup_printf (_ ("“architectures” in config.json is “%s”"),
                                               get_class_name (reader->checkpoint));

  ggo_config_reader_refuse (reader, kind, evidence);
}

static gboolean
is_cross_encoder (const GgoSettingsFile *model)
{
  return g_str_equal (ggo_json_get_string (model->root, "model_type", ""), "CrossEncoder");
}

static void
read_tokenizer (GgoConfigReader *reader)
{
  g_auto (GgoSettingsFile) settings =
      ggo_settings_file_load (reader, "", "tokenizer_config.json", GGO_JSON_OBJECT);
  const char *side = ggo_json_get_string (settings.root, "truncation_side", "");
  gboolean is_new = ggo_json_get (settings.root, "model_max_length") != NULL;
  const GgoJson *inputs = ggo_json_get (settings.root, "model_input_names");

  reader->config->ignores_types = ggo_json_type (inputs) == GGO_JSON_ARRAY;
  for (gsize i = 0; i < ggo_json_length (inputs); i++)
    if (g_str_equal (ggo_json_to_string (ggo_json_at (inputs, i), ""), "token_type_ids"))
      reader->config->ignores_types = FALSE;

  if (reader->config->max_tokens == 0)
    reader->config->max_tokens =
        ggo_settings_file_get_limit (&settings, is_new ? "model_max_length" : "max_len");

  if (g_strv_contains (GGO_NAMES ("left", "right"), side))
    reader->config->truncates_left = g_str_equal (side, "left");
  else if (ggo_settings_file_is_set (&settings, "truncation_side"))
    ggo_settings_file_complain (&settings, "truncation_side", _ ("“left” or “right”"));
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
read_prompts (const GgoSettingsFile *settings, GgoEncoderConfig *config)
{
  const GgoJson *prompts = ggo_json_get (settings->root, "prompts");
  const GgoJson *default_name = ggo_json_get (settings->root, "default_prompt_name");
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();

  if (ggo_json_length (prompts) > MAX_PROMPTS)
    ggo_checkpoint_fail (settings->reader->checkpoint, GGO_ERROR_LIMIT,
                         _ ("%s has more than %d prompts"), settings->name, MAX_PROMPTS);

  for (gsize i = 0; i < MIN (ggo_json_length (prompts), MAX_PROMPTS); i++)
    {
      const char *name = to_text (ggo_json_key_at (prompts, i));
      const char *text = to_text (ggo_json_at (prompts, i));

      if (ggo_json_type (prompts) != GGO_JSON_OBJECT || name == NULL || text == NULL)
        {
          ggo_settings_file_complain (settings, "prompts", _ ("a table of texts"));
          return;
        }
      g_strv_builder_add (names, name);
      g_strv_builder_add (texts, text);
    }
  config->prompt_names = g_strv_builder_end (names);
  config->prompts = g_strv_builder_end (texts);

  if (to_text (default_name) == NULL)
    ggo_settings_file_complain (settings, "default_prompt_name", _ ("a name"));
  else if (ggo_json_type (default_name) != GGO_JSON_NULL)
    config->default_prompt_name = g_strdup (to_text (default_name));
}

static void
read_labels (GgoCheckpoint *checkpoint, GgoEncoderConfig *config)
{
  const GgoJson *table = ggo_checkpoint_get_json (checkpoint, "id2label");
  gsize count = table != NULL
                    ? ggo_json_length (table)
                    : (gsize) ggo_checkpoint_get_int (checkpoint, "num_labels", GGO_KEPT, 2);
  gboolean fits = count > 0 && (table == NULL || ggo_json_type (table) == GGO_JSON_OBJECT);
  g_autofree gboolean *seen = NULL;

  if (count > GGO_MAX_LABELS)
    {
      ggo_checkpoint_fail (checkpoint, GGO_ERROR_LIMIT, _ ("The model has more than %d labels"),
                           GGO_MAX_LABELS);
      return;
    }

  config->labels = ggo_labels_new ((gint64) count);
  seen = g_new0 (gboolean, count);
  for (gsize i = 0; fits && i < ggo_json_length (table); i++)
    {
      const GgoJson *value = ggo_json_at (table, i);
      guint64 id;

      fits = g_ascii_string_to_unsigned (ggo_json_to_string (ggo_json_key_at (table, i), ""), 10, 0,
                                         (guint64) count - 1, &id, NULL) &&
             !seen[id] && (ggo_json_type (value) == GGO_JSON_INTEGER || to_text (value) != NULL);
      if (!fits)
        break;

      seen[id] = TRUE;
      g_free (config->labels[id]);
      config->labels[id] = to_text (value) != NULL
                               ? g_strdup (to_text (value))
                               : g_strdup_printf ("%" G_GINT64_FORMAT, ggo_json_to_int (value, 0));
    }

  if (!fits)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, "id2label", NULL,
                           _ ("does not give each id from 0 on one name"));
}

/* As the pipelines of transformers choose. */
static void
read_scoring (GgoCheckpoint *checkpoint, GgoEncoderConfig *config)
{
  g_autofree char *problem =
      ggo_checkpoint_dup_string (checkpoint, "problem_type", NULL, "single_label_classification");

  if (g_str_equal (problem, "regression"))
    config->scoring = GGO_SCORING_NONE;
  else if (g_str_equal (problem, "multi_label_classification"))
    config->scoring = GGO_SCORING_SIGMOID;
  else if (!g_str_equal (problem, "single_label_classification"))
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, "problem_type", NULL,
                           _ ("is “%s”, which is not supported"), problem);
}

static void
read_head_settings (GgoCheckpoint *checkpoint, GgoEncoderConfig *config)
{
  gint64 pad_id = ggo_json_to_int (ggo_checkpoint_get_json (checkpoint, "pad_token_id"), -1);

  read_labels (checkpoint, config);
  if (config->head == GGO_HEAD_TOKENS)
    return;

  read_scoring (checkpoint, config);
  config->skips_padding =
      config->pooling.modes[0] == GGO_POOLING_LAST && pad_id >= 0 && pad_id <= G_MAXINT32;
  config->pad_id = config->skips_padding ? (gint32) pad_id : 0;
}

static void
read_model (const GgoSettingsFile *model)
{
  GgoConfigReader *reader = model->reader;
  const char *type = ggo_json_get_string (model->root, "model_type", "");

  if (reader->use == GGO_ENCODER_USE_EMBED)
    {
      if (is_cross_encoder (model))
        ggo_config_reader_refuse (reader, GGO_CLASSIFIER_KIND, MODEL_TYPE_SAYS_SO);
      else if (g_strv_contains (GGO_NAMES ("SparseEncoder", "MultiVectorEncoder", "ColBERT"), type))
        ggo_config_reader_refuse (reader,
                                  _ ("one that gives sparse vectors, or a vector for each token"),
                                  MODEL_TYPE_SAYS_SO);
      ggo_settings_file_require (model, "model_type", "SentenceTransformer");
      reader->config->pooling.max_length = ggo_settings_file_get_limit (model, "truncate_dim");
    }
  read_prompts (model, reader->config);
}

/* Without modules, sentence-transformers reads none of its files, and pools any network. */
static void
read_plain_embedder (GgoConfigReader *reader)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;
  GgoPooling *pooling = &reader->config->pooling;
  const Class *class = find_class (checkpoint);
  gboolean is_causal = is_for_causal_lm (checkpoint);

  if (class != NULL)
    refuse_class (reader, _ (class->kind));
  else if (is_causal && ggo_architecture_find (checkpoint)->kind == GGO_ARCHITECTURE_DECODER)
    ggo_config_reader_refuse (reader, GGO_LANGUAGE_MODEL_KIND,
                              _ ("it has no modules.json to say otherwise"));
  ggo_config_reader_refuse_head (reader);
  pooling->modes[pooling->n_modes++] = is_causal ? GGO_POOLING_LAST : GGO_POOLING_MEAN;
}

static void
read_plain_classifier (GgoConfigReader *reader, gboolean has_modules)
{
  GgoCheckpoint *checkpoint = reader->checkpoint;
  const Class *class = find_class (checkpoint);

  if (class != NULL && class->head != GGO_HEAD_NONE)
    ggo_config_reader_use_head (reader, class->head);
  else if (has_modules)
    ggo_config_reader_refuse (reader, GGO_EMBEDDER_KIND, _ ("modules.json says so"));
  else if (is_for_causal_lm (checkpoint))
    ggo_config_reader_ask_yes_or_no (reader);
  else
    refuse_class (reader, class != NULL ? _ (class->kind) : GGO_EMBEDDER_KIND);
}

GgoEncoderUse
ggo_encoder_folder_detect (GgoConfigReader *reader)
{
  g_auto (GgoSettingsFile) modules =
      ggo_settings_file_load (reader, "", "modules.json", GGO_JSON_ARRAY);
  g_auto (GgoSettingsFile) model = ggo_settings_file_load (reader, "", MODEL_FILE, GGO_JSON_OBJECT);
  const Class *class = find_class (reader->checkpoint);

  if (modules.root != NULL)
    return is_cross_encoder (&model) ? GGO_ENCODER_USE_CLASSIFY : GGO_ENCODER_USE_EMBED;
  if (class != NULL)
    return GGO_ENCODER_USE_CLASSIFY;
  return ggo_checkpoint_get_boolean (reader->checkpoint, "use_bidirectional_attention", GGO_KEPT,
                                     FALSE)
             ? GGO_ENCODER_USE_EMBED
             : GGO_ENCODER_USE_NONE;
}

void
ggo_encoder_folder_read (GgoConfigReader *reader)
{
  g_auto (GgoSettingsFile) modules =
      ggo_settings_file_load (reader, "", "modules.json", GGO_JSON_ARRAY);
  g_auto (GgoSettingsFile) model = { 0 };
  GgoEncoderConfig *config = reader->config;

  if (modules.root != NULL)
    model = ggo_settings_file_load (reader, "", MODEL_FILE, GGO_JSON_OBJECT);

  if (modules.root != NULL && (reader->use == GGO_ENCODER_USE_EMBED || is_cross_encoder (&model)))
    {
      read_model (&model);
      ggo_encoder_modules_read (&modules);
    }
  else if (reader->use == GGO_ENCODER_USE_EMBED)
    read_plain_embedder (reader);
  else
    read_plain_classifier (reader, modules.root != NULL);

  if (config->head == GGO_HEAD_TEXT || config->head == GGO_HEAD_TOKENS)
    read_head_settings (reader->checkpoint, config);
  read_tokenizer (reader);
}
