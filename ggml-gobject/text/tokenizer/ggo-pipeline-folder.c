/* The files around a tokenizer.json, which name its special tokens and hold its chat template. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/io/ggo-text-file-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#define MAX_TEMPLATE_SIZE ((gsize) 4 << 20)

static const char *const template_names[GGO_N_TEMPLATES] = { "default", "tool_use" };

/* An id or a list of them, which multimodal models keep with their text model. */
static const GgoJson *
get_ids (const GgoJson *root, const char *key)
{
  const GgoJson *ids = ggo_json_get (root, key);

  return ggo_json_type (ids) != GGO_JSON_NULL
             ? ids
             : ggo_json_get (ggo_json_get (root, "text_config"), key);
}

static gint32
find_numbered (GgoPipeline *self, const GgoJson *root, const char *key)
{
  const GgoJson *ids = get_ids (root, key);
  gint64 id = ggo_json_to_int (ids, ggo_json_to_int (ggo_json_at (ids, 0), -1));

  return id >= 0 && id < self->vocabulary.size ? (gint32) id : -1;
}

static void
read_ends (GgoPipeline *self, const GgoJson *root, GgoWork *work)
{
  const GgoJson *ids = get_ids (root, "eos_token_id");

  ggo_pipeline_add_end (self, ggo_json_to_int (ids, -1));
  for (gsize i = 0; i < ggo_json_length (ids) && ggo_work_step (work, 16); i++)
    ggo_pipeline_add_end (self, ggo_json_to_int (ggo_json_at (ids, i), -1));
}

static void
read_roles (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  for (int role = 0; role < GGO_N_ROLES; role++)
    {
      const char *name = ggo_role_names[role];
      g_autofree char *key = g_strconcat (name, "_id", NULL);
      const gint32 candidates[] = {
        ggo_vocabulary_find_string (&self->vocabulary,
                                    g_hash_table_lookup (self->named_tokens, name)),
        self->roles[role],
        find_numbered (self, files->generation, key),
        find_numbered (self, files->model, key),
      };
      /* A null says that the tokenizer has no such token, whatever the model's files hold. */
      const GgoJson *named = ggo_tokenizer_files_get (files, name);
      gsize count = named != NULL && named->type == GGO_JSON_NULL ? 2 : G_N_ELEMENTS (candidates);

      self->roles[role] = -1;
      for (gsize i = 0; i < count && self->roles[role] < 0; i++)
        self->roles[role] = candidates[i];
    }
  if (self->roles[GGO_ROLE_BOS] < 0)
    self->roles[GGO_ROLE_BOS] = MAX (self->post_processor.single.ids[0], -1);
  read_ends (self, files->generation, work);
  read_ends (self, files->model, work);
}

/* From a string, a list of named templates, or an object of them. Returns whether there are any. */
static gboolean
read_templates (GgoPipeline *self, const GgoJson *json)
{
  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    {
      const char *source = ggo_json_get_string (json, template_names[kind], NULL);

      if (kind == GGO_TEMPLATE_DEFAULT)
        source = ggo_json_to_string (json, source);
      for (gsize i = 0; ggo_json_at (json, i) != NULL; i++)
        if (ggo_stage_has (ggo_json_at (json, i), "name", template_names[kind]))
          source = ggo_json_get_string (ggo_json_at (json, i), "template", NULL);
      self->templates[kind] = g_strdup (source);
    }
  return ggo_json_type (json) != GGO_JSON_NULL;
}

/* NULL if there is no such file, or once @work has failed. */
static char *
read_template_file (GFile *beside, const char *name, GgoWork *work)
{
  g_autoptr (GFile) file =
      work->failed ? NULL : ggo_model_file_find (beside, name, work->cancellable);
  g_autoptr (GBytes) bytes =
      file != NULL ? ggo_text_file_read (file, MAX_TEMPLATE_SIZE, work->cancellable, work->error)
                   : NULL;
  const char *text;
  gsize length;

  if (file == NULL || !ggo_work_check (work, bytes != NULL))
    return NULL;
  text = g_bytes_get_data (bytes, &length);
  if (g_utf8_validate_len (text, length, NULL))
    return g_strndup (text, length);
  ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("%s is not UTF-8 text"), name);
  return NULL;
}

/* Returns whether there are any. */
static gboolean
read_template_files (GgoPipeline *self, GFile *beside, GgoWork *work)
{
  char **templates = self->templates;

  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    {
      g_autofree char *name =
          g_strdup_printf ("additional_chat_templates/%s.jinja", template_names[kind]);

      templates[kind] = read_template_file (beside, name, work);
    }
  if (templates[GGO_TEMPLATE_DEFAULT] == NULL)
    templates[GGO_TEMPLATE_DEFAULT] = read_template_file (beside, "chat_template.jinja", work);
  return templates[GGO_TEMPLATE_DEFAULT] != NULL || templates[GGO_TEMPLATE_TOOL_USE] != NULL;
}

gboolean
ggo_pipeline_read_folder (GgoPipeline *self, GFile *file, GgoWork *work)
{
  GgoTokenizerFiles files = { 0 };

  if (ggo_tokenizer_files_open (&files, file, work) && !ggo_pipeline_read_json (self, &files, work))
    ggo_model_file_prefix_error (work->error, file);
  if (!work->failed)
    read_roles (self, &files, work);
  if (!read_template_files (self, file, work) &&
      !read_templates (self, ggo_json_get (files.config, "chat_template")))
    read_templates (self,
                    ggo_json_get (ggo_tokenizer_files_load (&files, "chat_template.json", work),
                                  "chat_template"));
  ggo_tokenizer_files_clear (&files, work->cancellable);
  return !work->failed;
}
