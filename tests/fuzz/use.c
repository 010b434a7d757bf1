/* Goes past the header: does with a file all that an app would, and checks what must hold. */
#include "fuzz.h"

#define MAX_ELEMENTS (1 << 14)
#define MAX_TOKENS_SPELLED 48

gboolean
fuzz_check (gboolean succeeded, GError **error)
{
  g_assert_true (succeeded == (*error == NULL));
  if (*error != NULL)
    {
      /* Bindings throw another exception, or crash, over a message that is not text. */
      g_assert_true (g_utf8_validate ((*error)->message, -1, NULL));
      g_info ("%s", (*error)->message);
    }
  g_clear_error (error);
  return succeeded;
}

static gboolean
check_text (char *taken, GError **error)
{
  g_autofree char *text = taken;

  g_assert_true (text == NULL || g_utf8_validate (text, -1, NULL));
  return fuzz_check (text != NULL, error);
}

static gboolean
read_tensor (GgoTensor *tensor)
{
  g_autofree double *values = NULL;
  GError *error = NULL;
  gsize n_values;

  g_free (ggo_tensor_to_string (tensor));
  if (ggo_tensor_get_n_elements (tensor) > MAX_ELEMENTS)
    return TRUE;
  values = ggo_tensor_to_doubles (tensor, &n_values, &error);
  return fuzz_check (values != NULL, &error);
}

gboolean
fuzz_use_weights (GFile *file, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GgoWeightFile) weights = ggo_weight_file_load (file, cancellable, &error);
  g_auto (GStrv) names = NULL;
  g_auto (GStrv) keys = NULL;
  gboolean all_read = TRUE;

  if (!fuzz_check (weights != NULL, &error))
    return FALSE;

  keys = ggo_weight_file_get_metadata_keys (weights, NULL);
  for (char **key = keys; *key != NULL; key++)
    {
      g_autoptr (GVariant) value = ggo_weight_file_get_metadata (weights, *key, &error);

      g_assert_no_error (error);
      g_assert_true (g_utf8_validate (*key, -1, NULL) && g_variant_is_normal_form (value));
    }

  names = ggo_weight_file_get_tensor_names (weights, NULL);
  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (GgoTensor) tensor = ggo_weight_file_get_tensor (weights, *name, &error);

      g_assert_true (g_utf8_validate (*name, -1, NULL));
      all_read &= fuzz_check (tensor != NULL, &error) && read_tensor (tensor);
    }
  return all_read;
}

static gboolean
round_trip (GgoTokenizer *tokenizer, const char *text, gboolean special, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GArray) ids = ggo_tokenizer_encode_full (
      tokenizer, text, special ? GGO_ENCODE_PARSE_SPECIAL | GGO_ENCODE_ADD_SPECIAL : 0, cancellable,
      &error);

  if (!fuzz_check (ids != NULL, &error))
    return FALSE;
  for (gsize i = 0; i < ids->len; i++)
    g_assert_cmpuint (g_array_index (ids, guint32, i), <,
                      ggo_tokenizer_get_vocabulary_size (tokenizer));
  return check_text (ggo_tokenizer_decode_full (tokenizer, (gpointer) ids->data, ids->len,
                                                special ? GGO_DECODE_SKIP_SPECIAL : 0, cancellable,
                                                &error),
                     &error);
}

gboolean
fuzz_use_tokenizer (GgoTokenizer *tokenizer, const char *text, GCancellable *cancellable)
{
  int size = ggo_tokenizer_get_vocabulary_size (tokenizer);
  GError *error = NULL;

  for (gint32 id = 0; id < MIN (size, MAX_TOKENS_SPELLED); id++)
    {
      g_autoptr (GBytes) bytes = ggo_tokenizer_get_token_bytes (tokenizer, id, &error);

      fuzz_check (bytes != NULL, &error);
      check_text (ggo_tokenizer_id_to_token (tokenizer, id, &error), &error);
    }
  round_trip (tokenizer, text, TRUE, cancellable);
  return round_trip (tokenizer, text, FALSE, cancellable);
}

gboolean
fuzz_use_template (GgoChatTemplate *template, GCancellable *cancellable)
{
  g_autoptr (GgoTemplateOptions) options = g_object_new (
      GGO_TYPE_TEMPLATE_OPTIONS, "add-generation-prompt", TRUE, "variables",
      "{\"s\": \" Grüße, aus\\tKöln \\n\", \"n\": [3, 1, 2, 1], \"d\": {\"b\": 1.0, \"A\": "
      "[null, true, \"it's\"], \"c\": {}, \"items\": \"q\\\"\"}, \"people\": [{\"name\": "
      "\"b\", \"age\": 3}, {\"name\": \"A\", \"age\": 30, \"pet\": {\"kind\": \"cat\"}}]}",
      NULL);
  g_autoptr (GgoChatMessage) system = ggo_chat_message_new ("system", "a b");
  g_autoptr (GgoChatMessage) user = ggo_chat_message_new ("user", " </s>é ab\n");
  GgoChatMessage *messages[] = { system, user };
  g_autoptr (GArray) ids = NULL;
  GError *error = NULL;

  if (!check_text (ggo_chat_template_render (template, messages, 2, options, cancellable, &error),
                   &error))
    return FALSE;
  ids = ggo_chat_template_encode (template, messages, 2, options, cancellable, &error);
  return fuzz_check (ids != NULL, &error);
}

static gboolean
generate (GgoLanguageModel *model, GCancellable *cancellable)
{
  g_autoptr (GgoSampler) sampler =
      g_object_new (GGO_TYPE_STANDARD_SAMPLER, "seed", (gint64) 1, NULL);
  g_autoptr (GgoGenerateOptions) options =
      g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", 2, "sampler", sampler, NULL);
  GError *error = NULL;
  g_autoptr (GgoReply) reply =
      ggo_language_model_generate (model, "ab a b", options, cancellable, &error);

  return check_text (reply != NULL ? g_strdup (ggo_reply_get_text (reply)) : NULL, &error);
}

static gboolean
show_image (GgoLanguageModel *model, GCancellable *cancellable)
{
  static const char pixels[5 * 7 * 4] = "Some pixels, and the rest transparent";
  g_autoptr (GBytes) bytes = g_bytes_new_static (pixels, sizeof pixels);
  g_autoptr (GgoTensor) image =
      ggo_tensor_new_from_bytes (GGO_DATA_TYPE_U8, (gint64[]){ 5, 7, 4 }, 3, bytes, NULL);
  g_autoptr (GgoChatMessage) message =
      ggo_chat_message_new_with_images ("user", "a", &image, 1, NULL);
  g_autoptr (GgoGenerateOptions) options =
      g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", 1, NULL);
  g_autoptr (GgoSession) session =
      g_object_new (GGO_TYPE_SESSION, "model", model, "max-image-tokens", 20, NULL);
  GError *error = NULL;
  g_autoptr (GgoReply) reply =
      ggo_session_send_message (session, message, options, cancellable, &error);

  return fuzz_check (reply != NULL, &error);
}

static gboolean
embed (GgoModelLoader *loader, GCancellable *cancellable)
{
  static const char *const texts[] = { "ab a b", "A", NULL };
  GError *error = NULL;
  g_autoptr (GgoEmbeddingModel) model =
      ggo_model_loader_load_embedding_model (loader, cancellable, &error);
  g_autoptr (GgoTensor) vectors =
      model != NULL ? ggo_embedding_model_embed (model, texts, cancellable, &error) : NULL;

  return fuzz_check (vectors != NULL, &error) && read_tensor (vectors);
}

static gboolean
classify (GgoModelLoader *loader, GCancellable *cancellable)
{
  static const char *const texts[] = { "ab a b", "A", NULL };
  GError *error = NULL;
  g_autoptr (GgoTextClassifier) model =
      ggo_model_loader_load_text_classifier (loader, cancellable, &error);
  g_autoptr (GPtrArray) results = NULL;

  if (model != NULL && ggo_text_classifier_get_finds_spans (model))
    results = ggo_text_classifier_find_spans (model, "ab a b, b ab 中 a a b b ab ab a", NULL,
                                              GGO_TEXT_UNIT_UTF16, cancellable, &error);
  else if (model != NULL)
    results = ggo_text_classifier_classify_pairs (model, texts, texts, NULL, cancellable, &error);
  return fuzz_check (results != NULL, &error);
}

gboolean
fuzz_use_model (GFile *file, GgoDataType weight_type, GCancellable *cancellable)
{
  g_autoptr (GgoModelLoader) loader = g_object_new (
      GGO_TYPE_MODEL_LOADER, "file", file, "n-threads", 1, "weight-type", weight_type, NULL);
  GError *error = NULL;
  GgoModelKind kind = ggo_model_loader_detect_kind (loader, cancellable, &error);
  g_autoptr (GgoLanguageModel) model = NULL;

  if (!fuzz_check (kind != GGO_MODEL_KIND_INVALID, &error))
    return FALSE;
  if (kind != GGO_MODEL_KIND_LANGUAGE_MODEL)
    return (kind == GGO_MODEL_KIND_EMBEDDING_MODEL ? embed : classify) (loader, cancellable);

  model = ggo_model_loader_load_language_model (loader, cancellable, &error);
  return fuzz_check (model != NULL, &error) && generate (model, cancellable) &&
         (!ggo_language_model_get_has_vision (model) || show_image (model, cancellable));
}

/* Axes that the model leaves open get a length of 2. */
static GgoTensor *
make_input (GgoOnnxModel *model, const char *name)
{
  GError *error = NULL;
  gsize rank = 0;
  g_autoptr (GArray) declared = ggo_onnx_model_get_shape (model, name, &error);
  g_autofree gint64 *shape = declared != NULL ? g_array_steal (declared, &rank) : NULL;
  g_autofree gint64 *values = NULL;
  GgoTensor *tensor;
  gint64 count = 1;

  fuzz_check (declared != NULL, &error);
  for (gsize i = 0; i < rank; i++)
    {
      shape[i] = shape[i] < 0 ? 2 : shape[i];
      if (__builtin_mul_overflow (count, shape[i], &count) || count > MAX_ELEMENTS)
        return NULL;
    }

  values = g_new (gint64, count + 1);
  for (gint64 i = 0; i < count; i++)
    values[i] = (i + 1) % 2;
  tensor = ggo_tensor_new_from_ints (ggo_onnx_model_get_data_type (model, name, NULL), shape, rank,
                                     values, (gsize) count, &error);
  fuzz_check (tensor != NULL, &error);
  return tensor;
}

GHashTable *
fuzz_make_inputs (GgoOnnxModel *model)
{
  GHashTable *inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_auto (GStrv) names = ggo_onnx_model_get_input_names (model);

  for (char **name = names; *name != NULL; name++)
    {
      GgoTensor *input = make_input (model, *name);

      g_assert_true (g_utf8_validate (*name, -1, NULL));
      if (input != NULL)
        g_hash_table_insert (inputs, g_strdup (*name), input);
    }
  return inputs;
}

gboolean
fuzz_use_onnx (GFile *file, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GgoOnnxModel) model = ggo_onnx_model_load (file, cancellable, &error);
  g_autoptr (GHashTable) inputs = NULL;
  g_autoptr (GPtrArray) results = NULL;
  gboolean all_read = TRUE;

  if (!fuzz_check (model != NULL, &error))
    return FALSE;

  inputs = fuzz_make_inputs (model);
  g_object_set (model, "n-threads", 1, NULL);
  results = ggo_onnx_model_compute (model, inputs, cancellable, &error);
  if (!fuzz_check (results != NULL, &error))
    return FALSE;
  for (guint i = 0; i < results->len; i++)
    all_read &= read_tensor (results->pdata[i]);
  return all_read;
}
