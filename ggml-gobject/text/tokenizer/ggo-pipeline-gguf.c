/* Reading a tokenizer from GGUF metadata, which names its stages and does not describe them. */
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file-private.h"
#include "ggml-gobject/text/tokenizer/ggo-dialect-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include <string.h>

#define KEY(name) "tokenizer.ggml." name

typedef struct
{
  GgoPipeline *pipeline;
  GgoWeightTable *table;
  GgoWork *work;
} Reader;

/* The value of @key if it has @type, or else NULL. */
static GVariant *
get (const Reader *reader, const char *key, const char *type)
{
  const GgoMetadata *metadata = ggo_weight_table_find_metadata (reader->table, key);

  return metadata != NULL && g_variant_is_of_type (metadata->value, G_VARIANT_TYPE (type))
             ? metadata->value
             : NULL;
}

/* As get(), but fails for a value of another type. */
static GVariant *
get_checked (const Reader *reader, const char *key, const char *type)
{
  GVariant *value = get (reader, key, type);

  if (value == NULL && ggo_weight_table_find_metadata (reader->table, key) != NULL)
    ggo_work_fail (reader->work, GGO_ERROR_MALFORMED, "%s has the wrong type", key);
  return value;
}

static gboolean
get_boolean (const Reader *reader, const char *key, gboolean fallback)
{
  GVariant *value = get_checked (reader, key, "b");

  return value != NULL ? g_variant_get_boolean (value) : fallback;
}

static const char *
get_string (const Reader *reader, const char *key, const char *fallback)
{
  GVariant *value = get_checked (reader, key, "s");

  return value != NULL ? g_variant_get_string (value, NULL) : fallback;
}

/* A missing key falls back on the token of that @spelling, if there is one. */
static gint32
get_id (const Reader *reader, const char *key, const char *spelling)
{
  const GgoVocabulary *vocabulary = &reader->pipeline->vocabulary;
  gint64 id =
      ggo_gguf_get_integer (reader->table, key, ggo_vocabulary_find_string (vocabulary, spelling));

  return id >= 0 && id < vocabulary->size ? (gint32) id : -1;
}

/* An array for copy_string(), or NULL once the work has failed. */
static GVariant *
get_strings (const Reader *reader, const char *key)
{
  const GgoMetadata *metadata = ggo_weight_table_find_metadata (reader->table, key);

  if (get (reader, key, "as") != NULL)
    return metadata->exact != NULL ? metadata->exact : metadata->value;
  ggo_work_fail (reader->work, GGO_ERROR_MALFORMED, "The file has no list of strings %s", key);
  return NULL;
}

/* Sets @out to string @i, which may hold NUL. One that is not UTF-8 comes out empty. */
static void
copy_string (GVariant *strings, gsize i, GString *out)
{
  g_autoptr (GVariant) child = g_variant_get_child_value (strings, i);
  gboolean is_text = g_variant_is_of_type (child, G_VARIANT_TYPE_STRING);
  gsize length = g_variant_get_size (child);
  GgoWork trial = { 0 };

  g_string_truncate (out, 0);
  if (length > 0 && (is_text || ggo_work_validate (&trial, g_variant_get_data (child), length)))
    g_string_append_len (out, g_variant_get_data (child), (gssize) length - is_text);
}

/* A number for each of @count tokens, or NULL if the file has none of that @type. */
static gconstpointer
get_numbers (const Reader *reader, const char *key, const char *type, gsize size, gsize count)
{
  GVariant *value = get (reader, key, type);

  if (value != NULL && g_variant_n_children (value) < count)
    ggo_work_fail (reader->work, GGO_ERROR_MALFORMED, "%s is shorter than the vocabulary", key);
  return value != NULL && !reader->work->failed ? g_variant_get_fixed_array (value, &count, size)
                                                : NULL;
}

/* Adds the stages of @document, and frees it. */
static void
take_stages (const Reader *reader, GgoJsonDocument *document)
{
  ggo_pipeline_read_stages (reader->pipeline, ggo_json_document_get_root (document), reader->work);
  ggo_json_document_free (document);
}

#define read_stages(reader, ...) take_stages (reader, ggo_stages_parse (__VA_ARGS__))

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
read_vocabulary (const Reader *reader, gboolean is_word_piece)
{
  GgoVocabulary *vocabulary = &reader->pipeline->vocabulary;
  GVariant *tokens = get_strings (reader, KEY ("tokens"));
  gsize count = tokens != NULL ? g_variant_n_children (tokens) : 0;
  const gint32 *types = get_numbers (reader, KEY ("token_type"), "ai", sizeof *types, count);
  g_autoptr (GString) spelling = g_string_new (NULL);

  get_checked (reader, KEY ("token_type"), "ai");
  ggo_vocabulary_init (vocabulary, (gint64) count, reader->work);
  for (gsize i = 0; i < count && ggo_work_step (reader->work, 8); i++)
    {
      gint32 type = types != NULL ? types[i] : GGO_GGUF_TOKEN_NORMAL;
      gboolean special = type == GGO_GGUF_TOKEN_CONTROL || type == GGO_GGUF_TOKEN_UNKNOWN;
      gboolean added = special || type == GGO_GGUF_TOKEN_USER_DEFINED;
      /* User-defined tokens are spelled as plain text, outside the byte-level alphabet. */
      gboolean in_model =
          type != GGO_GGUF_TOKEN_UNUSED &&
          !(type == GGO_GGUF_TOKEN_USER_DEFINED && reader->pipeline->detokenizer.byte_level);
      GgoTokenFlags flags = in_model ? GGO_TOKEN_IN_MODEL : 0;

      copy_string (tokens, i, spelling);
      if (is_word_piece && (!added || g_str_has_prefix (spelling->str, GGO_SPACE_MARK)))
        restore_word_piece (spelling);
      if (added && spelling->len > 0)
        flags |= GGO_TOKEN_ADDED | (special ? GGO_TOKEN_SPECIAL : 0);
      ggo_vocabulary_set (vocabulary, (gint64) i, spelling->str, spelling->len, flags,
                          reader->work);
    }
  return !reader->work->failed;
}

/* Older files give the tokens that begin and end a text no type of their own. */
static gint32
get_marker (const Reader *reader, const char *key, const char *spelling)
{
  GgoVocabulary *vocabulary = &reader->pipeline->vocabulary;
  gint32 id = get_id (reader, key, spelling);
  gsize length;

  if (id >= 0 && *ggo_vocabulary_spell (vocabulary, id, &length) == '<' && length > 2)
    vocabulary->tokens[id].flags |= GGO_TOKEN_ADDED | GGO_TOKEN_SPECIAL;
  return id;
}

static void
name_token (const Reader *reader, const char *name, gint32 id)
{
  gsize length;
  const char *spelling =
      id >= 0 ? ggo_vocabulary_spell (&reader->pipeline->vocabulary, id, &length) : NULL;

  if (spelling != NULL)
    g_hash_table_insert (reader->pipeline->named_tokens, g_strdup (name),
                         g_utf8_make_valid (spelling, (gssize) length));
}

static void
change_flags (const Reader *reader, const char *spelling, GgoTokenFlags off, GgoTokenFlags on)
{
  GgoVocabulary *vocabulary = &reader->pipeline->vocabulary;
  gint32 id = ggo_vocabulary_find_string (vocabulary, spelling);

  if (id >= 0)
    vocabulary->tokens[id].flags = (vocabulary->tokens[id].flags & ~off) | on;
}

/* GGUF cannot say that a token swallows white space, so llama.cpp goes by the model's name. */
static void
guess_stripping (const Reader *reader)
{
  GgoVocabulary *vocabulary = &reader->pipeline->vocabulary;
  g_autofree char *name = g_ascii_strdown (get_string (reader, "general.name", ""), -1);

  if (g_str_has_prefix (get_string (reader, KEY ("pre"), ""), "jina-v2-"))
    change_flags (reader, "<mask>", 0, GGO_TOKEN_LSTRIP);
  else if (strstr (name, "phi-3") != NULL || strstr (name, "phi3") != NULL)
    {
      for (gint32 id = 0; id < vocabulary->size; id++)
        if (vocabulary->tokens[id].flags & GGO_TOKEN_ADDED)
          vocabulary->tokens[id].flags |= GGO_TOKEN_RSTRIP;
      change_flags (reader, "<unk>", GGO_TOKEN_RSTRIP, 0);
      change_flags (reader, "<s>", GGO_TOKEN_RSTRIP, 0);
      change_flags (reader, "<|endoftext|>", GGO_TOKEN_RSTRIP, 0);
    }
  else if (strstr (name, "modern-bert") != NULL)
    change_flags (reader, "[MASK]", 0, GGO_TOKEN_LSTRIP);
}

/* Completes the vocabulary. The spellings are for files that leave the ids out. */
static void
read_roles (const Reader *reader, const char *bos, const char *eos, const char *unknown)
{
  static const char *const infill_ends[] = { KEY ("fim_pad_token_id"), KEY ("fim_rep_token_id"),
                                             KEY ("fim_sep_token_id") };
  GgoPipeline *pipeline = reader->pipeline;

  pipeline->roles[GGO_ROLE_BOS] = get_marker (reader, KEY ("bos_token_id"), bos);
  pipeline->roles[GGO_ROLE_EOS] = get_marker (reader, KEY ("eos_token_id"), eos);
  pipeline->roles[GGO_ROLE_PAD] = get_id (reader, KEY ("padding_token_id"), NULL);
  pipeline->roles[GGO_ROLE_UNKNOWN] = get_id (reader, KEY ("unknown_token_id"), unknown);
  /* The format spells the key so. */
  name_token (reader, "sep_token", get_id (reader, KEY ("seperator_token_id"), NULL));
  name_token (reader, "mask_token", get_id (reader, KEY ("mask_token_id"), NULL));

  ggo_pipeline_add_end (pipeline, get_id (reader, KEY ("eot_token_id"), NULL));
  ggo_pipeline_add_end (pipeline, get_id (reader, KEY ("eom_token_id"), NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (infill_ends); i++)
    ggo_pipeline_add_end (pipeline, get_id (reader, infill_ends[i], NULL));

  ggo_pipeline_type_markers (pipeline, reader->work);
  guess_stripping (reader);
  ggo_pipeline_index_tokens (pipeline, reader->work);
}

static void
append_if (GArray *ids, gboolean wanted, gint32 id)
{
  if (wanted && id >= 0)
    g_array_append_val (ids, id);
}

static void
read_additions (const Reader *reader, gboolean usually_bos)
{
  GgoPipeline *pipeline = reader->pipeline;

  append_if (pipeline->before, get_boolean (reader, KEY ("add_bos_token"), usually_bos),
             pipeline->roles[GGO_ROLE_BOS]);
  append_if (pipeline->after, get_boolean (reader, KEY ("add_eos_token"), FALSE),
             pipeline->roles[GGO_ROLE_EOS]);
}

/* Files from before 2024 do not name theirs. */
static const char *
guess_dialect (const Reader *reader)
{
  const char *architecture = get_string (reader, "general.architecture", "");

  if (g_str_has_prefix (architecture, "qwen"))
    return "qwen2";
  if (ggo_vocabulary_find_string (&reader->pipeline->vocabulary, "<|begin_of_text|>") >= 0)
    return "llama-bpe";
  return "gpt-2";
}

/* @name is NULL if the model's name implies none. */
static const GgoDialect *
find_dialect (const Reader *reader, const char *name)
{
  const GgoDialect *dialect;

  if (name == NULL)
    name = get_string (reader, KEY ("pre"), "");
  dialect = ggo_dialect_find (*name == '\0' ? "gpt-2" : name);
  if (dialect == NULL)
    ggo_work_refuse (reader->work, "pre-tokenizer, " KEY ("pre") ",", name);
  return dialect;
}

/* Each space becomes a mark, and with @scheme "first" one starts the text. */
static void
read_piece_stages (const Reader *reader, const char *scheme)
{
  read_stages (reader,
               "{'pre_tokenizer': {'type': 'Metaspace', 'prepend_scheme': '%s', 'split': false},"
               " 'decoder': {'type': 'Metaspace', 'prepend_scheme': 'never'}}",
               scheme);
  read_stages (reader, "{'decoder': {'type': 'ByteFallback'}}");
}

static void
read_merge_stages (const Reader *reader, const GgoDialect *dialect)
{
  const char *scheme = get_string (reader, KEY ("metaspace.prepend_scheme"), "never");
  gboolean prepends = dialect->pieces && g_str_equal (scheme, "first");

  if (!prepends && !g_str_equal (scheme, "never"))
    ggo_work_refuse (reader->work, KEY ("metaspace.prepend_scheme"), scheme);
  if (get_boolean (reader, KEY ("normalizer.nfc"), dialect->nfc))
    read_stages (reader, "{'normalizer': {'type': 'NFC'}}");
  if (dialect->pieces)
    read_piece_stages (reader, prepends ? "first" : "never");
  for (gsize i = 0; i < G_N_ELEMENTS (dialect->patterns) && dialect->patterns[i] != NULL; i++)
    ggo_pre_tokenizer_add_split (reader->pipeline->pre_tokenizer, dialect->patterns[i],
                                 reader->work);
  if (!dialect->pieces)
    read_stages (
        reader,
        "{'pre_tokenizer': {'type': 'ByteLevel', 'add_prefix_space': false, 'use_regex': false}}");
  reader->pipeline->detokenizer.strip_first_space =
      get_boolean (reader, KEY ("add_space_prefix"), FALSE) || prepends;
}

static void
read_merges (const Reader *reader, const char *implied_dialect)
{
  GgoPipeline *pipeline = reader->pipeline;
  GVariant *merges = get_strings (reader, KEY ("merges"));
  const GgoDialect *dialect = find_dialect (reader, implied_dialect);
  g_autoptr (GString) line = g_string_new (NULL);
  GgoBpeOptions options = { .unknown_id = -1 };

  if (merges == NULL || dialect == NULL)
    return;
  if (!dialect->pieces)
    read_stages (reader, "{'decoder': {'type': 'ByteLevel'}}");
  if (!read_vocabulary (reader, FALSE))
    return;
  if (implied_dialect == NULL && *get_string (reader, KEY ("pre"), "") == '\0')
    dialect = ggo_dialect_find (guess_dialect (reader));
  read_merge_stages (reader, dialect);
  read_roles (reader, NULL, "<|endoftext|>", NULL);
  read_additions (reader, dialect->add_bos);
  /* Gemma 4 needs its BOS, though its first files deny that. */
  append_if (pipeline->before, dialect->pieces && dialect->add_bos && pipeline->before->len == 0,
             pipeline->roles[GGO_ROLE_BOS]);

  options.byte_fallback = dialect->pieces;
  options.ignore_merges = dialect->ignore_merges;
  pipeline->bpe =
      ggo_bpe_new (&pipeline->vocabulary, &options, g_variant_n_children (merges), reader->work);
  for (gsize i = 0, count = g_variant_n_children (merges);
       i < count && ggo_work_step (reader->work, 8); i++)
    {
      copy_string (merges, i, line);
      ggo_bpe_add_merge_line (pipeline->bpe, line->str, line->len, reader->work);
    }
}

static float *
read_scores (const Reader *reader, gsize count)
{
  const double *reals = get_numbers (reader, KEY ("scores"), "ad", sizeof *reals, count);
  const gint32 *integers = get_numbers (reader, KEY ("scores"), "ai", sizeof *integers, count);
  float *scores = ggo_work_allocate (reader->work, count, sizeof *scores);

  /* Trainers list the tokens best first, which stands in for missing scores. */
  for (gsize i = 0; i < count && ggo_work_step (reader->work, 1); i++)
    scores[i] = reals != NULL      ? (float) reals[i]
                : integers != NULL ? (float) integers[i]
                                   : -(float) i;
  return scores;
}

static void
read_sentence_piece (const Reader *reader)
{
  GgoPipeline *pipeline = reader->pipeline;
  /* Gemma puts no space before a text, and its first files do not say so. */
  gboolean is_gemma = g_str_has_prefix (get_string (reader, "general.architecture", ""), "gemma");
  gboolean prepends = get_boolean (reader, KEY ("add_space_prefix"), !is_gemma);
  /* This scheme adds no second space to a stretch of text that begins with one. */
  gboolean is_always =
      g_str_equal (get_string (reader, KEY ("metaspace.prepend_scheme"), ""), "always");
  GgoBpeOptions options = { .fuse_unknown = TRUE, .byte_fallback = TRUE };

  if (prepends && !is_always)
    read_stages (reader, "{'normalizer': {'type': 'Prepend', 'prepend': ' '}}");
  read_piece_stages (reader, prepends && is_always ? "always" : "never");
  if (prepends)
    read_stages (reader, "{'decoder': {'type': 'Strip', 'content': ' ', 'start': 1}}");
  if (!read_vocabulary (reader, FALSE))
    return;
  read_roles (reader, "<s>", "</s>", "<unk>");
  read_additions (reader, TRUE);

  options.unknown_id = pipeline->roles[GGO_ROLE_UNKNOWN];
  pipeline->bpe = ggo_bpe_new (&pipeline->vocabulary, &options, 0, reader->work);
  if (pipeline->bpe != NULL)
    ggo_bpe_take_scores (pipeline->bpe, read_scores (reader, pipeline->vocabulary.size));
}

static void
read_word_piece (const Reader *reader)
{
  GgoPipeline *pipeline = reader->pipeline;
  gboolean lowercase = get_boolean (reader, KEY ("normalizer.lowercase"), TRUE);
  gboolean strip_accents = get_boolean (reader, KEY ("normalizer.strip_accents"), lowercase);

  read_stages (reader,
               "{'normalizer': {'type': 'BertNormalizer', 'lowercase': %s, 'strip_accents': %s},"
               " 'pre_tokenizer': {'type': 'BertPreTokenizer'}, 'decoder': {'type': 'WordPiece'}}",
               lowercase ? "true" : "false", strip_accents ? "true" : "false");
  if (!read_vocabulary (reader, TRUE))
    return;
  read_roles (reader, "[CLS]", NULL, "[UNK]");
  append_if (pipeline->before, TRUE, pipeline->roles[GGO_ROLE_BOS]);
  append_if (pipeline->after, TRUE, get_id (reader, KEY ("seperator_token_id"), "[SEP]"));
  ggo_word_piece_init (&pipeline->word_piece, NULL, pipeline->roles[GGO_ROLE_UNKNOWN],
                       reader->work);
}

gboolean
ggo_pipeline_read_gguf (GgoPipeline *self, GFile *file, GgoWork *work)
{
  g_autoptr (GgoWeightFile) weights = ggo_weight_file_load (file, work->cancellable, work->error);
  g_autoptr (GgoWeightTable) table =
      weights != NULL ? ggo_weight_file_dup_table (weights, work->error) : NULL;
  const Reader reader = { self, table, work };
  const char *model;

  if (!ggo_work_check (work, table != NULL))
    return FALSE;
  self->templates[GGO_TEMPLATE_DEFAULT] =
      g_strdup (get_string (&reader, "tokenizer.chat_template", NULL));
  self->templates[GGO_TEMPLATE_TOOL_USE] =
      g_strdup (get_string (&reader, "tokenizer.chat_template.tool_use", NULL));
  self->detokenizer.tidies_text = get_boolean (&reader, KEY ("clean_spaces"), FALSE);

  model = get_string (&reader, KEY ("model"), NULL);
  if (model == NULL)
    ggo_work_fail (work, GGO_ERROR_NOT_FOUND, "The file has no tokenizer");
  else if (g_str_equal (model, "gpt2"))
    read_merges (&reader, NULL);
  else if (g_str_equal (model, "gemma4"))
    read_merges (&reader, model);
  else if (g_str_equal (model, "llama"))
    read_sentence_piece (&reader);
  else if (g_str_equal (model, "bert"))
    read_word_piece (&reader);
  else
    ggo_work_refuse (work, "model", model);
  if (work->failed)
    ggo_model_file_prefix_error (work->error, file);
  return !work->failed;
}
