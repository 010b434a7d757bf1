/* The fields are those of sentencepiece_model.proto. */
#include "ggml-gobject/text/tokenizer/files/ggo-sentence-piece-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/onnx/ggo-protobuf-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-character-map-private.h"

#include <math.h>
#include <string.h>

#define MAX_FILE_SIZE (32 << 20)

enum
{
  MODEL_PIECE = 1,
  MODEL_TRAINER = 2,
  MODEL_NORMALIZER = 3,

  PIECE_TEXT = 1,
  PIECE_SCORE = 2,
  PIECE_TYPE = 3,

  TRAINER_MODEL_TYPE = 3,
  TRAINER_SPACE_IS_SUFFIX = 24,
  TRAINER_BYTE_FALLBACK = 35,
  TRAINER_UNKNOWN_ID = 40,
  TRAINER_BOS_ID = 41,
  TRAINER_EOS_ID = 42,

  NORMALIZER_CHARACTER_MAP = 2,
  NORMALIZER_ADDS_PREFIX = 3,
  NORMALIZER_REMOVES_EXTRA_SPACES = 4,
  NORMALIZER_MARKS_SPACES = 5,

  MODEL_TYPE_UNIGRAM = 1,
  MODEL_TYPE_BPE = 2,
};

/* The bytes of @field until the next read, or NULL. */
static const char *
peek (GgoProtoReader *reader, const GgoProtoField *field, gsize limit, const char *what)
{
  GgoProtoSpan span = ggo_proto_get_span (reader, field);

  if (span.size > limit)
    ggo_proto_fail (reader, GGO_ERROR_LIMIT, _ ("%s passes the limit of %zu bytes"), _ (what),
                    limit);
  if (reader->error != NULL)
    return NULL;
  return (const char *) ggo_file_window_peek (&reader->window, span.offset, span.size,
                                              &reader->error);
}

static void
read_piece (GgoSentencePiece *self, GgoProtoReader *reader, GgoProtoSpan message)
{
  GgoPiece piece = { .text = "", .type = GGO_PIECE_NORMAL };
  GgoWork trial = { 0 };
  GgoProtoField field;
  const char *text;
  guint64 bits;

  while (ggo_proto_next (reader, &message, &field))
    if (field.number == PIECE_TEXT &&
        (text = peek (reader, &field, GGO_MAX_TOKEN_LENGTH, N_ ("A token"))) != NULL)
      {
        piece.length = field.span.size;
        piece.text = g_string_chunk_insert_len (self->strings, text, piece.length);
      }
    else if (field.number == PIECE_SCORE &&
             ggo_proto_next_number (reader, &field, GGO_PROTO_FIXED32, &bits))
      memcpy (&piece.score, &(guint32){ bits }, sizeof piece.score);
    else if (field.number == PIECE_TYPE)
      piece.type = ggo_proto_get_int (reader, &field);

  if (piece.length == 0 || !isfinite (piece.score) ||
      !ggo_work_validate (&trial, piece.text, piece.length))
    ggo_proto_fail (reader, GGO_ERROR_MALFORMED, _ ("A token is damaged"));
  else if (self->pieces->len == GGO_MAX_TOKENS)
    ggo_proto_fail (reader, GGO_ERROR_LIMIT,
                    _ ("The vocabulary is larger than the limit of %d tokens"), GGO_MAX_TOKENS);
  else
    g_array_append_val (self->pieces, piece);
}

static void
refuse (GgoProtoReader *reader, const char *what)
{
  ggo_proto_fail (reader, GGO_ERROR_UNSUPPORTED,
                  _ ("A SentencePiece model with %s is not supported"), what);
}

static void
read_trainer (GgoSentencePiece *self, GgoProtoReader *reader, GgoProtoSpan message)
{
  gint64 type = MODEL_TYPE_UNIGRAM;
  GgoProtoField field;

  while (ggo_proto_next (reader, &message, &field))
    if (field.number == TRAINER_MODEL_TYPE)
      type = ggo_proto_get_int (reader, &field);
    else if (field.number == TRAINER_SPACE_IS_SUFFIX && ggo_proto_get_int (reader, &field))
      refuse (reader, "“treat_whitespace_as_suffix”");
    else if (field.number == TRAINER_BYTE_FALLBACK)
      self->byte_fallback = ggo_proto_get_int (reader, &field) != 0;
    else if (field.number == TRAINER_UNKNOWN_ID)
      self->unknown_id = ggo_proto_get_int (reader, &field);
    else if (field.number == TRAINER_BOS_ID)
      self->bos_id = ggo_proto_get_int (reader, &field);
    else if (field.number == TRAINER_EOS_ID)
      self->eos_id = ggo_proto_get_int (reader, &field);

  self->is_bpe = type == MODEL_TYPE_BPE;
  if (!self->is_bpe && type != MODEL_TYPE_UNIGRAM)
    refuse (reader, _ ("a “model_type” other than Unigram and BPE"));
}

static void
read_normalizer (GgoSentencePiece *self, GgoProtoReader *reader, GgoProtoSpan message)
{
  GgoProtoField field;
  const char *map;

  while (ggo_proto_next (reader, &message, &field))
    if (field.number == NORMALIZER_CHARACTER_MAP && field.span.size > 0 &&
        (map = peek (reader, &field, GGO_MAX_CHARACTER_MAP_SIZE, N_ ("The character map"))) != NULL)
      {
        g_free (self->character_map);
        self->character_map = g_base64_encode ((const guchar *) map, field.span.size);
      }
    else if (field.number == NORMALIZER_ADDS_PREFIX)
      self->adds_prefix = ggo_proto_get_int (reader, &field) != 0;
    else if (field.number == NORMALIZER_REMOVES_EXTRA_SPACES)
      self->removes_extra_spaces = ggo_proto_get_int (reader, &field) != 0;
    else if (field.number == NORMALIZER_MARKS_SPACES)
      self->marks_spaces = ggo_proto_get_int (reader, &field) != 0;
}

static void
read_model (GgoSentencePiece *self, GgoProtoReader *reader)
{
  GgoProtoSpan message = { 0, ggo_data_file_get_size (reader->window.file) };
  gboolean has_normalizer = FALSE;
  GgoProtoField field;

  if (message.size > MAX_FILE_SIZE)
    ggo_proto_fail (reader, GGO_ERROR_LIMIT, _ ("The file is larger than the limit of %d MiB"),
                    MAX_FILE_SIZE >> 20);
  while (ggo_proto_next (reader, &message, &field))
    if (field.number == MODEL_PIECE)
      read_piece (self, reader, ggo_proto_get_span (reader, &field));
    else if (field.number == MODEL_TRAINER)
      read_trainer (self, reader, ggo_proto_get_span (reader, &field));
    else if (field.number == MODEL_NORMALIZER)
      {
        read_normalizer (self, reader, ggo_proto_get_span (reader, &field));
        has_normalizer = TRUE;
      }

  /* That comes last, so a file that was cut between two tokens lacks it. */
  if (!has_normalizer || ggo_sentence_piece_get (self, self->unknown_id) == NULL)
    ggo_proto_fail (reader, GGO_ERROR_MALFORMED, _ ("The model is incomplete"));
}

GgoSentencePiece *
ggo_sentence_piece_load (GFile *file, GgoWork *work)
{
  g_autoptr (GgoDataFile) data =
      ggo_model_file_open (file, GGO_WEIGHT_FILE_FLAGS_NONE, work->cancellable, work->error);
  g_autoptr (GgoSentencePiece) self = NULL;
  GgoProtoReader reader = { .window = { .file = data, .cancellable = work->cancellable } };

  if (!ggo_work_check (work, data != NULL))
    return NULL;

  self = g_new (GgoSentencePiece, 1);
  *self = (GgoSentencePiece){
    .pieces = g_array_new (FALSE, FALSE, sizeof (GgoPiece)),
    .strings = g_string_chunk_new (65536),
    .bos_id = 1,
    .eos_id = 2,
    .adds_prefix = TRUE,
    .removes_extra_spaces = TRUE,
    .marks_spaces = TRUE,
  };
  read_model (self, &reader);
  ggo_file_window_clear (&reader.window);
  if (reader.error == NULL)
    return g_steal_pointer (&self);

  if (g_error_matches (reader.error, GGO_ERROR, GGO_ERROR_MALFORMED))
    ggo_work_fail (work, GGO_ERROR_MALFORMED,
                   _ ("The file is damaged, or is not a SentencePiece model"));
  else
    g_propagate_error (work->error, g_steal_pointer (&reader.error));
  g_clear_error (&reader.error);
  ggo_work_check (work, FALSE);
  ggo_model_file_prefix_error (work->error, file);
  return NULL;
}

void
ggo_sentence_piece_free (GgoSentencePiece *self)
{
  g_array_unref (self->pieces);
  g_string_chunk_free (self->strings);
  g_free (self->character_map);
  g_free (self);
}
