/* From tokens back to text: tokenizer.json's "decoder". */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

/* Zeroed, it joins the spellings with spaces, as a file without a decoder asks. */
typedef struct
{
  gboolean adjoins;
  gboolean byte_level;
  gboolean byte_fallback; /* <0x41> is a byte */
  char mark[8];           /* stands for a space */
  gboolean drop_first_marks;
  gboolean strip_first_space;
  char prefix[16];      /* of a WordPiece token that continues a word */
  gboolean cleanup;     /* of the space before a WordPiece token such as a comma */
  gboolean tidies_text; /* of all such spaces, in a whole text */
} GgoDetokenizer;

gboolean ggo_detokenizer_add (GgoDetokenizer *self, const GgoJson *json, GgoWork *work);

/* Appends the bytes of token @id, as they are at the start of a text or within it. */
void ggo_detokenizer_append (const GgoDetokenizer *self,
                             const GgoVocabulary *vocabulary,
                             gint32 id,
                             gboolean first,
                             GString *out);

/* Returns UTF-8 with U+FFFD in place of each broken sequence and each NUL, or NULL. */
char *ggo_detokenizer_run (const GgoDetokenizer *self,
                           const GgoVocabulary *vocabulary,
                           const gint32 *ids,
                           gsize n_ids,
                           gboolean skip_special,
                           GgoWork *work);
