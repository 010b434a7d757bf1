/* The rewriting of a text before it is split: tokenizer.json's "normalizer". */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

/* UTF-8, and unless @guards is NULL, for each of its bytes whether it stems from guarded text. */
typedef struct
{
  const char *data;
  gsize length;
  const char *guards;
} GgoText;

/* Where a step writes. Starts zeroed, and is reused. */
typedef struct
{
  GString *data, *guards;
  GgoWork *work;
} GgoTextBuffer;

/* Appends @length bytes that stand for the bytes of @source from @from up to @to. */
void ggo_text_buffer_append (GgoTextBuffer *self,
                             const char *data,
                             gsize length,
                             const GgoText *source,
                             const char *from,
                             const char *to);
gboolean ggo_text_buffer_may_grow (GgoTextBuffer *self, gsize length, const GgoText *source);
void ggo_text_buffer_clear (GgoTextBuffer *self);

typedef struct _GgoNormalizer GgoNormalizer;

GgoNormalizer *ggo_normalizer_new (void);
void ggo_normalizer_free (GgoNormalizer *self);
/* Appends the steps of @json, which may be null. */
gboolean ggo_normalizer_add (GgoNormalizer *self, const GgoJson *json, GgoWork *work);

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
