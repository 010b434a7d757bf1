/* Reading tokenizer.json. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>
#include <string.h>

/* Unigram's @is_list, of spellings with scores. The others map spellings to ids. */
static gboolean
read_vocabulary (GgoPipeline *self, const GgoTokenizerFiles *files, gboolean is_list, GgoWork *work)
{
  const GgoJson *vocab = files->vocabulary;

  if (ggo_json_type (vocab) != (is_list ? GGO_JSON_ARRAY : GGO_JSON_OBJECT))
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The tokenizer's model has no vocabulary"));
  if (!ggo_vocabulary_init (&self->vocabulary, ggo_tokenizer_files_count_ids (files, work), work))
    return FALSE;
  for (gsize i = 0; i < vocab->length; i++)
    {
      const GgoJson *entry = ggo_json_at (vocab, i);
      const GgoJson *key = is_list ? ggo_json_at (entry, 0) : ggo_json_key_at (vocab, i);

      if (ggo_json_type (key) != GGO_JSON_STRING)
        return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("Token %d has no spelling"), (int) i);
      if (!ggo_vocabulary_set (&self->vocabulary,
                               is_list ? (gint64) i : ggo_json_to_int (entry, -1), key->string,
                               key->length, GGO_TOKEN_IN_MODEL, work))
        return FALSE;
    }
  if (!ggo_pipeline_read_added_tokens (self, files, work))
    return FALSE;
  if (self->vocabulary.size == 0)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The vocabulary is empty"));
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
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("A merge is no pair of strings"));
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
      return ggo_work_refuse (work, _ ("BPE option"), affixes[i]);
  if (ggo_json_get_double (model, "dropout", 0) != 0)
    return ggo_work_refuse (work, _ ("BPE option"), "dropout");
  if (ggo_json_type (merges) != GGO_JSON_ARRAY)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The BPE model has no merges"));

  self->bpe = ggo_bpe_new (&self->vocabulary, &options, merges->length, work);
  for (gsize i = 0; i < merges->length && ggo_work_step (work, 1); i++)
    read_merge (self->bpe, ggo_json_at (merges, i), work);
  return !work->failed;
}

static gboolean
read_unigram (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  const GgoJson *unknown = ggo_json_get (ggo_json_get (files->tokenizer, "model"), "unk_id");
  const GgoJson *vocab = files->vocabulary;
  gint64 unknown_id = ggo_json_to_int (unknown, -1);
  double *scores;

  if (ggo_json_type (unknown) != GGO_JSON_NULL && (unknown_id < 0 || unknown_id >= vocab->length))
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("“unk_id” is outside the vocabulary"));
  scores = ggo_work_allocate (work, self->vocabulary.size, sizeof *scores);
  for (gsize i = 0; i < vocab->length && ggo_work_step (work, 1); i++)
    scores[i] = ggo_json_to_double (ggo_json_at (ggo_json_at (vocab, i), 1), NAN);

  self->roles[GGO_ROLE_UNKNOWN] = (gint32) unknown_id;
  self->unigram = ggo_unigram_new (
      &self->vocabulary, scores, (gint32) unknown_id,
      ggo_json_get_boolean (ggo_json_get (files->stages, "model"), "byte_fallback", FALSE), work);
  return !work->failed;
}

gboolean
ggo_pipeline_read_stages (GgoPipeline *self, const GgoJson *root, GgoWork *work)
{
  return ggo_normalizer_add (self->normalizer, ggo_json_get (root, "normalizer"), work) &&
         ggo_pre_tokenizer_add (self->pre_tokenizer, ggo_json_get (root, "pre_tokenizer"), work) &&
         ggo_detokenizer_add (&self->detokenizer, ggo_json_get (root, "decoder"), work);
}

/* The id of the special token @name, or -1 unless it is @wanted. */
static gint32
find_named (GgoPipeline *self, const char *name, gboolean wanted, GgoWork *work)
{
  gint32 id = ggo_vocabulary_find_string (&self->vocabulary,
                                          g_hash_table_lookup (self->named_tokens, name));

  if (wanted && id < 0)
    ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The tokenizer has no “%s”"), name);
  return wanted ? id : -1;
}

static gboolean
read_post_processor (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  GgoPostProcessor *processor = &self->post_processor;
  GgoPostProcessorKind kind = files->wrap;
  gboolean has_bos = ggo_tokenizer_files_get_token (files, "bos_token") != NULL;
  gboolean has_eos = ggo_tokenizer_files_get_token (files, "eos_token") != NULL;
  const char *before = "bos_token", *after = "eos_token";
  gboolean adds_before = TRUE, adds_after = TRUE;
  GgoPairKind pair = GGO_PAIR_REPEATED;

  switch (kind)
    {
    case GGO_POST_PROCESSOR_AS_IN_FILE:
      return ggo_post_processor_read (processor, ggo_json_get (files->tokenizer, "post_processor"),
                                      &self->vocabulary, work);
    case GGO_POST_PROCESSOR_NOTHING:
    case GGO_POST_PROCESSOR_BOS:
      adds_before = has_bos && kind == GGO_POST_PROCESSOR_BOS;
      adds_after = FALSE;
      break;
    case GGO_POST_PROCESSOR_AS_IN_SETTINGS:
      adds_before = has_bos && ggo_tokenizer_files_get_flag (files, "add_bos_token", FALSE, work);
      adds_after = has_eos && ggo_tokenizer_files_get_flag (files, "add_eos_token", FALSE, work);
      break;
    case GGO_POST_PROCESSOR_BERT:
    case GGO_POST_PROCESSOR_ROBERTA:
      before = "cls_token";
      after = "sep_token";
      pair = kind == GGO_POST_PROCESSOR_BERT ? GGO_PAIR_BERT : GGO_PAIR_ROBERTA;
      break;
    case GGO_POST_PROCESSOR_XLM_ROBERTA:
      pair = GGO_PAIR_ROBERTA;
      break;
    case GGO_POST_PROCESSOR_T5:
      adds_before = FALSE;
      pair = GGO_PAIR_JOINED;
      break;
    }

  if (kind == GGO_POST_PROCESSOR_ROBERTA)
    {
      processor->trims_offsets = ggo_tokenizer_files_get_flag (files, "trim_offsets", TRUE, work);
      processor->keeps_prefix_space =
          ggo_tokenizer_files_get_flag (files, "add_prefix_space", FALSE, work);
    }
  ggo_post_processor_set (processor, find_named (self, before, adds_before, work),
                          find_named (self, after, adds_after, work), pair);
  return !work->failed;
}

gboolean
ggo_pipeline_read_json (GgoPipeline *self, const GgoTokenizerFiles *files, GgoWork *work)
{
  const GgoJson *model = ggo_json_get (files->tokenizer, "model");
  const GgoJson *options = ggo_json_get (files->stages, "model");
  const char *type = ggo_token_model_get_type (model);
  const char *unknown = files->uses_unknown ? ggo_tokenizer_files_get_token (files, "unk_token")
                                            : ggo_json_get_string (options, "unk_token", NULL);
  gboolean is_bpe = g_str_equal (type, "BPE"), is_unigram = g_str_equal (type, "Unigram");
  gint32 unknown_id;

  if (ggo_json_type (model) != GGO_JSON_OBJECT)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED,
                          _ ("This is no tokenizer.json: it has no model"));
  if (!is_bpe && !is_unigram && !g_str_equal (type, "WordPiece"))
    return ggo_work_refuse (work, "model", type);
  if (!ggo_pipeline_read_stages (self, files->stages, work) ||
      !read_vocabulary (self, files, is_unigram, work))
    return FALSE;

  self->truncates_left =
      ggo_stage_has (ggo_json_get (files->tokenizer, "truncation"), "direction", "Left");
  if (ggo_json_get_string (files->config, "truncation_side", NULL) != NULL)
    self->truncates_left = ggo_stage_has (files->config, "truncation_side", "left");
  self->detokenizer.tidies_text =
      !is_bpe && ggo_tokenizer_files_get_flag (files, "clean_up_tokenization_spaces", FALSE, work);
  unknown_id = ggo_vocabulary_find_string (&self->vocabulary, unknown);
  self->roles[GGO_ROLE_UNKNOWN] = unknown_id;
  if (is_bpe)
    read_bpe (self, options, files->merges, unknown_id, work);
  else if (is_unigram)
    read_unigram (self, files, work);
  else
    ggo_word_piece_init (&self->word_piece, options, unknown_id, work);
  return !work->failed && read_post_processor (self, files, work);
}
