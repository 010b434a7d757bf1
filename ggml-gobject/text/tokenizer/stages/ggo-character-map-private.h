/* SentencePiece's precompiled normalization: a table that replaces short strings. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-text-buffer-private.h"

#define GGO_MAX_CHARACTER_MAP_SIZE (4 << 20)

typedef struct _GgoCharacterMap GgoCharacterMap;

/* SentencePiece and llama.cpp replace the longest string that the table has. With @by_grapheme,
 * the table is applied as the tokenizers library does: to each short grapheme as a whole, and
 * otherwise to each character. */
GgoCharacterMap *
ggo_character_map_new (const guint8 *data, gsize size, gboolean by_grapheme, GgoWork *work);
void ggo_character_map_free (GgoCharacterMap *self); /* takes NULL */

/* Stops once @out is longer than @limit. */
void ggo_character_map_apply (const GgoCharacterMap *self,
                              const GgoText *text,
                              gsize limit,
                              GgoTextBuffer *out);

/* The table that tokenizer.json spells in @base64, which may be NULL. NULL once @work has failed. */
GBytes *ggo_character_map_decode (const char *base64, GgoWork *work);
