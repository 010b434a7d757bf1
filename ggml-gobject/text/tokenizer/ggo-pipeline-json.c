/* Reading tokenizer.json. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include <string.h>

#define MAX_ADDED_IDS 64

static gboolean
read_vocabulary (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  const GgoJson *vocab = ggo_json_get (ggo_json_get (files->tokenizer, "model"), "vocab");

  if (ggo_json_type (vocab) != GGO_JSON_OBJECT)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "The tokenizer's model has no vocabulary");
  if (!ggo_vocabulary_init (&self->vocabulary, ggo_tokenizer_files_count_ids (files, work), work))
    return FALSE;
  for (gsize i = 0; i < vocab->length; i++)
    {
      const GgoJson *key = ggo_json_key_at (vocab, i);

      if (!ggo_vocabulary_set (&self->vocabulary, ggo_json_to_int (ggo_json_at (vocab, i), -1),
                               key->string, key->length, GGO_TOKEN_IN_MODEL, work))
        return FALSE;
    }
  if (!ggo_pipeline_read_added_tokens (self, files, work))
    return FALSE;
  if (self->vocabulary.size == 0)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "The vocabulary is empty");
  return ggo_pipeline_index_tokens (self, work);
}

/* Older files write a merge as "a b", newer ones as ["a", "b"]. */
static gboolean
read_merge (GgoBpe *bpe, const GgoJson *merge, GgoWork *work)
{
  const GgoJson *left = ggo_json_at (merge, 0), *right = ggo_json_at (merge, 1);

  if (ggo_json_type (merge) == GGO_JSON_STRING)
    return ggo_bpe_add_merge_line (bpe, merge->string, merge->length, work);
  if (ggo_json_length (merge) != 2 || ggo_json_type (left) != GGO_JSON_STRING ||
      ggo_json_type (right) != GGO_JSON_STRING)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "A merge is no pair of strings");
  return ggo_bpe_add_merge (bpe, left->string, left->length, right->string, right->length, work);
}

static gboolean
read_bpe (GgoPipeline *self,
          const GgoJson *model,
          const GgoJson *merges,
          gint32 unknown_id,
          GgoWork *work)
{
  static const char *const affixes[] = { "continuing_subword_prefix", "end_of_word_suffix" };
  const GgoBpeOptions options = {
    .unknown_id = unknown_id,
    .fuse_unknown = ggo_json_get_boolean (model, "fuse_unk", FALSE),
    .byte_fallback = ggo_json_get_boolean (model, "byte_fallback", FALSE),
    .ignore_merges = ggo_json_get_boolean (model, "ignore_merges", FALSE),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (affixes); i++)
    if (*ggo_json_get_string (model, affixes[i], "") != '\0')
      return ggo_work_refuse (work, "BPE option", affixes[i]);
  if (ggo_json_get_double (model, "dropout", 0) != 0)
    return ggo_work_refuse (work, "BPE option", "dropout");
  if (ggo_json_type (merges) != GGO_JSON_ARRAY)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "The BPE model has no merges");

  self->bpe = ggo_bpe_new (&self->vocabulary, &options, merges->length, work);
  for (gsize i = 0; i < merges->length && ggo_work_step (work, 1); i++)
    read_merge (self->bpe, ggo_json_at (merges, i), work);
  return !work->failed;
}

static gboolean
insert_id (GgoPipeline *self, GArray *ids, guint position, const GgoJson *json, GgoWork *work)
{
  gint64 wide = ggo_json_to_int (json, -1);
  gint32 id = (gint32) wide;

  if (wide < 0 || wide >= self->vocabulary.size)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED,
                          "The post-processor adds a token that the vocabulary lacks");
  if (ids->len == MAX_ADDED_IDS)
    return ggo_work_fail (work, GGO_ERROR_LIMIT,
                          "The post-processor adds more than the limit of %d tokens",
                          MAX_ADDED_IDS);
  g_array_insert_val (ids, position, id);
  return TRUE;
}

static gboolean
read_template (GgoPipeline *self, const GgoJson *json, GgoWork *work)
{
  const GgoJson *items = ggo_json_get (json, "single");
  guint n_before = 0, n_texts = 0;

  for (gsize i = 0; i < ggo_json_length (items) && n_texts < 2 && !work->failed; i++)
    {
      const char *name =
          ggo_json_get_string (ggo_json_get (ggo_json_at (items, i), "SpecialToken"), "id", NULL);
      const GgoJson *ids =
          name != NULL
              ? ggo_json_get (ggo_json_get (ggo_json_get (json, "special_tokens"), name), "ids")
              : NULL;

      if (name == NULL)
        n_texts++;
      else if (ggo_json_length (ids) == 0)
        ggo_work_fail (work, GGO_ERROR_MALFORMED, "The post-processor has no id for “%.64s”", name);
      for (gsize j = 0; j < ggo_json_length (ids) && !work->failed; j++)
        insert_id (self, n_texts > 0 ? self->after : self->before,
                   n_texts > 0 ? self->after->len : n_before++, ggo_json_at (ids, j), work);
    }
  if (n_texts != 1)
    ggo_work_fail (work, GGO_ERROR_MALFORMED,
                   "The post-processor's template does not have the text once");
  return !work->failed;
}

static gboolean
read_post_processor (GgoPipeline *self, const GgoJson *json, GgoWork *work)
{
  const char *type = ggo_json_get_string (json, "type", NULL);

  /* ByteLevel only moves offsets. */
  if (ggo_json_type (json) == GGO_JSON_NULL || g_strcmp0 (type, "ByteLevel") == 0)
    return TRUE;
  if (g_strcmp0 (type, "TemplateProcessing") == 0)
    return read_template (self, json, work);
  if (g_strcmp0 (type, "BertProcessing") == 0 || g_strcmp0 (type, "RobertaProcessing") == 0)
    return insert_id (self, self->before, 0, ggo_json_at (ggo_json_get (json, "cls"), 1), work) &&
           insert_id (self, self->after, self->after->len,
                      ggo_json_at (ggo_json_get (json, "sep"), 1), work);
  if (g_strcmp0 (type, "Sequence") == 0)
    {
      const GgoJson *list = ggo_json_get (json, "processors");

      for (gsize i = 0; i < ggo_json_length (list) && ggo_work_step (work, 1); i++)
        read_post_processor (self, ggo_json_at (list, i), work);
      return !work->failed;
    }
  return ggo_work_refuse (work, "post-processor", type);
}

gboolean
ggo_pipeline_read_stages (GgoPipeline *self, const GgoJson *root, GgoWork *work)
{
  return ggo_normalizer_add (self->normalizer, ggo_json_get (root, "normalizer"), work) &&
         ggo_pre_tokenizer_add (self->pre_tokenizer, ggo_json_get (root, "pre_tokenizer"), work) &&
         ggo_detokenizer_add (&self->detokenizer, ggo_json_get (root, "decoder"), work);
}

static gboolean
append_named (GgoPipeline *self, GArray *ids, const char *name, GgoWork *work)
{
  gint32 id = ggo_vocabulary_find_string (&self->vocabulary,
                                          g_hash_table_lookup (self->named_tokens, name));

  if (id < 0)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "The tokenizer has no “%s”", name);
  g_array_append_val (ids, id);
  return TRUE;
}

static gboolean
read_wrap (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  switch (files->wrap)
    {
    case GGO_POST_PROCESSOR_AS_IN_FILE:
      return read_post_processor (self, ggo_json_get (files->tokenizer, "post_processor"), work);
    case GGO_POST_PROCESSOR_BOS:
      return ggo_tokenizer_files_get_token (files, "bos_token") == NULL ||
             append_named (self, self->before, "bos_token", work);
    case GGO_POST_PROCESSOR_CLS_SEP:
      return append_named (self, self->before, "cls_token", work) &&
             append_named (self, self->after, "sep_token", work);
    default:
      return TRUE;
    }
}

gboolean
ggo_pipeline_read_json (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  const GgoJson *model = ggo_json_get (files->tokenizer, "model");
  const GgoJson *options = ggo_json_get (files->stages, "model");
  const char *type = ggo_token_model_get_type (model);
  const char *unknown = files->uses_unknown ? ggo_tokenizer_files_get_token (files, "unk_token")
                                            : ggo_json_get_string (options, "unk_token", NULL);
  gboolean is_bpe = g_str_equal (type, "BPE");
  gint32 unknown_id;

  if (ggo_json_type (model) != GGO_JSON_OBJECT)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "This is no tokenizer.json: it has no model");
  if (!is_bpe && !g_str_equal (type, "WordPiece"))
    return ggo_work_refuse (work, "model", type);
  if (!ggo_pipeline_read_stages (self, files->stages, work) || !read_vocabulary (self, files, work))
    return FALSE;

  self->truncates_left =
      ggo_stage_has (ggo_json_get (files->tokenizer, "truncation"), "direction", "Left");
  self->detokenizer.tidies_text =
      !is_bpe && ggo_tokenizer_files_get_flag (files, "clean_up_tokenization_spaces", FALSE, work);
  unknown_id = ggo_vocabulary_find_string (&self->vocabulary, unknown);
  self->roles[GGO_ROLE_UNKNOWN] = unknown_id;
  return (is_bpe ? read_bpe (self, options, ggo_json_get (model, "merges"), unknown_id, work)
                 : ggo_word_piece_init (&self->word_piece, options, unknown_id, work)) &&
         read_wrap (self, files, work);
}
