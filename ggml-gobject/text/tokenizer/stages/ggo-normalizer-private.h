/* The rewriting of a text before it is split: tokenizer.json's "normalizer". */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-character-map-private.h"

typedef struct _GgoNormalizer GgoNormalizer;

GgoNormalizer *ggo_normalizer_new (void);
void ggo_normalizer_free (GgoNormalizer *self);
/* Appends the steps of @json, which may be null. */
gboolean ggo_normalizer_add (GgoNormalizer *self, const GgoJson *json, GgoWork *work);
/* Appends a step for the table @bytes; see ggo_character_map_new(). An empty one changes nothing. */
gboolean
ggo_normalizer_add_map (GgoNormalizer *self, GBytes *bytes, gboolean by_grapheme, GgoWork *work);

/* Replaces @text with its normal form, which lives in one of @buffers if it is not the same.
 * Nothing is put before a text that @continues another. */
gboolean ggo_normalizer_run (const GgoNormalizer *self,
                             GgoText *text,
                             gboolean continues,
                             GgoTextBuffer buffers[2],
                             GgoWork *work);

/* Unicode's NFD, NFC, NFKD or NFKC. g_utf8_normalize() cannot be cancelled, stops at NUL, and
 * takes quadratic time on long texts. Stops once @out is longer than @limit. */
void ggo_normalize_form (const GgoText *text,
                         gboolean compatible,
                         gboolean compose,
                         gsize limit,
                         GgoTextBuffer *out,
                         GgoWork *work);

/* Appends @text in lower case. */
void ggo_normalize_case (const GgoText *text, GgoTextBuffer *out, GgoWork *work);
