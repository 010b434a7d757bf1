/* A model file of the SentencePiece library, such as tokenizer.model. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

typedef enum
{
  GGO_PIECE_NORMAL = 1,
  GGO_PIECE_UNKNOWN,
  GGO_PIECE_CONTROL,
  GGO_PIECE_USER_DEFINED,
} GgoPieceType;

typedef struct
{
  const char *text; /* UTF-8 that may include NUL, and is terminated */
  guint32 length;
  float score;
  gint64 type;
} GgoPiece;

typedef struct
{
  GArray *pieces; /* of GgoPiece, by id */
  GStringChunk *strings;
  gboolean is_bpe; /* or else Unigram */
  gboolean byte_fallback;
  gint64 unknown_id, bos_id, eos_id; /* any numbers */

  char *character_map; /* in Base64, or NULL */
  gboolean adds_prefix, removes_extra_spaces, marks_spaces;
} GgoSentencePiece;

/* NULL once @work has failed. */
GgoSentencePiece *ggo_sentence_piece_load (GFile *file, GgoWork *work);
void ggo_sentence_piece_free (GgoSentencePiece *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoSentencePiece, ggo_sentence_piece_free)

/* NULL if there is no such piece. */
static inline GgoPiece *
ggo_sentence_piece_get (const GgoSentencePiece *self, gint64 id)
{
  return id >= 0 && id < self->pieces->len ? &g_array_index (self->pieces, GgoPiece, id) : NULL;
}
