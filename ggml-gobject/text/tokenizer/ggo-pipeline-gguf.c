/* Reading a tokenizer from GGUF metadata, which names its stages and does not describe them. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-dialect-private.h"
#include "ggml-gobject/text/tokenizer/ggo-importer-private.h"

#include <string.h>

#define KEY(name) "tokenizer.ggml." name

/* GGUF marks the tokens that start a word, where WordPiece marks those that continue one. */
static void
restore_word_piece (GString *spelling)
{
  if (g_str_has_prefix (spelling->str, GGO_SPACE_MARK))
    g_string_erase (spelling, 0, strlen (GGO_SPACE_MARK));
  else if (spelling->len > 0 &&
           (spelling->str[0] != '[' || spelling->str[spelling->len - 1] != ']'))
    g_string_prepend (spelling, "##");
}

static gboolean
read_vocabulary (const GgoImporter *importer, gboolean is_word_piece)
{
  GgoVocabulary *vocabulary = &importer->pipeline->vocabulary;
  GVariant *tokens = ggo_importer_get_strings (importer, KEY ("tokens"));
  gsize count = tokens != NULL ? g_variant_n_children (tokens) : 0;
  const gint32 *types =
      ggo_importer_get_numbers (importer, KEY ("token_type"), "ai", sizeof *types, count);
  g_autoptr (GString) spelling = g_string_new (NULL);

  ggo_importer_get_checked (importer, KEY ("token_type"), "ai");
  ggo_vocabulary_init (vocabulary, (gint64) count, importer->work);
  for (gsize i = 0; i < count && ggo_work_step (importer->work, 8); i++)
    {
      gint32 type = types != NULL ? types[i] : GGO_GGUF_TOKEN_NORMAL;
      gboolean special = type == GGO_GGUF_TOKEN_CONTROL || type == GGO_GGUF_TOKEN_UNKNOWN;
      gboolean added = special || type == GGO_GGUF_TOKEN_USER_DEFINED;
      /* User-defined tokens are spelled as plain text, outside the byte-level alphabet. */
      gboolean in_model =
          type != GGO_GGUF_TOKEN_UNUSED &&
          !(type == GGO_GGUF_TOKEN_USER_DEFINED && importer->pipeline->detokenizer.byte_level);
      GgoTokenFlags flags = in_model ? GGO_TOKEN_IN_MODEL : 0;

      ggo_importer_copy_string (tokens, i, spelling);
      if (is_word_piece && (!added || g_str_has_prefix (spelling->str, GGO_SPACE_MARK)))
        restore_word_piece (spelling);
      if (added && spelling->len > 0)
        flags |= GGO_TOKEN_ADDED | (special ? GGO_TOKEN_SPECIAL : 0);
      ggo_vocabulary_set (vocabulary, (gint64) i, spelling->str, spelling->len, flags,
                          importer->work);
    }
  return !importer->work->failed;
}

/* Older files give the tokens that begin and end a text no type of their own. */
static gint32
get_marker (const GgoImporter *importer, const char *key, const char *spelling)
{
  GgoVocabulary *vocabulary = &importer->pipeline->vocabulary;
  gint32 id = ggo_importer_get_id (importer, key, spelling);
  gsize length;

  if (id >= 0 && *ggo_vocabulary_spell (vocabulary, id, &length) == '<' && length > 2)
    vocabulary->tokens[id].flags |= GGO_TOKEN_ADDED | GGO_TOKEN_SPECIAL;
  return id;
}

static void
name_token (const GgoImporter *importer, const char *name, gint32 id)
{
  gsize length;
  const char *spelling =
      id >= 0 ? ggo_vocabulary_spell (&importer->pipeline->vocabulary, id, &length) : NULL;

  if (spelling != NULL)
    g_hash_table_insert (importer->pipeline->named_tokens, g_strdup (name),
                         g_utf8_make_valid (spelling, (gssize) length));
}

static void
change_flags (const GgoImporter *importer,
              const char *spelling,
              GgoTokenFlags off,
              GgoTokenFlags on)
{
  GgoVocabulary *vocabulary = &importer->pipeline->vocabulary;
  gint32 id = ggo_vocabulary_find_string (vocabulary, spelling);

  if (id >= 0)
    vocabulary->tokens[id].flags = (vocabulary->tokens[id].flags & ~off) | on;
}

/* GGUF cannot say that a token swallows white space, so llama.cpp goes by the model's name. */
static void
guess_stripping (const GgoImporter *importer)
{
  GgoVocabulary *vocabulary = &importer->pipeline->vocabulary;
  g_autofree char *name =
      g_ascii_strdown (ggo_importer_get_string (importer, "general.name", ""), -1);
  const char *architecture = ggo_importer_get_string (importer, "general.architecture", "");

  if (g_str_has_prefix (ggo_importer_get_string (importer, KEY ("pre"), ""), "jina-v2-") ||
      ggo_names_contain (" nomic-bert-moe jina-bert-v3 ", architecture))
    change_flags (importer, "<mask>", 0, GGO_TOKEN_LSTRIP);
  else if (strstr (name, "phi-3") != NULL || strstr (name, "phi3") != NULL)
    {
      for (gint32 id = 0; id < vocabulary->size; id++)
        if (vocabulary->tokens[id].flags & GGO_TOKEN_ADDED)
          vocabulary->tokens[id].flags |= GGO_TOKEN_RSTRIP;
      change_flags (importer, "<unk>", GGO_TOKEN_RSTRIP, 0);
      change_flags (importer, "<s>", GGO_TOKEN_RSTRIP, 0);
      change_flags (importer, "<|endoftext|>", GGO_TOKEN_RSTRIP, 0);
    }
  else if (strstr (name, "modern-bert") != NULL)
    change_flags (importer, "[MASK]", 0, GGO_TOKEN_LSTRIP);
}

/* Completes the vocabulary. The spellings are for files that leave the ids out. */
static void
read_roles (const GgoImporter *importer, const char *bos, const char *eos, const char *unknown)
{
  static const char *const infill_ends[] = { KEY ("fim_pad_token_id"), KEY ("fim_rep_token_id"),
                                             KEY ("fim_sep_token_id") };
  GgoPipeline *pipeline = importer->pipeline;

  pipeline->roles[GGO_ROLE_BOS] = get_marker (importer, KEY ("bos_token_id"), bos);
  pipeline->roles[GGO_ROLE_EOS] = get_marker (importer, KEY ("eos_token_id"), eos);
  pipeline->roles[GGO_ROLE_PAD] = ggo_importer_get_id (importer, KEY ("padding_token_id"), NULL);
  pipeline->roles[GGO_ROLE_UNKNOWN] =
      ggo_importer_get_id (importer, KEY ("unknown_token_id"), unknown);
  /* The format spells the key so. */
  name_token (importer, "sep_token",
              ggo_importer_get_id (importer, KEY ("seperator_token_id"), NULL));
  name_token (importer, "mask_token", ggo_importer_get_id (importer, KEY ("mask_token_id"), NULL));

  ggo_pipeline_add_end (pipeline, ggo_importer_get_id (importer, KEY ("eot_token_id"), NULL));
  ggo_pipeline_add_end (pipeline, ggo_importer_get_id (importer, KEY ("eom_token_id"), NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (infill_ends); i++)
    ggo_pipeline_add_end (pipeline, ggo_importer_get_id (importer, infill_ends[i], NULL));

  if (ggo_importer_get_boolean (importer, GGO_KEY_MASK_LSTRIP, FALSE))
    change_flags (importer, g_hash_table_lookup (pipeline->named_tokens, "mask_token"), 0,
                  GGO_TOKEN_LSTRIP);
  ggo_pipeline_type_markers (pipeline, importer->work);
  guess_stripping (importer);
  ggo_pipeline_index_tokens (pipeline, importer->work);
}

void
ggo_pipeline_guess_layouts (const GgoPipeline *self,
                            gint32 before,
                            gint32 after,
                            GgoPostProcessor *layouts)
{
  GgoPairKind kind = self->word_piece.prefix != NULL ? GGO_PAIR_BERT : GGO_PAIR_JOINED;

  if (before < 0)
    kind = after >= 0 && self->unigram != NULL ? GGO_PAIR_JOINED : GGO_PAIR_REPEATED;
  else if (after < 0)
    kind = GGO_PAIR_REPEATED;
  else if (after == ggo_vocabulary_find_string (&self->vocabulary, "</s>"))
    kind = GGO_PAIR_ROBERTA;
  ggo_post_processor_set (layouts, before, after, kind);
  layouts->trims_offsets =
      kind == GGO_PAIR_ROBERTA && self->unigram == NULL && !self->detokenizer.byte_fallback;
}

/* A file says how a pair is laid out only where the guess would be wrong. */
static void
read_layouts (const GgoImporter *importer, gint32 before, gint32 after)
{
  GgoPipeline *pipeline = importer->pipeline;
  GgoLayout *pair = &pipeline->post_processor.pair;
  GVariant *ids = ggo_importer_get_checked (importer, GGO_KEY_PAIR_IDS, "ai");
  GVariant *types = ggo_importer_get_checked (importer, GGO_KEY_PAIR_TYPE_IDS, "ai");
  gsize length = ids != NULL ? g_variant_n_children (ids) : 0;

  ggo_pipeline_guess_layouts (pipeline, before, after, &pipeline->post_processor);
  if (ids == NULL)
    return;
  pair->length =
      types != NULL && g_variant_n_children (types) == length && length <= GGO_MAX_LAYOUT_LENGTH
          ? length
          : 0;
  for (guint i = 0; i < pair->length; i++)
    {
      g_variant_get_child (ids, i, "i", &pair->ids[i]);
      g_variant_get_child (types, i, "i", &pair->type_ids[i]);
    }
  if (!ggo_layout_is_valid (pair, 2, &pipeline->vocabulary))
    ggo_work_fail (importer->work, GGO_ERROR_MALFORMED, _ ("%s is no layout of a pair"),
                   GGO_KEY_PAIR_IDS);
}

/* The token of @role if the flag @key has it added, or else -1. */
static gint32
get_addition (const GgoImporter *importer, const char *key, gboolean usually, GgoTokenRole role)
{
  return ggo_importer_get_boolean (importer, key, usually) ? importer->pipeline->roles[role] : -1;
}

static void
read_additions (const GgoImporter *importer, gboolean usually_bos, gboolean usually_eos)
{
  read_layouts (importer, get_addition (importer, KEY ("add_bos_token"), usually_bos, GGO_ROLE_BOS),
                get_addition (importer, KEY ("add_eos_token"), usually_eos, GGO_ROLE_EOS));
}

/* Files from before 2024 do not name theirs. */
static const char *
guess_dialect (const GgoImporter *importer)
{
  const char *architecture = ggo_importer_get_string (importer, "general.architecture", "");

  if (g_str_has_prefix (architecture, "qwen"))
    return "qwen2";
  if (ggo_vocabulary_find_string (&importer->pipeline->vocabulary, "<|begin_of_text|>") >= 0)
    return "llama-bpe";
  return "gpt-2";
}

/* @name is NULL if the model's name implies none. */
static const GgoDialect *
find_dialect (const GgoImporter *importer, const char *name)
{
  const GgoDialect *dialect;

  if (name == NULL)
    name = ggo_importer_get_string (importer, KEY ("pre"), "");
  dialect = ggo_dialect_find (*name == '\0' ? "gpt-2" : name);
  if (dialect == NULL)
    ggo_work_refuse (importer->work, _ ("pre-tokenizer, tokenizer.ggml.pre,"), name);
  return dialect;
}

/* Each space becomes a mark, and with @scheme "first" one starts the text. */
static void
read_piece_stages (const GgoImporter *importer, const char *scheme)
{
  ggo_importer_add_stages (
      importer,
      "{'pre_tokenizer': {'type': 'Metaspace', 'prepend_scheme': '%s', 'split': false},"
      " 'decoder': {'type': 'Metaspace', 'prepend_scheme': 'never'}}",
      scheme);
  ggo_importer_add_stages (importer, "{'decoder': {'type': 'ByteFallback'}}");
}

static void
read_merge_stages (const GgoImporter *importer, const GgoDialect *dialect)
{
  const char *scheme =
      ggo_importer_get_string (importer, KEY ("metaspace.prepend_scheme"), "never");
  GgoPreTokenizer *pre_tokenizer = importer->pipeline->pre_tokenizer;
  gboolean prepends = dialect->pieces && g_str_equal (scheme, "first");

  if (!prepends && !g_str_equal (scheme, "never"))
    ggo_work_refuse (importer->work, KEY ("metaspace.prepend_scheme"), scheme);
  if (ggo_importer_get_boolean (importer, KEY ("normalizer.nfc"), dialect->nfc))
    ggo_importer_add_stages (importer, "{'normalizer': {'type': 'NFC'}}");
  if (dialect->stages != NULL)
    ggo_importer_add_stages (importer, "%s", dialect->stages);
  if (dialect->pieces)
    read_piece_stages (importer, prepends ? "first" : "never");
  for (int i = 0; i < GGO_DIALECT_MAX_PATTERNS && dialect->patterns[i] != NULL; i++)
    if (i + 1 == dialect->grouping)
      ggo_pre_tokenizer_add_grouping (pre_tokenizer, dialect->patterns[i], importer->work);
    else
      ggo_pre_tokenizer_add_split (pre_tokenizer, dialect->patterns[i], importer->work);
  if (dialect->marks_lines)
    {
      ggo_pre_tokenizer_add_prefix (pre_tokenizer, GGO_PREFIX_LINES, importer->work);
      ggo_importer_add_stages (
          importer, "{'pre_tokenizer': {'type': 'Metaspace', 'prepend_scheme': 'never'}}");
    }
  if (!dialect->pieces && !dialect->plain)
    ggo_importer_add_stages (
        importer,
        "{'pre_tokenizer': {'type': 'ByteLevel', 'add_prefix_space': false, 'use_regex': false}}");
  importer->pipeline->detokenizer.strip_first_space =
      ggo_importer_get_boolean (importer, KEY ("add_space_prefix"), FALSE) || prepends ||
      dialect->marks_lines;
}

static void
read_merges (const GgoImporter *importer, const char *implied_dialect)
{
  GgoPipeline *pipeline = importer->pipeline;
  GVariant *merges = ggo_importer_get_strings (importer, KEY ("merges"));
  const GgoDialect *dialect = find_dialect (importer, implied_dialect);
  g_autoptr (GString) line = g_string_new (NULL);
  GgoBpeOptions options = { 0 };

  if (merges == NULL || dialect == NULL)
    return;
  if (!dialect->pieces && !dialect->plain)
    ggo_importer_add_stages (importer, "{'decoder': {'type': 'ByteLevel'}}");
  if (!read_vocabulary (importer, FALSE))
    return;
  if (implied_dialect == NULL && *ggo_importer_get_string (importer, KEY ("pre"), "") == '\0')
    dialect = ggo_dialect_find (guess_dialect (importer));
  read_merge_stages (importer, dialect);
  read_roles (importer, NULL, "<|endoftext|>", NULL);
  /* Gemma 4 needs its BOS, though its first files deny that. */
  if (dialect->pieces && dialect->add_bos)
    read_layouts (importer, pipeline->roles[GGO_ROLE_BOS],
                  get_addition (importer, KEY ("add_eos_token"), FALSE, GGO_ROLE_EOS));
  else
    read_additions (importer, dialect->add_bos, FALSE);

  options.unknown_id = dialect->uses_unknown ? pipeline->roles[GGO_ROLE_UNKNOWN] : -1;
  options.byte_fallback = dialect->pieces || (dialect->plain && !dialect->uses_unknown);
  options.ignore_merges = dialect->ignore_merges;
  pipeline->bpe =
      ggo_bpe_new (&pipeline->vocabulary, &options, g_variant_n_children (merges), importer->work);
  for (gsize i = 0, count = g_variant_n_children (merges);
       i < count && ggo_work_step (importer->work, 8); i++)
    {
      ggo_importer_copy_string (merges, i, line);
      ggo_bpe_add_merge_line (pipeline->bpe, line->str, line->len, importer->work);
    }
}

/* As the model "gpt2", but white space is dropped. */
static void
read_words_with_merges (const GgoImporter *importer)
{
  if (ggo_importer_get_boolean (importer, KEY ("normalizer.lowercase"), FALSE))
    ggo_importer_add_stages (importer, "{'normalizer': {'type': 'Lowercase'}}");
  ggo_importer_add_stages (importer, "{'pre_tokenizer': {'type': 'WhitespaceSplit'}}");
  read_merges (importer, NULL);
}

static float *
read_scores (const GgoImporter *importer, gsize count)
{
  const double *reals =
      ggo_importer_get_numbers (importer, KEY ("scores"), "ad", sizeof *reals, count);
  const gint32 *integers =
      ggo_importer_get_numbers (importer, KEY ("scores"), "ai", sizeof *integers, count);
  float *scores = ggo_work_allocate (importer->work, count, sizeof *scores);

  /* Trainers list the tokens best first, which stands in for missing scores. */
  for (gsize i = 0; i < count && ggo_work_step (importer->work, 1); i++)
    scores[i] = reals != NULL      ? (float) reals[i]
                : integers != NULL ? (float) integers[i]
                                   : -(float) i;
  return scores;
}

static void
read_sentence_piece (const GgoImporter *importer)
{
  GgoPipeline *pipeline = importer->pipeline;
  /* Gemma puts no space before a text, and its first files do not say so. */
  gboolean is_gemma =
      g_str_has_prefix (ggo_importer_get_string (importer, "general.architecture", ""), "gemma");
  gboolean prepends = ggo_importer_get_boolean (importer, KEY ("add_space_prefix"), !is_gemma);
  /* This scheme adds no second space to a stretch of text that begins with one. */
  gboolean is_always = g_str_equal (
      ggo_importer_get_string (importer, KEY ("metaspace.prepend_scheme"), ""), "always");
  GgoBpeOptions options = { .fuse_unknown = TRUE, .byte_fallback = TRUE };

  if (prepends && !is_always)
    ggo_importer_add_stages (importer, "{'normalizer': {'type': 'Prepend', 'prepend': ' '}}");
  read_piece_stages (importer, prepends && is_always ? "always" : "never");
  if (prepends)
    ggo_importer_add_stages (importer,
                             "{'decoder': {'type': 'Strip', 'content': ' ', 'start': 1}}");
  if (!read_vocabulary (importer, FALSE))
    return;
  read_roles (importer, "<s>", "</s>", "<unk>");
  read_additions (importer, TRUE, FALSE);

  options.unknown_id = pipeline->roles[GGO_ROLE_UNKNOWN];
  pipeline->bpe = ggo_bpe_new (&pipeline->vocabulary, &options, 0, importer->work);
  if (pipeline->bpe != NULL)
    ggo_bpe_take_scores (pipeline->bpe, read_scores (importer, pipeline->vocabulary.size));
}

static void
read_character_map (const GgoImporter *importer)
{
  GVariant *value = ggo_importer_get_checked (importer, KEY ("precompiled_charsmap"), "ay");
  g_autoptr (GBytes) bytes = value != NULL ? g_variant_get_data_as_bytes (value) : NULL;

  if (bytes != NULL)
    ggo_normalizer_add_map (importer->pipeline->normalizer, bytes,
                            ggo_importer_get_boolean (importer, GGO_KEY_BY_GRAPHEME, FALSE),
                            importer->work);
}

/* Where no token joins words, splitting into words changes no id, and gives the words their numbers. */
static void
read_unigram_spaces (const GgoImporter *importer)
{
  gboolean prepends = ggo_importer_get_boolean (importer, KEY ("add_space_prefix"), FALSE);
  gboolean merges = ggo_importer_get_boolean (importer, KEY ("remove_extra_whitespaces"), FALSE);
  gboolean splits = !ggo_vocabulary_joins_words (&importer->pipeline->vocabulary, importer->work);
  /* As tokenizer.json's Metaspace and WhitespaceSplit go about it. */
  gboolean is_always = g_str_equal (
      ggo_importer_get_string (importer, KEY ("metaspace.prepend_scheme"), ""), "always");

  if (merges && is_always)
    ggo_importer_add_stages (importer, "{'pre_tokenizer': {'type': 'WhitespaceSplit'}}");
  else if (merges && prepends && splits)
    {
      ggo_importer_add_stages (importer, "{'pre_tokenizer': {'type': 'Split', 'pattern': {'Regex': "
                                         "' +'}, 'behavior': 'Removed'}}");
      ggo_pre_tokenizer_add_prefix (importer->pipeline->pre_tokenizer, GGO_PREFIX_EACH_WORD,
                                    importer->work);
    }
  else if (!is_always)
    {
      if (merges)
        ggo_importer_add_stages (
            importer,
            "{'normalizer': {'type': 'Sequence', 'normalizers': ["
            "{'type': 'Replace', 'pattern': {'Regex': ' {2,}'}, 'content': ' '},"
            "{'type': 'Replace', 'pattern': {'Regex': '\\\\A | \\\\z'}, 'content': ''}]}}");
      if (prepends)
        ggo_importer_add_stages (importer, "{'normalizer': {'type': 'Prepend', 'prepend': ' '}}");
    }
  ggo_importer_add_stages (
      importer,
      "{'pre_tokenizer': {'type': 'Metaspace', 'prepend_scheme': '%s', 'split': %s},"
      " 'decoder': {'type': 'Metaspace', 'prepend_scheme': '%s'}}",
      is_always ? "always" : "never", splits ? "true" : "false", prepends ? "always" : "never");
}

static void
read_unigram (const GgoImporter *importer)
{
  GgoPipeline *pipeline = importer->pipeline;
  g_autofree float *narrow = NULL;
  double *scores;

  if (ggo_importer_get_boolean (importer, KEY ("normalizer.nfc"), FALSE))
    ggo_importer_add_stages (importer, "{'normalizer': {'type': 'NFC'}}");
  read_character_map (importer);
  if (ggo_importer_get (importer, KEY ("scores"), "ad") == NULL &&
      ggo_importer_get (importer, KEY ("scores"), "ai") == NULL)
    ggo_work_fail (importer->work, GGO_ERROR_MALFORMED, _ ("The file has no list of numbers %s"),
                   KEY ("scores"));
  if (!read_vocabulary (importer, FALSE))
    return;
  read_unigram_spaces (importer);
  read_roles (importer, NULL, "</s>", "<unk>");

  narrow = read_scores (importer, pipeline->vocabulary.size);
  scores = ggo_work_allocate (importer->work, pipeline->vocabulary.size, sizeof *scores);
  for (gint32 id = 0; id < pipeline->vocabulary.size && ggo_work_step (importer->work, 1); id++)
    scores[id] = narrow[id];
  pipeline->unigram = ggo_unigram_new (&pipeline->vocabulary, scores,
                                       pipeline->roles[GGO_ROLE_UNKNOWN], FALSE, importer->work);
  read_additions (importer, FALSE, TRUE);
}

static void
read_word_piece (const GgoImporter *importer)
{
  GgoPipeline *pipeline = importer->pipeline;
  gboolean lowercase = ggo_importer_get_boolean (importer, KEY ("normalizer.lowercase"), TRUE);
  gboolean strip_accents =
      ggo_importer_get_boolean (importer, KEY ("normalizer.strip_accents"), lowercase);

  ggo_importer_add_stages (
      importer,
      "{'normalizer': {'type': 'BertNormalizer', 'lowercase': %s, 'strip_accents': %s},"
      " 'pre_tokenizer': {'type': 'BertPreTokenizer'}, 'decoder': {'type': 'WordPiece'}}",
      lowercase ? "true" : "false", strip_accents ? "true" : "false");
  if (!read_vocabulary (importer, TRUE))
    return;
  read_roles (importer, "[CLS]", NULL, "[UNK]");
  ggo_word_piece_init (&pipeline->word_piece, NULL, pipeline->roles[GGO_ROLE_UNKNOWN],
                       importer->work);
  read_layouts (importer, pipeline->roles[GGO_ROLE_BOS],
                ggo_importer_get_id (importer, KEY ("seperator_token_id"), "[SEP]"));
}

static void
read_ranks (const GgoImporter *importer)
{
  if (!ggo_importer_read_ranks (importer))
    return;
  read_roles (importer, NULL, NULL, NULL);
  read_additions (importer, FALSE, FALSE);
  ggo_bpe_take_scores (importer->pipeline->bpe,
                       read_scores (importer, importer->pipeline->vocabulary.size));
}

gboolean
ggo_pipeline_read_gguf (GgoPipeline *self, GFile *file, GgoWork *work)
{
  g_autoptr (GgoWeightFile) weights =
      ggo_weight_file_load_model (file, GGO_WEIGHT_FILE_FLAGS_NONE, work->cancellable, work->error);
  g_autoptr (GgoWeightTable) table =
      weights != NULL ? ggo_weight_file_dup_table (weights, work->error) : NULL;
  const GgoImporter importer = { self, table, work };
  const char *model;

  if (!ggo_work_check (work, table != NULL))
    return FALSE;
  self->templates[GGO_TEMPLATE_DEFAULT] =
      g_strdup (ggo_importer_get_string (&importer, "tokenizer.chat_template", NULL));
  self->templates[GGO_TEMPLATE_TOOL_USE] =
      g_strdup (ggo_importer_get_string (&importer, "tokenizer.chat_template.tool_use", NULL));
  self->detokenizer.tidies_text = ggo_importer_get_boolean (&importer, KEY ("clean_spaces"), FALSE);

  model = ggo_importer_get_string (&importer, KEY ("model"), NULL);
  if (model == NULL)
    ggo_work_fail (work, GGO_ERROR_NOT_FOUND, _ ("The file has no tokenizer"));
  else if (g_str_equal (model, "gpt2"))
    read_merges (&importer, NULL);
  else if (g_str_equal (model, "gemma4"))
    read_merges (&importer, model);
  else if (g_str_equal (model, "whitespace"))
    read_words_with_merges (&importer);
  else if (g_str_equal (model, "llama"))
    read_sentence_piece (&importer);
  else if (g_str_equal (model, "t5"))
    read_unigram (&importer);
  else if (g_str_equal (model, "bert"))
    read_word_piece (&importer);
  else if (g_str_equal (model, "tiktoken"))
    read_ranks (&importer);
  else
    ggo_work_refuse (work, "model", model);
  if (work->failed)
    ggo_model_file_prefix_error (work->error, file);
  return !work->failed;
}
