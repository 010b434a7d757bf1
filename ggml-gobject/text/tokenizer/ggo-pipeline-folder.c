/* The files around a tokenizer.json, which name its special tokens and hold its chat template. */
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/io/ggo-text-file-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#define MAX_TEMPLATE_SIZE ((gsize) 4 << 20)

static GgoJsonDocument *
load (GFile *file, GgoWork *work)
{
  GgoJsonDocument *document = ggo_json_load (file, work->cancellable, work->error);

  ggo_work_check (work, document != NULL);
  return document;
}

/* NULL if there is no such file, or once @work has failed. */
static GgoJsonDocument *
load_beside (GFile *file, const char *name, GgoWork *work)
{
  g_autoptr (GFile) other =
      work->failed ? NULL : ggo_model_file_find (file, name, work->cancellable);

  return other != NULL ? load (other, work) : NULL;
}

/* A token is named by a string, or by an object that has it as "content". */
static gint32
find_named (GgoPipeline *self, const GgoJsonDocument *document, const char *key)
{
  const GgoJson *token = ggo_json_get (ggo_json_document_get_root (document), key);

  return ggo_vocabulary_find_string (
      &self->vocabulary, ggo_json_to_string (token, ggo_json_get_string (token, "content", NULL)));
}

/* An id or a list of them, which multimodal models keep with their text model. */
static const GgoJson *
get_ids (const GgoJsonDocument *document, const char *key)
{
  const GgoJson *root = ggo_json_document_get_root (document), *ids = ggo_json_get (root, key);

  return ggo_json_type (ids) != GGO_JSON_NULL
             ? ids
             : ggo_json_get (ggo_json_get (root, "text_config"), key);
}

static gint32
find_numbered (GgoPipeline *self, const GgoJsonDocument *document, const char *key)
{
  const GgoJson *ids = get_ids (document, key);
  gint64 id = ggo_json_to_int (ids, ggo_json_to_int (ggo_json_at (ids, 0), -1));

  return id >= 0 && id < self->vocabulary.size ? (gint32) id : -1;
}

static void
read_ends (GgoPipeline *self, const GgoJsonDocument *document, GgoWork *work)
{
  const GgoJson *ids = get_ids (document, "eos_token_id");

  ggo_pipeline_add_end (self, ggo_json_to_int (ids, -1));
  for (gsize i = 0; i < ggo_json_length (ids) && ggo_work_step (work, 16); i++)
    ggo_pipeline_add_end (self, ggo_json_to_int (ggo_json_at (ids, i), -1));
}

static void
read_roles (GgoPipeline *self, GFile *file, const GgoJsonDocument *config, GgoWork *work)
{
  static const struct
  {
    const char *name, *id;
  } keys[GGO_N_ROLES] = {
    [GGO_ROLE_BOS] = { "bos_token", "bos_token_id" },
    [GGO_ROLE_EOS] = { "eos_token", "eos_token_id" },
    [GGO_ROLE_PAD] = { "pad_token", "pad_token_id" },
    [GGO_ROLE_UNKNOWN] = { "unk_token", "unk_token_id" },
  };
  g_autoptr (GgoJsonDocument) map = load_beside (file, "special_tokens_map.json", work);
  g_autoptr (GgoJsonDocument) generation = load_beside (file, "generation_config.json", work);
  g_autoptr (GgoJsonDocument) model = load_beside (file, "config.json", work);

  for (int role = 0; role < GGO_N_ROLES; role++)
    {
      const gint32 candidates[] = {
        find_named (self, config, keys[role].name),
        find_named (self, map, keys[role].name),
        find_numbered (self, generation, keys[role].id),
        find_numbered (self, model, keys[role].id),
      };
      /* A null says that the tokenizer has no such token, whatever the model's files hold. */
      const GgoJson *named = ggo_json_get (ggo_json_document_get_root (config), keys[role].name);
      gsize count = named != NULL && named->type == GGO_JSON_NULL ? 2 : G_N_ELEMENTS (candidates);

      for (gsize i = 0; i < count && self->roles[role] < 0; i++)
        self->roles[role] = candidates[i];
    }
  if (self->roles[GGO_ROLE_BOS] < 0 && self->before->len > 0)
    self->roles[GGO_ROLE_BOS] = g_array_index (self->before, gint32, 0);
  read_ends (self, generation, work);
  read_ends (self, model, work);
}

/* A string, or a list of named templates. */
static char *
dup_template (const GgoJsonDocument *document)
{
  const GgoJson *json = ggo_json_get (ggo_json_document_get_root (document), "chat_template");

  for (gsize i = 0; i < ggo_json_length (json); i++)
    if (g_str_equal (ggo_json_get_string (ggo_json_at (json, i), "name", ""), "default"))
      return g_strdup (ggo_json_get_string (ggo_json_at (json, i), "template", NULL));
  return g_strdup (ggo_json_to_string (json, ggo_json_get_string (json, "default", NULL)));
}

static void
read_template_file (GgoPipeline *self, GFile *file, GgoWork *work)
{
  g_autoptr (GBytes) bytes =
      ggo_text_file_read (file, MAX_TEMPLATE_SIZE, work->cancellable, work->error);
  const char *text;
  gsize length;

  if (!ggo_work_check (work, bytes != NULL))
    return;
  text = g_bytes_get_data (bytes, &length);
  if (g_utf8_validate_len (text, length, NULL))
    self->chat_template = g_strndup (text, length);
  else
    ggo_work_fail (work, GGO_ERROR_MALFORMED, "chat_template.jinja is not UTF-8 text");
}

static void
read_template (GgoPipeline *self, GFile *file, const GgoJsonDocument *config, GgoWork *work)
{
  g_autoptr (GFile) jinja = ggo_model_file_find (file, "chat_template.jinja", work->cancellable);
  g_autoptr (GgoJsonDocument) legacy = NULL;

  if (jinja != NULL)
    read_template_file (self, jinja, work);
  else if ((self->chat_template = dup_template (config)) == NULL)
    {
      legacy = load_beside (file, "chat_template.json", work);
      self->chat_template = dup_template (legacy);
    }
}

gboolean
ggo_pipeline_read_folder (GgoPipeline *self, GFile *file, GgoWork *work)
{
  g_autoptr (GgoJsonDocument) document = load (file, work);
  g_autoptr (GgoJsonDocument) config = load_beside (file, "tokenizer_config.json", work);

  if (!work->failed && !ggo_pipeline_read_json (self, ggo_json_document_get_root (document),
                                                ggo_json_document_get_root (config), work))
    ggo_model_file_prefix_error (work->error, file);
  ggo_discard (g_steal_pointer (&document), (GDestroyNotify) ggo_json_document_free,
               work->cancellable);
  if (!work->failed)
    read_roles (self, file, config, work);
  if (!work->failed)
    read_template (self, file, config, work);
  return !work->failed;
}
