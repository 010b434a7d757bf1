/* Finding GGUF's names for the stages of a tokenizer. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-dialect-private.h"
#include "ggml-gobject/text/tokenizer/ggo-exporter-private.h"

#include <string.h>

#define KEY(name) "tokenizer.ggml." name

/* The score of a token that no merge makes. */
#define UNREACHABLE (-1e9)

static gboolean
is_only (GPtrArray *stages, const char *type)
{
  return stages->len == 1 && ggo_stage_has (stages->pdata[0], "type", type);
}

/* Sets @line to “left right”, and returns the length of the left. Loading has checked the form. */
static gsize
spell_merge (const GgoJson *merge, GString *line)
{
  const GgoJson *left = ggo_json_at (merge, 0), *right = ggo_json_at (merge, 1);

  g_string_truncate (line, 0);
  if (ggo_json_type (merge) == GGO_JSON_STRING)
    return strcspn (g_string_append_len (line, merge->string, merge->length)->str, " ");
  if (ggo_json_type (left) != GGO_JSON_STRING || ggo_json_type (right) != GGO_JSON_STRING)
    return 0;

  g_string_append_c (g_string_append_len (line, left->string, left->length), ' ');
  g_string_append_len (line, right->string, right->length);
  return left->length;
}

/* Whether @stage keeps each match of its pattern as a word, which is all that GGUF's can do. */
static gboolean
isolates (const GgoJson *stage)
{
  return ggo_stage_has (stage, "behavior", "Isolated") ||
         (ggo_stage_has (stage, "behavior", "Removed") &&
          ggo_json_get_boolean (stage, "invert", FALSE));
}

static const GgoDialect *
find_dialect (const GgoExporter *self)
{
  g_autoptr (GPtrArray) patterns = g_ptr_array_new ();

  for (guint i = 0; i < self->splitters->len; i++)
    {
      const GgoJson *stage = self->splitters->pdata[i];
      const char *regex = ggo_json_get_string (ggo_json_get (stage, "pattern"), "Regex", NULL);

      if (ggo_stage_has (stage, "type", "ByteLevel") != (i + 1 == self->splitters->len))
        return NULL;
      if (ggo_stage_has (stage, "type", "Split") && regex != NULL && isolates (stage))
        g_ptr_array_add (patterns, (gpointer) regex);
      else if (ggo_stage_has (stage, "type", "Digits") &&
               ggo_json_get_boolean (stage, "individual_digits", FALSE))
        g_ptr_array_add (patterns, "\\p{N}");
      else if (!ggo_stage_has (stage, "type", "ByteLevel") ||
               ggo_json_get_boolean (stage, "add_prefix_space", TRUE))
        return NULL;
      else if (ggo_json_get_boolean (stage, "use_regex", TRUE))
        g_ptr_array_add (patterns, GGO_GPT2_PATTERN);
    }
  return ggo_dialect_match (patterns, ggo_json_get_boolean (self->options, "ignore_merges", FALSE));
}

static void
export_merges (const GgoExporter *self, const char *dialect)
{
  g_auto (GVariantBuilder) lines = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aay"));
  g_autoptr (GString) line = g_string_new (NULL);

  ggo_exporter_set (self, KEY ("model"), g_variant_new_string ("gpt2"));
  ggo_exporter_set (self, KEY ("pre"), g_variant_new_string (dialect));
  for (gsize i = 0; i < ggo_json_length (self->merges) && ggo_work_step (self->work, 64); i++)
    {
      spell_merge (ggo_json_at (self->merges, i), line);
      ggo_exporter_add_string (&lines, line);
    }
  ggo_exporter_set_strings (self, KEY ("merges"), g_variant_builder_end (&lines));
}

static void
export_byte_level (const GgoExporter *self)
{
  const GgoDialect *dialect = find_dialect (self);
  gboolean nfc = is_only (self->normalizers, "NFC");
  g_autofree char *name = NULL;

  if (dialect == NULL || (self->normalizers->len > 0 && !nfc))
    {
      ggo_exporter_refuse (self, dialect == NULL ? "pre-tokenizer" : "normalizer");
      return;
    }

  name = g_strndup (dialect->names + 1, strcspn (dialect->names + 1, " "));
  export_merges (self, name);
  if (nfc != dialect->nfc)
    ggo_exporter_set (self, KEY ("normalizer.nfc"), g_variant_new_boolean (nfc));
}

/* GGUF joins the pair that makes the token with the best score, so the first merge scores best. */
static double *
make_scores (const GgoExporter *self)
{
  const GgoVocabulary *vocabulary = &self->pipeline->vocabulary;
  gint32 count = MAX (self->n_tokens, vocabulary->size);
  double *scores = ggo_work_allocate (self->work, count, sizeof *scores);
  g_autoptr (GString) line = g_string_new (NULL);

  if (scores == NULL)
    return NULL;

  for (gint32 id = 0; id < count; id++)
    scores[id] = UNREACHABLE;
  for (gsize i = ggo_json_length (self->merges); i-- > 0 && ggo_work_step (self->work, 16);)
    {
      gsize gap = spell_merge (ggo_json_at (self->merges, i), line);
      gint32 id;

      g_string_erase (line, (gssize) gap, gap < line->len);
      id = ggo_vocabulary_find (vocabulary, line->str, line->len, 0);
      if (id >= 0)
        scores[id] = -(double) i;
    }
  return scores;
}

/* What the tokens that merges make have in common. */
typedef struct
{
  gsize n_pairs;           /* of tokens that spell one of them */
  gboolean joins_words;    /* one has a space after its start */
  gboolean joins_newlines; /* one has a newline beside something else */
} Survey;

static Survey
survey_tokens (const GgoExporter *self, const double *scores)
{
  const GgoVocabulary *vocabulary = &self->pipeline->vocabulary;
  Survey survey = { 0 };

  for (gint32 id = 0; id < vocabulary->size && ggo_work_step (self->work, 64); id++)
    {
      gsize length;
      const char *text = ggo_vocabulary_spell (vocabulary, id, &length);

      for (gsize i = 1; scores[id] > UNREACHABLE && i < length; i++)
        {
          survey.n_pairs +=
              ggo_vocabulary_find (vocabulary, text, i, GGO_TOKEN_IN_MODEL) >= 0 &&
              ggo_vocabulary_find (vocabulary, text + i, length - i, GGO_TOKEN_IN_MODEL) >= 0;
          survey.joins_words |= length - i >= strlen (GGO_SPACE_MARK) &&
                                memcmp (text + i, GGO_SPACE_MARK, strlen (GGO_SPACE_MARK)) == 0;
          survey.joins_newlines |= (text[i - 1] == '\n') != (text[i] == '\n');
        }
    }
  return survey;
}

/* Returns where a space is put before a text: "never", "first", "always", or with "each" also
 * before a text that starts with one. */
static const char *
find_scheme (const GgoExporter *self, const Survey *survey)
{
  const char *scheme = "never";
  gboolean marks_spaces = FALSE;

  for (guint i = 0; i < self->normalizers->len; i++)
    {
      const GgoJson *stage = self->normalizers->pdata[i];

      if (ggo_stage_has (stage, "type", "Prepend") &&
          ggo_stage_has (stage, "prepend", GGO_SPACE_MARK) && i == 0)
        scheme = "each";
      else if (ggo_stage_has (ggo_json_get (stage, "pattern"), "String", " ") &&
               ggo_stage_has (stage, "content", GGO_SPACE_MARK))
        marks_spaces = TRUE;
      else
        ggo_exporter_refuse (self, "normalizer");
    }

  for (guint i = 0; i < self->splitters->len; i++)
    {
      const GgoJson *stage = self->splitters->pdata[i];

      if (ggo_stage_has (stage, "type", "Metaspace") &&
          ggo_stage_has (stage, "replacement", GGO_SPACE_MARK) &&
          !(ggo_json_get_boolean (stage, "split", TRUE) && survey->joins_words))
        {
          marks_spaces = TRUE;
          if (g_str_equal (scheme, "never"))
            scheme = ggo_metaspace_get_scheme (stage);
        }
      /* Gemma splits at spaces, of which its normalizer has left none. */
      else if (!marks_spaces || !ggo_stage_has (ggo_json_get (stage, "pattern"), "String", " ") ||
               ggo_json_get_boolean (stage, "invert", FALSE))
        ggo_exporter_refuse (self, "pre-tokenizer");
    }
  if (!marks_spaces)
    ggo_exporter_refuse (self, "pre-tokenizer");
  return scheme;
}

/* GGUF has two forms. Every reader knows the one with scores, but it joins any two tokens that
 * spell a third, and puts a space before each stretch of text or none. The one with merges cuts the
 * text at newlines, and can put a space at the very start. */
static void
export_sentence_piece (const GgoExporter *self)
{
  g_autofree double *scores = make_scores (self);
  Survey survey = scores != NULL ? survey_tokens (self, scores) : (Survey){ 0 };
  const char *scheme = find_scheme (self, &survey);
  gboolean is_always = g_str_equal (scheme, "always");
  gboolean before_each = is_always || g_str_equal (scheme, "each");

  if (ggo_json_get_boolean (self->options, "ignore_merges", FALSE))
    ggo_exporter_refuse (self, "“ignore_merges”");
  if (self->work->failed)
    return;

  if (!g_str_equal (scheme, "first") && survey.n_pairs <= ggo_json_length (self->merges))
    {
      ggo_exporter_set (self, KEY ("model"), g_variant_new_string ("llama"));
      ggo_exporter_set (self, KEY ("pre"), g_variant_new_string ("default"));
      ggo_exporter_set (self, KEY ("add_space_prefix"), g_variant_new_boolean (before_each));
      if (is_always)
        ggo_exporter_set (self, KEY ("metaspace.prepend_scheme"), g_variant_new_string (scheme));
      ggo_exporter_set (self, KEY ("scores"),
                        g_variant_new_fixed_array (G_VARIANT_TYPE_DOUBLE, scores, self->n_tokens,
                                                   sizeof *scores));
    }
  else if (before_each || survey.joins_newlines)
    ggo_exporter_refuse (self, g_str_equal (scheme, "first") ? "“prepend_scheme”" : "merges");
  else
    {
      export_merges (self, GGO_PIECE_DIALECT);
      ggo_exporter_set (self, KEY ("metaspace.prepend_scheme"), g_variant_new_string (scheme));
    }
}

/* The files of XLM-RoBERTa and T5 have WhitespaceSplit and Metaspace, and others only the latter. */
static void
export_unigram_spaces (const GgoExporter *self)
{
  GPtrArray *stages = self->splitters;
  const GgoJson *last = stages->len > 0 ? stages->pdata[stages->len - 1] : NULL;
  gboolean merges = stages->len == 2 && ggo_stage_has (stages->pdata[0], "type", "WhitespaceSplit");
  const char *scheme = ggo_metaspace_get_scheme (last);
  gboolean prepends = g_str_equal (scheme, "always");

  if (stages->len != 1u + merges || !ggo_stage_has (last, "type", "Metaspace") ||
      !ggo_stage_has (last, "replacement", GGO_SPACE_MARK) ||
      (ggo_json_get_boolean (last, "split", TRUE) &&
       ggo_vocabulary_joins_words (&self->pipeline->vocabulary, self->work)))
    ggo_exporter_refuse (self, "pre-tokenizer");
  if (!prepends && (merges || !g_str_equal (scheme, "never")))
    ggo_exporter_refuse (self, "“prepend_scheme”");

  ggo_exporter_set (self, KEY ("add_space_prefix"), g_variant_new_boolean (prepends));
  ggo_exporter_set (self, KEY ("remove_extra_whitespaces"), g_variant_new_boolean (merges));
  if (prepends)
    ggo_exporter_set (self, KEY ("metaspace.prepend_scheme"), g_variant_new_string (scheme));
}

static void
export_character_map (const GgoExporter *self, const GgoJson *stage)
{
  g_autoptr (GBytes) map = ggo_character_map_decode (
      ggo_json_get_string (stage, "precompiled_charsmap", NULL), self->work);

  if (map == NULL || g_bytes_get_size (map) == 0)
    return;
  ggo_exporter_set (self, KEY ("precompiled_charsmap"),
                    g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, map, TRUE));
  ggo_exporter_set (self, GGO_KEY_BY_GRAPHEME, g_variant_new_boolean (TRUE));
}

static void
export_unigram (const GgoExporter *self)
{
  const GgoPipeline *pipeline = self->pipeline;
  g_autofree double *scores = ggo_work_allocate (self->work, self->n_tokens, sizeof *scores);

  if (is_only (self->normalizers, "Precompiled"))
    export_character_map (self, self->normalizers->pdata[0]);
  else if (is_only (self->normalizers, "NFC"))
    ggo_exporter_set (self, KEY ("normalizer.nfc"), g_variant_new_boolean (TRUE));
  else if (self->normalizers->len > 0)
    ggo_exporter_refuse (self, "normalizer");
  if (ggo_json_get_boolean (self->options, "byte_fallback", FALSE))
    ggo_exporter_refuse (self, _ ("Unigram model with “byte_fallback”"));
  if (pipeline->roles[GGO_ROLE_UNKNOWN] < 0)
    ggo_exporter_refuse (self, _ ("Unigram model without “unk_id”"));
  export_unigram_spaces (self);

  for (gint32 id = 0;
       id < MIN (self->n_tokens, pipeline->vocabulary.size) && ggo_work_step (self->work, 1); id++)
    scores[id] = ggo_unigram_get_score (pipeline->unigram, id);
  ggo_exporter_set (self, KEY ("model"), g_variant_new_string ("t5"));
  ggo_exporter_set (self, KEY ("pre"), g_variant_new_string ("default"));
  if (!self->work->failed)
    ggo_exporter_set (
        self, KEY ("scores"),
        g_variant_new_fixed_array (G_VARIANT_TYPE_DOUBLE, scores, self->n_tokens, sizeof *scores));
}

static void
export_word_piece (const GgoExporter *self)
{
  const GgoJson *normalizer =
      is_only (self->normalizers, "BertNormalizer") ? self->normalizers->pdata[0] : NULL;
  gboolean lowercase = ggo_json_get_boolean (normalizer, "lowercase", TRUE);

  if (normalizer == NULL || !ggo_json_get_boolean (normalizer, "clean_text", TRUE))
    ggo_exporter_refuse (self, "normalizer");
  if (!ggo_json_get_boolean (normalizer, "handle_chinese_chars", TRUE))
    ggo_exporter_refuse (self, _ ("normalizer without “tokenize_chinese_chars”"));
  if (!is_only (self->splitters, "BertPreTokenizer"))
    ggo_exporter_refuse (self, "pre-tokenizer");
  if (!g_str_equal (ggo_json_get_string (self->options, "continuing_subword_prefix", "##"), "##"))
    ggo_exporter_refuse (self, "“continuing_subword_prefix”");
  if (ggo_json_get_int (self->options, "max_input_chars_per_word", 100) != 100)
    ggo_exporter_refuse (self, "“max_input_chars_per_word”");

  ggo_exporter_set (self, KEY ("model"), g_variant_new_string ("bert"));
  ggo_exporter_set (self, KEY ("pre"), g_variant_new_string ("default"));
  ggo_exporter_set (self, KEY ("normalizer.lowercase"), g_variant_new_boolean (lowercase));
  ggo_exporter_set (
      self, KEY ("normalizer.strip_accents"),
      g_variant_new_boolean (ggo_json_get_boolean (normalizer, "strip_accents", lowercase)));
}

void
ggo_exporter_write_stages (const GgoExporter *self)
{
  if (self->kind == GGO_EXPORT_BYTE_LEVEL)
    export_byte_level (self);
  else if (self->kind == GGO_EXPORT_SENTENCE_PIECE)
    export_sentence_piece (self);
  else if (self->kind == GGO_EXPORT_UNIGRAM)
    export_unigram (self);
  else
    export_word_piece (self);
  ggo_exporter_set (self, KEY ("clean_spaces"),
                    g_variant_new_boolean (self->pipeline->detokenizer.tidies_text));
}
