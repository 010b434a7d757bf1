/* From tokens back to text: tokenizer.json's "decoder". */
#pragma once

#include "ggo-vocabulary-private.h"

#include <ggml-gobject/formats/ggo-json-private.h>

/* Zeroed, it joins the spellings with spaces, as a file without a decoder asks. */
typedef struct
{
  gboolean adjoins;
  gboolean byte_level;
  gboolean byte_fallback; /* <0x41> is a byte */
  char mark[8];           /* stands for a space */
  gboolean drop_first_marks;
  gboolean strip_first_space;
  char prefix[16]; /* of a WordPiece token that continues a word */
  gboolean cleanup;
} GgoDecoder;

gboolean ggo_decoder_add (GgoDecoder *self, const GgoJson *json, GgoWork *work);

/* Appends the bytes of token @id, as they are at the start of a text or within it. */
void ggo_decoder_append (const GgoDecoder *self,
                         const GgoVocabulary *vocabulary,
                         gint32 id,
                         gboolean first,
                         GString *out);

/* Returns UTF-8 with U+FFFD in place of each broken sequence and each NUL, or NULL. */
char *ggo_decoder_run (const GgoDecoder *self,
                       const GgoVocabulary *vocabulary,
                       const gint32 *ids,
                       gsize n_ids,
                       gboolean skip_special,
                       GgoWork *work);
