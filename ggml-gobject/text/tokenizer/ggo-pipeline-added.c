/* The added and special tokens of a folder, which four files may each have a say in. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define MAX_NAMED_TOKENS 256
#define OPTIONS (GGO_TOKEN_NORMALIZED | GGO_TOKEN_SINGLE_WORD | GGO_TOKEN_LSTRIP | GGO_TOKEN_RSTRIP)

static const char *const list_keys[] = { "extra_special_tokens", "additional_special_tokens",
                                         "model_specific_special_tokens" };

typedef struct
{
  GgoPipeline *pipeline;
  GgoVocabulary *vocabulary;
  const GgoTokenizerFiles *files;
  GgoWork *work;
} Reader;

/* The id of entry @i of a vocabulary, of "added_tokens", or of "added_tokens_decoder". */
static gint64
entry_id (const GgoJson *entries, gsize i)
{
  const GgoJson *entry = ggo_json_at (entries, i);
  gint64 id = -1;

  if (ggo_json_type (entry) != GGO_JSON_OBJECT)
    return ggo_json_to_int (entry, -1);
  if (ggo_json_type (entries) == GGO_JSON_ARRAY)
    return ggo_json_get_int (entry, "id", -1);
  g_ascii_string_to_signed (ggo_json_key_at (entries, i)->string, 10, 0, G_MAXINT64, &id, NULL);
  return id;
}

gint64
ggo_tokenizer_files_count_ids (const GgoTokenizerFiles *files, GgoWork *work)
{
  const GgoJson *const sources[] = {
    files->vocabulary,
    ggo_json_get (files->tokenizer, "added_tokens"),
    ggo_json_get (files->config, "added_tokens_decoder"),
    files->added,
  };
  /* Unigram's vocabulary is a list, and has no ids. */
  gint64 count = ggo_json_type (sources[0]) == GGO_JSON_ARRAY ? sources[0]->length : 0;
  gint64 n_appended = MAX_NAMED_TOKENS;

  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    for (gsize j = 0; j < ggo_json_length (sources[i]) && ggo_work_step (work, 1); j++)
      {
        gint64 id = entry_id (sources[i], j);

        count = MAX (count, MIN (id, GGO_MAX_TOKENS) + 1);
        n_appended += i > 0;
      }
  for (gsize i = 0; i < G_N_ELEMENTS (list_keys); i++)
    n_appended += (gint64) (ggo_json_length (ggo_json_get (files->config, list_keys[i])) +
                            ggo_json_length (ggo_json_get (files->map, list_keys[i])));
  return count > GGO_MAX_TOKENS ? count : MIN (count + n_appended, GGO_MAX_TOKENS);
}

static GgoTokenFlags
read_flags (const GgoJson *token, gboolean special)
{
  special = ggo_json_get_boolean (token, "special", special);
  return GGO_TOKEN_ADDED | (special ? GGO_TOKEN_SPECIAL : 0) |
         (ggo_json_get_boolean (token, "normalized", !special) ? GGO_TOKEN_NORMALIZED : 0) |
         (ggo_json_get_boolean (token, "single_word", FALSE) ? GGO_TOKEN_SINGLE_WORD : 0) |
         (ggo_json_get_boolean (token, "lstrip", FALSE) ? GGO_TOKEN_LSTRIP : 0) |
         (ggo_json_get_boolean (token, "rstrip", FALSE) ? GGO_TOKEN_RSTRIP : 0);
}

/* Returns the token @content. A new one gets @id, or if that is taken the next free one, which is
 * how transformers settles the clashes in files that were edited by hand. */
static GgoToken *
find_or_add (const Reader *self, const GgoJson *content, gint64 id)
{
  GgoVocabulary *vocabulary = self->vocabulary;
  gint32 found;

  if (ggo_json_type (content) != GGO_JSON_STRING)
    {
      ggo_work_fail (self->work, GGO_ERROR_MALFORMED, _ ("An added token has no content"));
      return NULL;
    }
  found = ggo_vocabulary_find (vocabulary, content->string, content->length, 0);
  if (found >= 0 || content->length == 0)
    return found >= 0 ? &vocabulary->tokens[found] : NULL;
  if (id >= 0 && id < vocabulary->size && vocabulary->tokens[id].length > 0)
    id = vocabulary->size;
  return ggo_vocabulary_set (vocabulary, id, content->string, content->length, 0, self->work)
             ? &vocabulary->tokens[id]
             : NULL;
}

/* The options of an entry replace those that its token had. */
static void
read_entries (const Reader *self, const GgoJson *entries)
{
  for (gsize i = 0; i < ggo_json_length (entries) && ggo_work_step (self->work, 16); i++)
    {
      const GgoJson *entry = ggo_json_at (entries, i);
      GgoToken *token = find_or_add (self, ggo_json_get (entry, "content"), entry_id (entries, i));

      if (token != NULL)
        token->flags = (token->flags & GGO_TOKEN_IN_MODEL) | read_flags (entry, FALSE);
      if (token != NULL && self->files->adds_raw_tokens)
        token->flags &= ~GGO_TOKEN_NORMALIZED;
    }
}

/* Makes @json a special token. One that was added already keeps its options, and only becomes
 * special if it is @named. */
static void
add_special (const Reader *self, const GgoJson *json, gboolean named)
{
  const GgoJson *content =
      ggo_json_type (json) == GGO_JSON_STRING ? json : ggo_json_get (json, "content");
  GgoToken *token = find_or_add (self, content, self->vocabulary->size);

  if (token == NULL)
    return;
  if (!(token->flags & GGO_TOKEN_ADDED))
    token->flags |= read_flags (json, TRUE);
  if (named || self->files->resets_special)
    token->flags |= GGO_TOKEN_SPECIAL;
  if (self->files->resets_special)
    token->flags &= ~OPTIONS;
}

static void
add_named (const Reader *self, const char *name, const GgoJson *json)
{
  GHashTable *named = self->pipeline->named_tokens;
  const char *content = ggo_token_get_content (json);

  if (content == NULL || g_hash_table_contains (named, name))
    return;
  /* transformers would append a default that the vocabulary lacks, though no model knows it. */
  if (json == ggo_json_get (self->files->defaults, name) &&
      ggo_vocabulary_find_string (self->vocabulary, content) < 0)
    return;
  if (g_hash_table_size (named) == MAX_NAMED_TOKENS)
    ggo_work_fail (self->work, GGO_ERROR_LIMIT,
                   _ ("The tokenizer names more than the limit of %d special tokens"),
                   MAX_NAMED_TOKENS);
  g_hash_table_insert (named, g_strdup (name), g_strdup (content));
  add_special (self, json, TRUE);
}

/* In the order in which transformers gives ids to those that are new. */
static void
read_special (const Reader *self)
{
  static const char *const usual[] = { "bos_token", "eos_token", "unk_token",  "sep_token",
                                       "pad_token", "cls_token", "mask_token", NULL };
  const GgoJson *const sources[] = { self->files->map, self->files->config };
  const GgoJson *key;

  for (const char *const *name = usual; *name != NULL; name++)
    add_named (self, *name, ggo_tokenizer_files_get (self->files, *name));
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    for (gsize j = 0;
         (key = ggo_json_key_at (sources[i], j)) != NULL && ggo_work_step (self->work, 16); j++)
      if (g_str_has_suffix (key->string, "_token") && !g_strv_contains (usual, key->string))
        add_named (self, key->string, ggo_json_at (sources[i], j));

  for (gsize i = 0; i < G_N_ELEMENTS (list_keys) * G_N_ELEMENTS (sources); i++)
    {
      const GgoJson *list = ggo_json_get (sources[1 - i % 2], list_keys[i / 2]);

      for (gsize j = 0; j < ggo_json_length (list) && ggo_work_step (self->work, 16); j++)
        if (ggo_json_type (list) == GGO_JSON_OBJECT)
          add_named (self, ggo_json_key_at (list, j)->string, ggo_json_at (list, j));
        else
          add_special (self, ggo_json_at (list, j), FALSE);
    }
}

static void
read_controls (const Reader *self, const GgoJson *list)
{
  for (gsize i = 0; i < ggo_json_length (list) && ggo_work_step (self->work, 16); i++)
    {
      gint32 id = ggo_vocabulary_find_string (self->vocabulary,
                                              ggo_json_to_string (ggo_json_at (list, i), NULL));

      if (ggo_vocabulary_has (self->vocabulary, id, GGO_TOKEN_ADDED))
        self->vocabulary->tokens[id].flags |= GGO_TOKEN_CONTROL;
    }
}

gboolean
ggo_pipeline_read_added_tokens (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  const Reader reader = { self, &self->vocabulary, files, work };
  const GgoJson *key;

  read_entries (&reader, ggo_json_get (files->tokenizer, "added_tokens"));
  read_entries (&reader, ggo_json_get (files->config, "added_tokens_decoder"));

  /* added_tokens.json has only ids. Which of its tokens are special, the settings say. */
  for (gsize i = 0; (key = ggo_json_key_at (files->added, i)) != NULL && ggo_work_step (work, 16);
       i++)
    find_or_add (&reader, key, entry_id (files->added, i));
  read_special (&reader);
  for (gsize i = 0; (key = ggo_json_key_at (files->added, i)) != NULL && ggo_work_step (work, 16);
       i++)
    {
      GgoToken *token = find_or_add (&reader, key, -1);

      if (token != NULL && !(token->flags & GGO_TOKEN_ADDED))
        token->flags |= read_flags (NULL, FALSE);
    }

  read_controls (&reader, ggo_tokenizer_files_get (files, "chat_control_tokens"));
  return !work->failed;
}
