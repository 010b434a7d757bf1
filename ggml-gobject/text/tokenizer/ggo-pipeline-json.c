/* Reading tokenizer.json. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include <string.h>

#define MAX_ADDED_IDS 64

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

static gint64
count_ids (const GgoJson *entries, gint64 count, GgoWork *work)
{
  for (gsize i = 0; i < ggo_json_length (entries) && ggo_work_step (work, 1); i++)
    {
      gint64 id = entry_id (entries, i);

      count = MAX (count, MIN (id, GGO_MAX_TOKENS) + 1);
    }
  return count;
}

/* With @only_new, entries yield to the tokens that are there already. */
static gboolean
read_added_tokens (GgoPipeline *self, const GgoJson *entries, gboolean only_new, GgoWork *work)
{
  GgoVocabulary *vocabulary = &self->vocabulary;

  for (gsize i = 0; i < ggo_json_length (entries) && ggo_work_step (work, 16); i++)
    {
      const GgoJson *entry = ggo_json_at (entries, i), *content = ggo_json_get (entry, "content");
      gint64 id = entry_id (entries, i);
      gboolean taken;
      GgoAddedToken token = {
        .special = ggo_json_get_boolean (entry, "special", FALSE),
        .single_word = ggo_json_get_boolean (entry, "single_word", FALSE),
        .lstrip = ggo_json_get_boolean (entry, "lstrip", FALSE),
        .rstrip = ggo_json_get_boolean (entry, "rstrip", FALSE),
      };

      if (ggo_json_type (content) != GGO_JSON_STRING)
        return ggo_work_fail (work, GGO_ERROR_MALFORMED, "An added token has no content");
      token.id = ggo_vocabulary_find (vocabulary, content->string, content->length, 0);
      taken = ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_IN_MODEL | GGO_TOKEN_ADDED);
      if (only_new &&
          (token.id >= 0 ? ggo_vocabulary_has (vocabulary, token.id, GGO_TOKEN_ADDED) : taken))
        continue;
      /* Files that were edited by hand have such clashes, which their own library settles so. */
      if (taken)
        id = vocabulary->size;
      if (token.id < 0 &&
          ggo_vocabulary_set (vocabulary, id, content->string, content->length, 0, work))
        token.id = (gint32) id;
      if (token.id >= 0)
        ggo_pipeline_add_token (self, &token,
                                ggo_json_get_boolean (entry, "normalized", !token.special), work);
    }
  return !work->failed;
}

static gboolean
read_vocabulary (GgoPipeline *self, const GgoJson *root, const GgoJson *config, GgoWork *work)
{
  const GgoJson *vocab = ggo_json_get (ggo_json_get (root, "model"), "vocab");
  const GgoJson *added = ggo_json_get (root, "added_tokens");
  const GgoJson *late = ggo_json_get (config, "added_tokens_decoder");
  gint64 count;

  if (ggo_json_type (vocab) != GGO_JSON_OBJECT)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "The tokenizer's model has no vocabulary");
  count = count_ids (added, count_ids (vocab, 0, work), work) + (gint64) ggo_json_length (added);
  if (!ggo_vocabulary_init (&self->vocabulary, count_ids (late, count, work), work))
    return FALSE;
  for (gsize i = 0; i < vocab->length; i++)
    {
      const GgoJson *key = ggo_json_key_at (vocab, i);

      if (!ggo_vocabulary_set (&self->vocabulary, ggo_json_to_int (ggo_json_at (vocab, i), -1),
                               key->string, key->length, GGO_TOKEN_IN_MODEL, work))
        return FALSE;
    }
  return read_added_tokens (self, added, FALSE, work) && read_added_tokens (self, late, TRUE, work);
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
read_bpe (GgoPipeline *self, const GgoJson *model, GgoWork *work)
{
  static const char *const affixes[] = { "continuing_subword_prefix", "end_of_word_suffix" };
  const GgoJson *merges = ggo_json_get (model, "merges");
  const GgoBpeOptions options = {
    .unknown_id = self->roles[GGO_ROLE_UNKNOWN],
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
         ggo_detokenizer_add (&self->decoder, ggo_json_get (root, "decoder"), work);
}

/* Early files give their model no type. */
static const char *
model_type (const GgoJson *model)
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
ggo_pipeline_read_json (GgoPipeline *self,
                        const GgoJson *root,
                        const GgoJson *config,
                        GgoWork *work)
{
  const GgoJson *model = ggo_json_get (root, "model");
  const char *type = model_type (model);
  gboolean is_bpe = g_str_equal (type, "BPE");

  if (ggo_json_type (model) != GGO_JSON_OBJECT)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, "This is no tokenizer.json: it has no model");
  if (!is_bpe && !g_str_equal (type, "WordPiece"))
    return ggo_work_refuse (work, "model", type);
  if (!ggo_pipeline_read_stages (self, root, work) || !read_vocabulary (self, root, config, work))
    return FALSE;
  self->truncates_left = g_str_equal (
      ggo_json_get_string (ggo_json_get (root, "truncation"), "direction", ""), "Left");
  self->roles[GGO_ROLE_UNKNOWN] = ggo_vocabulary_find_string (
      &self->vocabulary, ggo_json_get_string (model, "unk_token", NULL));
  return (is_bpe ? read_bpe (self, model, work)
                 : ggo_word_piece_init (&self->word_piece, model, self->roles[GGO_ROLE_UNKNOWN],
                                        work)) &&
         read_post_processor (self, ggo_json_get (root, "post_processor"), work);
}
