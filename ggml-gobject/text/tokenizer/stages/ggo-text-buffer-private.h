/* A text on its way through the stages, with what is known about each of its bytes. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

typedef struct
{
  const char *data; /* UTF-8 */
  gsize length;
  const char *guards; /* or NULL; for each byte, whether it stems from guarded text */

  /* The text that the caller gave, or NULL if no offsets are wanted. Each byte stems from one
   * character there. @origins says which, or is NULL while @data still points into @original. */
  const char *original;
  const guint32 *origins;
  gboolean may_shift; /* as for GGO_OFFSETS_COMPATIBLE */
} GgoText;

static inline GgoText
ggo_text_slice (const GgoText *self, gsize start, gsize end)
{
  return (GgoText){ self->data + start,
                    end - start,
                    self->guards != NULL ? self->guards + start : NULL,
                    self->original,
                    self->origins != NULL ? self->origins + start : NULL,
                    self->may_shift };
}

/* The offset of some byte of the original character from which the byte at @p stems. */
static inline guint32
ggo_text_get_origin (const GgoText *self, const char *p)
{
  return self->origins != NULL ? self->origins[p - self->data] : (guint32) (p - self->original);
}

/* Where a step writes. Starts zeroed, and is reused. */
typedef struct
{
  GString *data, *guards, *origins;
  GgoWork *work;
} GgoTextBuffer;

/* Empties @self, for what is written from @source. */
void ggo_text_buffer_reset (GgoTextBuffer *self, const GgoText *source, GgoWork *work);
void ggo_text_buffer_clear (GgoTextBuffer *self);
/* What has been written from @source. */
GgoText ggo_text_buffer_get_text (const GgoTextBuffer *self, const GgoText *source);

/* Appends the bytes of @source from @from up to @to as they are. */
void
ggo_text_buffer_copy (GgoTextBuffer *self, const GgoText *source, const char *from, const char *to);
/* Appends @length bytes that stand for those. As in the tokenizers library, they stem from the last
 * character alone. */
void ggo_text_buffer_append (GgoTextBuffer *self,
                             const char *data,
                             gsize length,
                             const GgoText *source,
                             const char *from,
                             const char *to);

/* For steps in which the tokenizers library finds origins by counting characters. The last @length
 * bytes take the place of @count characters at @cursor, which moves past them. They stem from the
 * first of those, or if there are none, from the one before. */
void ggo_text_buffer_align (GgoTextBuffer *self,
                            gsize length,
                            const GgoText *source,
                            const char **cursor,
                            gsize count);
