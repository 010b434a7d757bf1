/* From tokenizer.json to GGUF metadata, the reverse of ggo-pipeline-gguf.c. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-export-private.h"

#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/text/tokenizer/ggo-dialect-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

#include <string.h>

#define KEY(name) "tokenizer.ggml." name

/* The score of a token that no merge makes. */
#define UNREACHABLE (-1e9)

typedef enum
{
  BYTE_LEVEL,
  SENTENCE_PIECE,
  WORD_PIECE,
} Kind;

typedef struct
{
  const GgoPipeline *pipeline;
  const GgoJson *model;
  GPtrArray *normalizers; /* of GgoJson, with sequences flattened */
  GPtrArray *splitters;
  Kind kind;
  gint32 n_tokens;
  GgoWeightWriter *writer;
  GgoWork *work;
} Exporter;

/* Consumes the floating @value. */
static void
set_as (const Exporter *self, const char *key, GVariant *value, GgoMetadataType type)
{
  g_autoptr (GVariant) own = g_variant_ref_sink (value);

  if (ggo_work_poll (self->work))
    ggo_work_check (self->work, ggo_weight_writer_set_metadata_as (self->writer, key, own, type,
                                                                   self->work->error));
}

static void
set (const Exporter *self, const char *key, GVariant *value)
{
  set_as (self, key, value, GGO_METADATA_TYPE_NONE);
}

static void
set_id (const Exporter *self, const char *key, gint32 id)
{
  if (id >= 0 && id < self->n_tokens)
    set (self, key, g_variant_new_uint32 ((guint32) id));
}

/* As bytes, since a token may hold a NUL. */
static void
add_string (GVariantBuilder *strings, const GString *text)
{
  g_variant_builder_add_value (
      strings, g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, text->str, text->len, 1));
}

static void
refuse (const Exporter *self, const char *part)
{
  if (!self->work->failed)
    ggo_work_fail (self->work, GGO_ERROR_UNSUPPORTED,
                   "GGUF has no name for this tokenizer's %s, so the file would give other tokens",
                   part);
}

static gboolean
has (const GgoJson *stage, const char *key, const char *value)
{
  return g_str_equal (ggo_json_get_string (stage, key, ""), value);
}

/* The JSON reader limits the depth. */
static void
flatten (const GgoJson *stage, const char *list, GPtrArray *stages) /* NOLINT(misc-no-recursion) */
{
  if (has (stage, "type", "Sequence"))
    for (gsize i = 0; i < ggo_json_length (ggo_json_get (stage, list)); i++)
      flatten (ggo_json_at (ggo_json_get (stage, list), i), list, stages);
  else if (ggo_json_type (stage) == GGO_JSON_OBJECT)
    g_ptr_array_add (stages, (gpointer) stage);
}

static gboolean
is_only (GPtrArray *stages, const char *type)
{
  return stages->len == 1 && has (stages->pdata[0], "type", type);
}

static gboolean
is_byte (const GString *spelling)
{
  return spelling->len == strlen ("<0x00>") && g_str_has_prefix (spelling->str, "<0x") &&
         g_ascii_isxdigit (spelling->str[3]) && g_ascii_isxdigit (spelling->str[4]) &&
         spelling->str[5] == '>';
}

static GgoGgufTokenType
classify (const Exporter *self, gint32 id, const GString *spelling)
{
  const GgoVocabulary *vocabulary = &self->pipeline->vocabulary;
  gboolean is_piece = self->kind == SENTENCE_PIECE;

  if (spelling->len == 0)
    return GGO_GGUF_TOKEN_UNUSED;
  if (is_piece && id == self->pipeline->roles[GGO_ROLE_UNKNOWN])
    return GGO_GGUF_TOKEN_UNKNOWN;
  if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_SPECIAL))
    return GGO_GGUF_TOKEN_CONTROL;

  /* llama.cpp would print the marks of a user-defined token, not the spaces that they stand for. */
  if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_ADDED) &&
      !(is_piece && strstr (spelling->str, GGO_SPACE_MARK) != NULL))
    return GGO_GGUF_TOKEN_USER_DEFINED;
  return is_piece && is_byte (spelling) ? GGO_GGUF_TOKEN_BYTE : GGO_GGUF_TOKEN_NORMAL;
}

static void
export_vocabulary (const Exporter *self)
{
  g_auto (GVariantBuilder) tokens = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aay"));
  g_autoptr (GArray) types = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autoptr (GString) spelling = g_string_new (NULL);
  const GgoVocabulary *vocabulary = &self->pipeline->vocabulary;

  for (gint32 id = 0; id < self->n_tokens && ggo_work_step (self->work, 64); id++)
    {
      gsize length = 0;
      const char *text =
          id < vocabulary->size ? ggo_vocabulary_spell (vocabulary, id, &length) : "";
      gint32 type;

      g_string_append_len (g_string_truncate (spelling, 0), text, (gssize) length);
      type = (gint32) classify (self, id, spelling);
      if (type == GGO_GGUF_TOKEN_UNUSED)
        g_string_printf (spelling, "[PAD%d]", id);
      else if (self->kind == WORD_PIECE && type == GGO_GGUF_TOKEN_NORMAL)
        {
          if (g_str_has_prefix (spelling->str, "##") && spelling->len > 2)
            g_string_erase (spelling, 0, 2);
          else
            g_string_prepend (spelling, GGO_SPACE_MARK);
        }
      add_string (&tokens, spelling);
      g_array_append_val (types, type);
    }

  set_as (self, KEY ("tokens"), g_variant_builder_end (&tokens), GGO_METADATA_TYPE_STRING);
  set (self, KEY ("token_type"),
       g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, types->data, types->len, sizeof (gint32)));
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
  return has (stage, "behavior", "Isolated") ||
         (has (stage, "behavior", "Removed") && ggo_json_get_boolean (stage, "invert", FALSE));
}

static const GgoDialect *
find_dialect (const Exporter *self)
{
  g_autoptr (GPtrArray) patterns = g_ptr_array_new ();

  for (guint i = 0; i < self->splitters->len; i++)
    {
      const GgoJson *stage = self->splitters->pdata[i];
      const char *regex = ggo_json_get_string (ggo_json_get (stage, "pattern"), "Regex", NULL);

      if (has (stage, "type", "ByteLevel") != (i + 1 == self->splitters->len))
        return NULL;
      if (has (stage, "type", "Split") && regex != NULL && isolates (stage))
        g_ptr_array_add (patterns, (gpointer) regex);
      else if (has (stage, "type", "Digits") &&
               ggo_json_get_boolean (stage, "individual_digits", FALSE))
        g_ptr_array_add (patterns, "\\p{N}");
      else if (!has (stage, "type", "ByteLevel") ||
               ggo_json_get_boolean (stage, "add_prefix_space", TRUE))
        return NULL;
      else if (ggo_json_get_boolean (stage, "use_regex", TRUE))
        g_ptr_array_add (patterns, GGO_GPT2_PATTERN);
    }
  return ggo_dialect_match (patterns, ggo_json_get_boolean (self->model, "ignore_merges", FALSE));
}

static void
export_byte_level (const Exporter *self)
{
  g_auto (GVariantBuilder) lines = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aay"));
  g_autoptr (GString) line = g_string_new (NULL);
  const GgoJson *merges = ggo_json_get (self->model, "merges");
  const GgoDialect *dialect = find_dialect (self);
  gboolean nfc = is_only (self->normalizers, "NFC");

  if (dialect == NULL || (self->normalizers->len > 0 && !nfc))
    {
      refuse (self, dialect == NULL ? "pre-tokenizer" : "normalizer");
      return;
    }

  set (self, KEY ("model"), g_variant_new_string ("gpt2"));
  set (self, KEY ("pre"),
       g_variant_new_take_string (
           g_strndup (dialect->names + 1, strcspn (dialect->names + 1, " "))));
  if (nfc != dialect->nfc)
    set (self, KEY ("normalizer.nfc"), g_variant_new_boolean (nfc));

  for (gsize i = 0; i < ggo_json_length (merges) && ggo_work_step (self->work, 64); i++)
    {
      spell_merge (ggo_json_at (merges, i), line);
      add_string (&lines, line);
    }
  set_as (self, KEY ("merges"), g_variant_builder_end (&lines), GGO_METADATA_TYPE_STRING);
}

/* GGUF joins the pair that makes the token with the best score, so the first merge scores best. */
static void
export_scores (const Exporter *self)
{
  const GgoJson *merges = ggo_json_get (self->model, "merges");
  g_autofree double *scores = ggo_work_allocate (self->work, self->n_tokens, sizeof *scores);
  g_autoptr (GString) line = g_string_new (NULL);

  if (scores == NULL)
    return;

  for (gint32 id = 0; id < self->n_tokens; id++)
    scores[id] = UNREACHABLE;
  for (gsize i = ggo_json_length (merges); i-- > 0 && ggo_work_step (self->work, 16);)
    {
      gsize gap = spell_merge (ggo_json_at (merges, i), line);
      gint32 id;

      g_string_erase (line, (gssize) gap, gap < line->len);
      id = ggo_vocabulary_find (&self->pipeline->vocabulary, line->str, line->len, 0);
      if (id >= 0 && id < self->n_tokens)
        scores[id] = -(double) i;
    }
  set (self, KEY ("scores"),
       g_variant_new_fixed_array (G_VARIANT_TYPE_DOUBLE, scores, self->n_tokens, sizeof *scores));
}

static void
export_sentence_piece (const Exporter *self)
{
  gboolean adds_space = FALSE;

  for (guint i = 0; i < self->normalizers->len; i++)
    {
      const GgoJson *stage = self->normalizers->pdata[i];

      if (has (stage, "type", "Prepend") && has (stage, "prepend", GGO_SPACE_MARK))
        adds_space = TRUE;
      else if (!has (ggo_json_get (stage, "pattern"), "String", " ") ||
               !has (stage, "content", GGO_SPACE_MARK))
        refuse (self, "normalizer");
    }

  /* Gemma splits at spaces, of which its normalizer has left none. */
  for (guint i = 0; i < self->splitters->len; i++)
    {
      const GgoJson *stage = self->splitters->pdata[i];

      if (has (stage, "type", "Metaspace") && has (stage, "replacement", GGO_SPACE_MARK))
        adds_space |= !has (stage, "prepend_scheme", "never") &&
                      ggo_json_get_boolean (stage, "add_prefix_space", TRUE);
      else if (!has (ggo_json_get (stage, "pattern"), "String", " "))
        refuse (self, "pre-tokenizer");
    }

  set (self, KEY ("model"), g_variant_new_string ("llama"));
  set (self, KEY ("pre"), g_variant_new_string ("default"));
  set (self, KEY ("add_space_prefix"), g_variant_new_boolean (adds_space));
  export_scores (self);
}

static void
export_word_piece (const Exporter *self)
{
  const GgoJson *normalizer =
      is_only (self->normalizers, "BertNormalizer") ? self->normalizers->pdata[0] : NULL;
  gboolean lowercase = ggo_json_get_boolean (normalizer, "lowercase", TRUE);

  if (normalizer == NULL || !ggo_json_get_boolean (normalizer, "clean_text", TRUE) ||
      !ggo_json_get_boolean (normalizer, "handle_chinese_chars", TRUE))
    refuse (self, "normalizer");
  if (!is_only (self->splitters, "BertPreTokenizer"))
    refuse (self, "pre-tokenizer");
  if (!g_str_equal (ggo_json_get_string (self->model, "continuing_subword_prefix", "##"), "##"))
    refuse (self, "subword prefix");

  set (self, KEY ("model"), g_variant_new_string ("bert"));
  set (self, KEY ("pre"), g_variant_new_string ("default"));
  set (self, KEY ("normalizer.lowercase"), g_variant_new_boolean (lowercase));
  set (self, KEY ("normalizer.strip_accents"),
       g_variant_new_boolean (ggo_json_get_boolean (normalizer, "strip_accents", lowercase)));
}

static gint32
get_only (GArray *ids)
{
  return ids->len == 1 ? g_array_index (ids, gint32, 0) : -1;
}

/* GGUF adds BOS and EOS around a text, or for WordPiece always BOS and the separator. */
static void
export_roles (const Exporter *self)
{
  static const char *const further_ends[] = { KEY ("eot_token_id"), KEY ("eom_token_id") };
  const GgoPipeline *pipeline = self->pipeline;
  const gint32 *roles = pipeline->roles;
  gint32 before = get_only (pipeline->before), after = get_only (pipeline->after);
  gsize n_ends = 0;

  if (pipeline->before->len > 1 || pipeline->after->len > 1 ||
      (self->kind == WORD_PIECE ? before < 0 || after < 0
                                : after >= 0 && after != roles[GGO_ROLE_EOS]))
    refuse (self, "post-processor");

  set_id (self, KEY ("bos_token_id"), before >= 0 ? before : roles[GGO_ROLE_BOS]);
  set_id (self, KEY ("eos_token_id"), roles[GGO_ROLE_EOS]);
  set_id (self, KEY ("unknown_token_id"), roles[GGO_ROLE_UNKNOWN]);
  set_id (self, KEY ("padding_token_id"), roles[GGO_ROLE_PAD]);
  if (self->kind == WORD_PIECE)
    {
      set_id (self, KEY ("seperator_token_id"), after);
      return;
    }

  set (self, KEY ("add_bos_token"), g_variant_new_boolean (before >= 0));
  set (self, KEY ("add_eos_token"), g_variant_new_boolean (after >= 0));
  for (guint i = 0; i < pipeline->end_ids->len && n_ends < G_N_ELEMENTS (further_ends); i++)
    if (g_array_index (pipeline->end_ids, gint32, i) != roles[GGO_ROLE_EOS])
      set_id (self, further_ends[n_ends++], g_array_index (pipeline->end_ids, gint32, i));
}

static void
export_all (Exporter *self, const GgoJson *root)
{
  static void (*const exporters[]) (const Exporter *self) = {
    [BYTE_LEVEL] = export_byte_level,
    [SENTENCE_PIECE] = export_sentence_piece,
    [WORD_PIECE] = export_word_piece,
  };

  self->model = ggo_json_get (root, "model");
  flatten (ggo_json_get (root, "normalizer"), "normalizers", self->normalizers);
  flatten (ggo_json_get (root, "pre_tokenizer"), "pretokenizers", self->splitters);
  if (self->pipeline->bpe == NULL)
    self->kind = WORD_PIECE;
  else if (ggo_json_get_boolean (self->model, "byte_fallback", FALSE))
    self->kind = SENTENCE_PIECE;

  exporters[self->kind](self);
  export_vocabulary (self);
  export_roles (self);
  if (self->pipeline->chat_template != NULL)
    set (self, "tokenizer.chat_template", g_variant_new_string (self->pipeline->chat_template));
}

gboolean
ggo_tokenizer_export (GgoTokenizer *tokenizer,
                      GFile *path,
                      gint32 n_tokens,
                      GgoWeightWriter *writer,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (tokenizer, error);
  g_autoptr (GFile) file = ggo_model_file_find (path, "tokenizer.json", cancellable);
  g_autoptr (GPtrArray) normalizers = g_ptr_array_new ();
  g_autoptr (GPtrArray) splitters = g_ptr_array_new ();
  GgoWork work = { .cancellable = cancellable, .error = error };
  Exporter self = { pipeline, NULL, normalizers, splitters, BYTE_LEVEL, n_tokens, writer, &work };
  GgoJsonDocument *document;

  if (pipeline == NULL || !ggo_work_poll (&work))
    return FALSE;
  if (file == NULL)
    return ggo_work_fail (&work, GGO_ERROR_NOT_FOUND, "The model has no tokenizer.json");

  /* The pipeline has compiled its stages, and no longer knows what they were called. */
  document = ggo_json_load (file, cancellable, error);
  if (document == NULL)
    return FALSE;

  export_all (&self, ggo_json_document_get_root (document));
  ggo_discard (document, (GDestroyNotify) ggo_json_document_free, cancellable);
  return !work.failed;
}
