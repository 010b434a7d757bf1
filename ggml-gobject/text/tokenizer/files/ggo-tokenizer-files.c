#include "ggml-gobject/text/tokenizer/files/ggo-tokenizer-files-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"

#include <string.h>

const char *
ggo_token_get_content (const GgoJson *token)
{
  return ggo_json_to_string (token, ggo_json_get_string (token, "content", NULL));
}

/* Early files give their model no type. */
const char *
ggo_token_model_get_type (const GgoJson *model)
{
  const char *guess = "WordLevel";

  if (ggo_json_get (model, "merges") != NULL)
    guess = "BPE";
  else if (ggo_json_get (model, "max_input_chars_per_word") != NULL)
    guess = "WordPiece";
  else if (ggo_json_type (ggo_json_get (model, "vocab")) == GGO_JSON_ARRAY)
    guess = "Unigram";
  return ggo_json_get_string (model, "type", guess);
}

gboolean
ggo_stage_has (const GgoJson *stage, const char *key, const char *value)
{
  return g_str_equal (ggo_json_get_string (stage, key, ""), value);
}

/* The JSON reader limits the depth. NOLINTNEXTLINE(misc-no-recursion) */
void
ggo_stages_flatten (const GgoJson *stage, const char *list, GPtrArray *stages)
{
  if (ggo_stage_has (stage, "type", "Sequence"))
    for (gsize i = 0; i < ggo_json_length (ggo_json_get (stage, list)); i++)
      ggo_stages_flatten (ggo_json_at (ggo_json_get (stage, list), i), list, stages);
  else if (ggo_json_type (stage) == GGO_JSON_OBJECT)
    g_ptr_array_add (stages, (gpointer) stage);
}

GString *
ggo_json_begin_member (GString *json)
{
  return strchr ("[{", json->str[json->len - 1]) != NULL ? json : g_string_append_c (json, ',');
}

GgoJsonDocument *
ggo_stages_parse (const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdelimit (g_strdup_vprintf (format, arguments), "'", '"');
  va_end (arguments);
  return ggo_json_parse (text, strlen (text), NULL, NULL);
}

const GgoJson *
ggo_tokenizer_files_keep (GgoTokenizerFiles *self, GgoJsonDocument *document)
{
  if (document != NULL)
    g_ptr_array_add (self->documents, document);
  return ggo_json_document_get_root (document);
}

const GgoJson *
ggo_tokenizer_files_take (GgoTokenizerFiles *self, GString *json, GgoWork *work)
{
  GgoJsonDocument *document =
      work->failed ? NULL : ggo_json_parse (json->str, json->len, work->cancellable, work->error);

  g_string_free (json, TRUE);
  ggo_work_check (work, document != NULL);
  return ggo_tokenizer_files_keep (self, document);
}

static const GgoJson *
load (GgoTokenizerFiles *self, GFile *file, GgoWork *work)
{
  GgoJsonDocument *document = ggo_json_load (file, work->cancellable, work->error);

  ggo_work_check (work, document != NULL);
  return ggo_tokenizer_files_keep (self, document);
}

const GgoJson *
ggo_tokenizer_files_load (GgoTokenizerFiles *self, const char *name, GgoWork *work)
{
  g_autoptr (GFile) other =
      work->failed ? NULL : ggo_model_file_find (self->file, name, work->cancellable);

  return other != NULL ? load (self, other, work) : NULL;
}

const GgoJson *
ggo_tokenizer_files_get (const GgoTokenizerFiles *self, const char *key)
{
  const GgoJson *value = ggo_json_get (self->map, key);

  if (value == NULL)
    value = ggo_json_get (self->config, key);
  return value != NULL ? value : ggo_json_get (self->defaults, key);
}

gboolean
ggo_tokenizer_files_get_flag (const GgoTokenizerFiles *self,
                              const char *key,
                              gboolean fallback,
                              GgoWork *work)
{
  const GgoJson *value = ggo_tokenizer_files_get (self, key);

  if (ggo_json_type (value) != GGO_JSON_NULL && ggo_json_type (value) != GGO_JSON_BOOLEAN)
    ggo_work_fail (work, GGO_ERROR_MALFORMED,
                   _ ("“%s” in tokenizer_config.json is neither true nor false"), key);
  return ggo_json_to_boolean (value, fallback);
}

const char *
ggo_tokenizer_files_get_token (const GgoTokenizerFiles *self, const char *key)
{
  return ggo_token_get_content (ggo_tokenizer_files_get (self, key));
}

GFile *
ggo_tokenizer_files_find (GFile *path, GCancellable *cancellable)
{
  static const char *const names[] = {
    "tokenizer.json", "tokenizer.model", "sentencepiece.bpe.model",
    "spiece.model",   "spm.model",       "sentencepiece.model",
    "vocab.json",     "vocab.txt"
  };
  GFile *file = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (names) && file == NULL; i++)
    file = ggo_model_file_find (path, names[i], cancellable);
  return file;
}

typedef void (*ReadFunc) (GgoTokenizerFiles *self, GgoWork *work);

/* NULL for a tokenizer.json, which may have any other name. */
static ReadFunc
choose_reader (GFile *file)
{
  g_autofree char *name = g_file_get_basename (file);

  if (g_strcmp0 (name, "vocab.txt") == 0)
    return ggo_tokenizer_files_read_words;
  if (g_strcmp0 (name, "vocab.json") == 0)
    return ggo_tokenizer_files_read_merges;
  return name != NULL && g_str_has_suffix (name, ".model") ? ggo_tokenizer_files_read_pieces : NULL;
}

gboolean
ggo_tokenizer_file_is_whole (GFile *file)
{
  return choose_reader (file) == NULL;
}

gboolean
ggo_tokenizer_files_open (GgoTokenizerFiles *self, GFile *file, GgoWork *work)
{
  ReadFunc read_older = choose_reader (file);

  self->file = g_object_ref (file);
  self->documents = g_ptr_array_new_with_free_func ((GDestroyNotify) ggo_json_document_free);
  if (read_older == NULL)
    {
      self->tokenizer = load (self, file, work);
      self->vocabulary = ggo_json_get (ggo_json_get (self->tokenizer, "model"), "vocab");
      self->merges = ggo_json_get (ggo_json_get (self->tokenizer, "model"), "merges");
    }
  self->config = ggo_tokenizer_files_load (self, "tokenizer_config.json", work);
  if (ggo_json_get (self->config, "added_tokens_decoder") == NULL)
    {
      self->map = ggo_tokenizer_files_load (self, "special_tokens_map.json", work);
      self->added = ggo_tokenizer_files_load (self, "added_tokens.json", work);
    }
  self->generation = ggo_tokenizer_files_load (self, "generation_config.json", work);
  self->model = ggo_tokenizer_files_load (self, "config.json", work);
  if (!work->failed && read_older != NULL)
    read_older (self, work);
  if (!work->failed)
    ggo_tokenizer_files_apply_class (self, work);
  return !work->failed;
}

void
ggo_tokenizer_files_clear (GgoTokenizerFiles *self, GCancellable *cancellable)
{
  g_object_unref (self->file);
  ggo_discard (self->documents, (GDestroyNotify) g_ptr_array_unref, cancellable);
}
