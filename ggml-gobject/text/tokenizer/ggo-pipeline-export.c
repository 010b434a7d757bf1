/* From a folder's tokenizer to GGUF metadata, the reverse of ggo-pipeline-gguf.c. */
#include "ggml-gobject/text/tokenizer/ggo-pipeline-export-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-dialect-private.h"
#include "ggml-gobject/text/tokenizer/ggo-exporter-private.h"

#include <string.h>

#define KEY(name) "tokenizer.ggml." name

static void
set_id (const GgoExporter *self, const char *key, gint32 id)
{
  if (id >= 0 && id < self->n_tokens)
    ggo_exporter_set (self, key, g_variant_new_uint32 ((guint32) id));
}

static gint32
find_named (const GgoExporter *self, const char *name)
{
  return ggo_vocabulary_find_string (&self->pipeline->vocabulary,
                                     g_hash_table_lookup (self->pipeline->named_tokens, name));
}

static gboolean
is_byte (const GString *spelling)
{
  return spelling->len == strlen ("<0x00>") && g_str_has_prefix (spelling->str, "<0x") &&
         g_ascii_isxdigit (spelling->str[3]) && g_ascii_isxdigit (spelling->str[4]) &&
         spelling->str[5] == '>';
}

static gboolean
is_all_spaces (const GString *spelling)
{
  const char *p = spelling->str;

  while (g_str_has_prefix (p, GGO_SPACE_MARK))
    p += strlen (GGO_SPACE_MARK);
  return p == spelling->str + spelling->len;
}

/* Whether normalizing could decide if a text has the token @spelling. NFC leaves ASCII as it is. */
static gboolean
depends_on_normalizer (const GgoExporter *self, const GString *spelling)
{
  for (guint i = 0; i < self->normalizers->len; i++)
    if (!ggo_stage_has (self->normalizers->pdata[i], "type", "NFC") ||
        !g_str_is_ascii (spelling->str))
      return TRUE;
  return FALSE;
}

/* GGUF finds an added token by its exact spelling, wherever that stands. */
static void
check_options (const GgoExporter *self, gint32 id, const GString *spelling)
{
  const GgoVocabulary *vocabulary = &self->pipeline->vocabulary;
  g_autofree char *part = NULL;
  const char *option = NULL;
  gboolean is_mask = id == find_named (self, "mask_token");
  /* Many encoders' files have a special token normalized, which would only find it in other cases
   * or widths, and only where special tokens are parsed. */
  gboolean is_encoders = ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_SPECIAL) &&
                         (self->kind == GGO_EXPORT_UNIGRAM || self->kind == GGO_EXPORT_WORD_PIECE);

  /* WordPiece drops white space anyway, and the mask has a key of its own. */
  if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_LSTRIP) &&
      self->kind != GGO_EXPORT_WORD_PIECE && !is_mask)
    option = "lstrip";
  else if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_RSTRIP) &&
           self->kind != GGO_EXPORT_WORD_PIECE)
    option = "rstrip";
  else if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_SINGLE_WORD))
    option = "single_word";
  else if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_NORMALIZED) && !is_encoders &&
           depends_on_normalizer (self, spelling))
    option = "normalized";
  if (option == NULL)
    return;
  part = g_strdup_printf (_ ("option “%s” of the token %.64s"), option, spelling->str);
  ggo_exporter_refuse (self, part);
}

static GgoGgufTokenType
classify (const GgoExporter *self, gint32 id, const GString *spelling)
{
  const GgoVocabulary *vocabulary = &self->pipeline->vocabulary;
  gboolean is_piece = self->kind == GGO_EXPORT_SENTENCE_PIECE;

  if (spelling->len == 0)
    return GGO_GGUF_TOKEN_UNUSED;
  if ((is_piece || self->kind == GGO_EXPORT_UNIGRAM) &&
      id == self->pipeline->roles[GGO_ROLE_UNKNOWN])
    return GGO_GGUF_TOKEN_UNKNOWN;
  if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_SPECIAL))
    return GGO_GGUF_TOKEN_CONTROL;

  /* llama.cpp would print the marks of a user-defined token, not the spaces that they stand for. */
  if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_ADDED) &&
      !(is_piece && is_all_spaces (spelling)))
    return GGO_GGUF_TOKEN_USER_DEFINED;
  return is_piece && is_byte (spelling) ? GGO_GGUF_TOKEN_BYTE : GGO_GGUF_TOKEN_NORMAL;
}

static void
export_vocabulary (const GgoExporter *self)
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
      if (type != GGO_GGUF_TOKEN_NORMAL)
        check_options (self, id, spelling);
      if (type == GGO_GGUF_TOKEN_UNUSED)
        g_string_printf (spelling, "[PAD%d]", id);
      else if (self->kind == GGO_EXPORT_WORD_PIECE && type == GGO_GGUF_TOKEN_NORMAL)
        {
          if (g_str_has_prefix (spelling->str, "##") && spelling->len > 2)
            g_string_erase (spelling, 0, 2);
          else
            g_string_prepend (spelling, GGO_SPACE_MARK);
        }
      ggo_exporter_add_string (&tokens, spelling);
      g_array_append_val (types, type);
    }

  ggo_exporter_set_strings (self, KEY ("tokens"), g_variant_builder_end (&tokens));
  ggo_exporter_set (
      self, KEY ("token_type"),
      g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, types->data, types->len, sizeof (gint32)));
}

/* The token that goes before or after a text, or -1. */
static gint32
get_addition (const GgoExporter *self, gboolean is_after)
{
  const GgoLayout *single = &self->pipeline->post_processor.single;

  return MAX (single->ids[is_after ? single->length - 1 : 0], -1);
}

/* GGUF has one key for the token that is added after a text, and for EOS. */
static gint32
get_eos (const GgoExporter *self)
{
  gint32 after = get_addition (self, TRUE);

  return after >= 0 && self->kind != GGO_EXPORT_WORD_PIECE ? after
                                                           : self->pipeline->roles[GGO_ROLE_EOS];
}

/* Whether @id, which is added beside a text, may be written as the token of @role. */
static gboolean
may_stand_for (const GgoExporter *self, gint32 id, GgoTokenRole role)
{
  const GgoPipeline *pipeline = self->pipeline;

  if (id < 0 || id == pipeline->roles[role])
    return TRUE;
  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    if (pipeline->templates[kind] != NULL &&
        strstr (pipeline->templates[kind], ggo_role_names[role]) != NULL)
      return FALSE;
  if (role == GGO_ROLE_BOS)
    return id == find_named (self, "cls_token");
  return id == find_named (self, "sep_token") || ggo_pipeline_is_end (pipeline, id) ||
         pipeline->roles[role] < 0;
}

static void
set_numbers (const GgoExporter *self, const char *key, const gint32 *numbers, gsize count)
{
  ggo_exporter_set (
      self, key, g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, numbers, count, sizeof *numbers));
}

/* GGUF adds BOS and EOS around a text, or for WordPiece always BOS and the separator. */
static void
export_layouts (const GgoExporter *self)
{
  const GgoPostProcessor *layouts = &self->pipeline->post_processor;
  gint32 before = get_addition (self, FALSE), after = get_addition (self, TRUE);
  gboolean is_word_piece = self->kind == GGO_EXPORT_WORD_PIECE;
  GgoPostProcessor guess;

  ggo_pipeline_guess_layouts (self->pipeline, before, after, &guess);
  if (!ggo_layout_equal (&guess.single, &layouts->single) ||
      (is_word_piece ? before < 0 || after < 0
                     : !may_stand_for (self, before, GGO_ROLE_BOS) ||
                           !may_stand_for (self, after, GGO_ROLE_EOS)))
    ggo_exporter_refuse (self, "post-processor");
  if (layouts->pair.length > 0 && !ggo_layout_equal (&guess.pair, &layouts->pair))
    {
      set_numbers (self, GGO_KEY_PAIR_IDS, layouts->pair.ids, layouts->pair.length);
      set_numbers (self, GGO_KEY_PAIR_TYPE_IDS, layouts->pair.type_ids, layouts->pair.length);
    }

  set_id (self, KEY ("bos_token_id"), before >= 0 ? before : self->pipeline->roles[GGO_ROLE_BOS]);
  set_id (self, KEY ("seperator_token_id"), is_word_piece ? after : find_named (self, "sep_token"));
  if (is_word_piece)
    return;
  ggo_exporter_set (self, KEY ("add_bos_token"), g_variant_new_boolean (before >= 0));
  ggo_exporter_set (self, KEY ("add_eos_token"), g_variant_new_boolean (after >= 0));
  /* llama.cpp then puts the separator after the EOS between a pair, as RoBERTa wants. */
  if (before >= 0 && after >= 0 && after == find_named (self, "sep_token"))
    ggo_exporter_set (self, KEY ("add_sep_token"),
                      g_variant_new_boolean (layouts->pair.length > layouts->single.length + 2));
}

static void
export_roles (const GgoExporter *self)
{
  const gint32 *roles = self->pipeline->roles;
  gint32 mask = find_named (self, "mask_token");

  set_id (self, KEY ("eos_token_id"), get_eos (self));
  set_id (self, KEY ("unknown_token_id"), roles[GGO_ROLE_UNKNOWN]);
  set_id (self, KEY ("padding_token_id"), roles[GGO_ROLE_PAD]);
  set_id (self, KEY ("mask_token_id"), mask);
  if (ggo_vocabulary_has (&self->pipeline->vocabulary, mask, GGO_TOKEN_LSTRIP))
    ggo_exporter_set (self, GGO_KEY_MASK_LSTRIP, g_variant_new_boolean (TRUE));
}

/* Readers know the usual ends by their spelling, so the others get the two keys first. */
static void
export_ends (const GgoExporter *self)
{
  static const char *const keys[] = { KEY ("eot_token_id"), KEY ("eom_token_id") };
  const GgoPipeline *pipeline = self->pipeline;
  gsize n_used = 0;

  for (gboolean usual = FALSE; usual <= TRUE; usual++)
    for (guint i = 0; i < pipeline->end_ids->len; i++)
      {
        gint32 id = g_array_index (pipeline->end_ids, gint32, i);

        if (id == get_eos (self) || id >= self->n_tokens ||
            ggo_pipeline_is_usual_end (pipeline, id) != usual)
          continue;
        if (n_used < G_N_ELEMENTS (keys))
          set_id (self, keys[n_used++], id);
        else if (!usual)
          ggo_work_fail (self->work, GGO_ERROR_UNSUPPORTED,
                         _ ("GGUF has no room for the end token %d of “eos_token_id”, so the model "
                            "would talk on past it"),
                         id);
      }
}

/* Templates that are read from GGUF see no special tokens but these. */
static void
check_template (const GgoExporter *self, const char *source)
{
  const char *known = " bos_token eos_token pad_token unk_token sep_token mask_token ";
  GHashTableIter names;
  gpointer name;

  g_hash_table_iter_init (&names, self->pipeline->named_tokens);
  while (g_hash_table_iter_next (&names, &name, NULL))
    if (!ggo_names_contain (known, name) && strstr (source, name) != NULL)
      ggo_work_fail (self->work, GGO_ERROR_UNSUPPORTED,
                     _ ("GGUF has no key for “%.64s”, which the chat template uses"),
                     (char *) name);
}

static void
export_templates (const GgoExporter *self)
{
  static const char *const keys[GGO_N_TEMPLATES] = { "tokenizer.chat_template",
                                                     "tokenizer.chat_template.tool_use" };
  static const char *const further[] = { "tool_use" };
  char *const *templates = self->pipeline->templates;
  g_autoptr (GArray) untyped = ggo_pipeline_find_untyped_markers (self->pipeline, self->work);

  for (int kind = 0; kind < GGO_N_TEMPLATES; kind++)
    if (templates[kind] != NULL)
      {
        check_template (self, templates[kind]);
        ggo_exporter_set (self, keys[kind], g_variant_new_string (templates[kind]));
      }
  if (templates[GGO_TEMPLATE_TOOL_USE] != NULL)
    ggo_exporter_set (self, "tokenizer.chat_templates",
                      g_variant_new_strv (further, G_N_ELEMENTS (further)));
  if (untyped->len > 0)
    ggo_work_fail (
        self->work, GGO_ERROR_UNSUPPORTED,
        _ ("The token %d is not among the “added_tokens”, but readers of GGUF would take "
           "it for a control token"),
        g_array_index (untyped, gint32, 0));
}

static void
export_all (GgoExporter *self, const GgoTokenizerFiles *files)
{
  self->options = ggo_json_get (files->stages, "model");
  self->merges = files->merges;
  ggo_stages_flatten (ggo_json_get (files->stages, "normalizer"), "normalizers", self->normalizers);
  ggo_stages_flatten (ggo_json_get (files->stages, "pre_tokenizer"), "pretokenizers",
                      self->splitters);
  if (self->pipeline->unigram != NULL)
    self->kind = GGO_EXPORT_UNIGRAM;
  else if (self->pipeline->bpe == NULL)
    self->kind = GGO_EXPORT_WORD_PIECE;
  else if (ggo_json_get_boolean (self->options, "byte_fallback", FALSE))
    self->kind = GGO_EXPORT_SENTENCE_PIECE;

  ggo_exporter_write_stages (self);
  export_vocabulary (self);
  export_layouts (self);
  export_roles (self);
  export_ends (self);
  export_templates (self);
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
  g_autoptr (GFile) file = ggo_tokenizer_files_find (path, cancellable);
  g_autoptr (GPtrArray) normalizers = g_ptr_array_new ();
  g_autoptr (GPtrArray) splitters = g_ptr_array_new ();
  GgoWork work = { .cancellable = cancellable, .error = error };
  GgoExporter self = { .pipeline = pipeline,
                       .normalizers = normalizers,
                       .splitters = splitters,
                       .n_tokens = n_tokens,
                       .writer = writer,
                       .work = &work };
  GgoTokenizerFiles files = { 0 };

  if (pipeline == NULL || !ggo_work_poll (&work))
    return FALSE;
  if (file == NULL)
    return ggo_work_fail (&work, GGO_ERROR_NOT_FOUND, _ ("The model has no tokenizer"));

  /* The pipeline has compiled its stages, and no longer knows what they were called. */
  if (ggo_tokenizer_files_open (&files, file, &work))
    export_all (&self, &files);
  ggo_tokenizer_files_clear (&files, cancellable);
  return !work.failed;
}
