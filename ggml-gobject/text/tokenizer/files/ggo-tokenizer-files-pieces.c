/* Describes a SentencePiece model as the tokenizer.json that transformers would make of it. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-sentence-piece-private.h"
#include "ggml-gobject/text/tokenizer/files/ggo-tokenizer-files-private.h"

#include <string.h>

#define MAX_EXTRA_IDS 65536

#define REPLACE(kind, pattern, content)                                                            \
  "{\"type\": \"Replace\", \"pattern\": {\"" kind "\": \"" pattern "\"}, \"content\": \"" content  \
  "\"}"

static void
insert_piece (GgoSentencePiece *model, guint id, const char *text, float score, GgoPieceType type)
{
  GgoPiece piece = { g_string_chunk_insert (model->strings, text), strlen (text), score, type };

  g_array_insert_val (model->pieces, id, piece);
}

static void
insert_named (GgoSentencePiece *model, guint id, const GgoTokenizerFiles *files, const char *role)
{
  g_autofree char *key = g_strconcat (role, "_token", NULL);
  g_autofree char *usual = g_strdup_printf ("<%s>", g_str_equal (role, "bos")   ? "s"
                                                    : g_str_equal (role, "eos") ? "/s"
                                                                                : role);
  const char *text = ggo_tokenizer_files_get_token (files, key);

  insert_piece (model, id, text != NULL ? text : usual, 0, GGO_PIECE_NORMAL);
}

/* Models that were trained with fairseq number their special tokens in its way. */
static void
renumber_as_fairseq (GgoSentencePiece *model, const GgoTokenizerFiles *files, gboolean is_camembert)
{
  g_array_remove_range (model->pieces, 0, MIN (is_camembert ? 1 : 3, model->pieces->len));
  if (is_camembert)
    {
      insert_piece (model, 0, "<s>NOTUSED", 0, GGO_PIECE_NORMAL);
      insert_piece (model, 1, "</s>NOTUSED", 0, GGO_PIECE_NORMAL);
      insert_piece (model, 2, "<unk>NOTUSED", -100, GGO_PIECE_NORMAL);
    }
  else
    {
      insert_named (model, 0, files, "bos");
      insert_named (model, 1, files, "eos");
    }
  insert_named (model, 1, files, "pad");
  model->unknown_id = 3;
  insert_named (model, 3, files, "unk");
  insert_named (model, model->pieces->len, files, "mask");
}

static void
append_extra_ids (GgoSentencePiece *model, const GgoTokenizerFiles *files, GgoWork *work)
{
  gint64 count = ggo_json_get_int (files->config, "extra_ids", 100);

  if (count > MAX_EXTRA_IDS)
    ggo_work_fail (work, GGO_ERROR_LIMIT, _ ("“extra_ids” passes the limit of %d"), MAX_EXTRA_IDS);
  while (count > 0 && ggo_work_step (work, 64))
    {
      g_autofree char *text = g_strdup_printf ("<extra_id_%d>", (int) --count);

      insert_piece (model, model->pieces->len, text, 0, GGO_PIECE_CONTROL);
    }
}

/* Fine-tunes give reserved pieces a name of their own in tokenizer_config.json. */
static void
rename_pieces (GgoSentencePiece *model, const GgoTokenizerFiles *files, GgoWork *work)
{
  const GgoJson *entries = ggo_json_get (files->config, "added_tokens_decoder"), *key;

  for (gsize i = 0; (key = ggo_json_key_at (entries, i)) != NULL && ggo_work_step (work, 16); i++)
    {
      const char *text = ggo_token_get_content (ggo_json_at (entries, i));
      gint64 id = -1;
      GgoPiece *piece;

      g_ascii_string_to_signed (key->string, 10, 0, G_MAXINT64, &id, NULL);
      piece = ggo_sentence_piece_get (model, id);
      if (piece != NULL && text != NULL && *text != '\0')
        *piece = (GgoPiece){ text, strlen (text), piece->score, piece->type };
    }
}

static gboolean
may_append (GString *json, GgoWork *work)
{
  return ggo_work_step (work, 64) && ggo_work_may_grow (work, json->len, 8 * GGO_MAX_TOKEN_LENGTH);
}

static GString *
describe_vocabulary (const GgoSentencePiece *model, GgoWork *work)
{
  GString *json = g_string_new (model->is_bpe ? "{" : "[");

  for (guint id = 0; id < model->pieces->len && may_append (json, work); id++)
    {
      const GgoPiece *piece = ggo_sentence_piece_get (model, id);
      char number[G_ASCII_DTOSTR_BUF_SIZE];

      ggo_json_begin_member (json);
      if (!model->is_bpe)
        g_string_append_c (json, '[');
      ggo_json_append_string (json, piece->text, piece->length);
      if (model->is_bpe)
        g_string_append_printf (json, ":%u", id);
      else
        g_string_append_printf (json, ",%s]", g_ascii_dtostr (number, sizeof number, piece->score));
    }
  return g_string_append (json, model->is_bpe ? "}" : "]");
}

static int
compare_scores (gconstpointer a, gconstpointer b, gpointer work)
{
  float first = (*(GgoPiece *const *) a)->score, second = (*(GgoPiece *const *) b)->score;

  return ggo_work_step (work, 1) ? (first < second) - (first > second) : 0;
}

/* SentencePiece joins any two pieces that spell a third, the best score first. */
static GString *
describe_merges (const GgoSentencePiece *model, GgoWork *work)
{
  g_autoptr (GPtrArray) ranked = g_ptr_array_new ();
  GString *json = g_string_new ("[");
  GgoVocabulary normal = { 0 };

  ggo_vocabulary_init (&normal, model->pieces->len, work);
  for (guint id = 0; id < model->pieces->len && ggo_work_step (work, 1); id++)
    {
      GgoPiece *piece = ggo_sentence_piece_get (model, id);

      if (piece->type == GGO_PIECE_NORMAL &&
          ggo_vocabulary_set (&normal, id, piece->text, piece->length, 0, work))
        g_ptr_array_add (ranked, piece);
    }
  g_ptr_array_sort_with_data (ranked, compare_scores, work);

  for (guint i = 0; i < ranked->len && !work->failed; i++)
    {
      const GgoPiece *piece = ranked->pdata[i];
      const char *start = piece->text, *end = start + piece->length;

      for (const char *p = g_utf8_next_char (start);
           p < end && json->len <= GGO_JSON_MAX_SIZE && may_append (json, work);
           p = g_utf8_next_char (p))
        if (ggo_vocabulary_find (&normal, start, p - start, 0) >= 0 &&
            ggo_vocabulary_find (&normal, p, end - p, 0) >= 0)
          {
            g_string_append_c (ggo_json_begin_member (json), '[');
            ggo_json_append_string (json, start, p - start);
            ggo_json_append_string (g_string_append_c (json, ','), p, end - p);
            g_string_append_c (json, ']');
          }
    }
  ggo_vocabulary_clear (&normal);
  return g_string_append_c (json, ']');
}

static void
describe_added_tokens (GString *json,
                       const GgoSentencePiece *model,
                       gboolean adds_user_defined,
                       GgoWork *work)
{
  g_string_append (json, "\"added_tokens\": [");
  for (guint id = 0; id < model->pieces->len && may_append (json, work); id++)
    {
      const GgoPiece *piece = ggo_sentence_piece_get (model, id);
      gboolean special = piece->type == GGO_PIECE_CONTROL;

      if (!special && !(adds_user_defined && piece->type == GGO_PIECE_USER_DEFINED))
        continue;
      g_string_append_printf (ggo_json_begin_member (json),
                              "{\"id\": %u, \"special\": %s, \"normalized\": false, \"content\": ",
                              id, special ? "true" : "false");
      ggo_json_append_string (json, piece->text, piece->length);
      g_string_append_c (json, '}');
    }
  g_string_append (json, "],");
}

static void
describe_normalizer (GString *json, const GgoSentencePiece *model, gboolean legacy)
{
  g_string_append (json, "\"normalizer\": {\"type\": \"Sequence\", \"normalizers\": [");
  if (model->character_map != NULL)
    g_string_append_printf (json, "{\"type\": \"Precompiled\", \"precompiled_charsmap\": \"%s\"}",
                            model->character_map);
  /* Runs become one space first, so that looking for the last one stays linear. */
  if (model->removes_extra_spaces)
    g_string_append (ggo_json_begin_member (json),
                     REPLACE ("Regex", " {2,}", " ") "," REPLACE ("Regex", "\\\\A | \\\\z", ""));
  if (model->marks_spaces)
    g_string_append (ggo_json_begin_member (json), REPLACE ("String", " ", GGO_SPACE_MARK));
  if (model->adds_prefix && legacy)
    g_string_append (ggo_json_begin_member (json),
                     "{\"type\": \"Prepend\", \"prepend\": \"" GGO_SPACE_MARK "\"}");
  g_string_append (json, "]},");
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  return (int) (*(GgoPiece *const *) b)->length - (int) (*(GgoPiece *const *) a)->length;
}

/* Makes a word of each user-defined piece, and returns whether there are any. */
static gboolean
describe_isolation (GString *json, const GgoSentencePiece *model)
{
  g_autoptr (GPtrArray) pieces = g_ptr_array_new ();
  g_autoptr (GString) pattern = g_string_new (NULL);

  /* More than these make a pattern that is refused anyway. */
  for (guint id = 0; id < model->pieces->len && pieces->len < 1024; id++)
    if (ggo_sentence_piece_get (model, id)->type == GGO_PIECE_USER_DEFINED)
      g_ptr_array_add (pieces, ggo_sentence_piece_get (model, id));
  if (pieces->len == 0)
    return FALSE;

  g_ptr_array_sort (pieces, compare_lengths);
  for (guint i = 0; i < pieces->len; i++)
    {
      g_autofree char *escaped = g_regex_escape_string (((GgoPiece *) pieces->pdata[i])->text, -1);

      g_string_append_printf (pattern, "%s%s", i > 0 ? "|" : "", escaped);
    }
  g_string_append (ggo_json_begin_member (json), "{\"type\": \"Split\", \"pattern\": {\"Regex\": ");
  ggo_json_append_string (json, pattern->str, (gssize) pattern->len);
  g_string_append (json, "}}");
  return TRUE;
}

/* All but the vocabulary and the merges. Unless @is_plain, a class replaces the stages. */
static GString *
describe_tokenizer (const GgoSentencePiece *model,
                    const GgoTokenizerFiles *files,
                    gboolean is_plain,
                    GgoWork *work)
{
  gboolean legacy = ggo_tokenizer_files_get_flag (files, "legacy", TRUE, work), isolates;
  const GgoPiece *unknown = ggo_sentence_piece_get (model, model->unknown_id);
  GString *json = g_string_new ("{");

  describe_added_tokens (json, model, model->is_bpe && !is_plain, work);
  describe_normalizer (json, model, legacy);

  g_string_append (json, "\"pre_tokenizer\": {\"type\": \"Sequence\", \"pretokenizers\": [");
  if (model->adds_prefix)
    g_string_append_printf (json,
                            "{\"type\": \"Metaspace\", \"replacement\": \"" GGO_SPACE_MARK "\","
                            " \"split\": false, \"prepend_scheme\": \"%s\"}",
                            legacy ? "never" : "first");
  isolates = is_plain && describe_isolation (json, model);

  g_string_append_printf (
      json,
      "]}, \"decoder\": {\"type\": \"Sequence\", \"decoders\": [" REPLACE (
          "String", GGO_SPACE_MARK,
          " ") "%s%s]}, \"model\": {\"type\": \"%s\", \"fuse_unk\": true, \"byte_fallback\": %s,"
               " \"ignore_merges\": %s, \"unk_id\": %d, \"unk_token\": ",
      model->byte_fallback ? ", {\"type\": \"ByteFallback\"}" : "",
      model->adds_prefix ? ", {\"type\": \"Strip\", \"content\": \" \", \"start\": 1}" : "",
      model->is_bpe ? "BPE" : "Unigram", model->byte_fallback ? "true" : "false",
      isolates ? "true" : "false", (int) model->unknown_id);
  ggo_json_append_string (json, unknown->text, unknown->length);
  return g_string_append (json, "}}");
}

static GString *
describe_roles (const GgoSentencePiece *model)
{
  static const char *const names[] = { "bos_token", "eos_token", "unk_token" };
  const gint64 ids[] = { model->bos_id, model->eos_id, model->unknown_id };
  GString *json = g_string_new ("{");

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      const GgoPiece *piece = ggo_sentence_piece_get (model, ids[i]);

      if (piece == NULL)
        continue;
      g_string_append_printf (ggo_json_begin_member (json), "\"%s\": ", names[i]);
      ggo_json_append_string (json, piece->text, piece->length);
    }
  return g_string_append_c (json, '}');
}

void
ggo_tokenizer_files_read_pieces (GgoTokenizerFiles *self, GgoWork *work)
{
  g_autoptr (GgoSentencePiece) model = ggo_sentence_piece_load (self->file, work);
  GgoNumbering numbering = ggo_tokenizer_files_get_numbering (self);

  if (model == NULL)
    return;

  if (numbering == GGO_NUMBERING_XLM_ROBERTA || numbering == GGO_NUMBERING_CAMEMBERT)
    renumber_as_fairseq (model, self, numbering == GGO_NUMBERING_CAMEMBERT);
  else if (numbering == GGO_NUMBERING_T5)
    append_extra_ids (model, self, work);
  else if (numbering == GGO_NUMBERING_PLAIN && model->is_bpe)
    rename_pieces (model, self, work);
  /* The classes of these know no other model. */
  if (numbering > GGO_NUMBERING_AS_IN_FILE)
    model->is_bpe = FALSE;

  self->vocabulary = ggo_tokenizer_files_take (self, describe_vocabulary (model, work), work);
  if (model->is_bpe)
    self->merges = ggo_tokenizer_files_take (self, describe_merges (model, work), work);
  self->tokenizer = ggo_tokenizer_files_take (
      self, describe_tokenizer (model, self, numbering == GGO_NUMBERING_PLAIN, work), work);
  self->defaults = ggo_tokenizer_files_take (self, describe_roles (model), work);
  self->adds_raw_tokens = numbering == GGO_NUMBERING_PLAIN && model->adds_prefix;
}
