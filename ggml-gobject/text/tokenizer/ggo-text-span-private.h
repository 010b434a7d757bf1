#pragma once

#include "ggml-gobject/text/tokenizer/ggo-text-span.h"

/* Turns byte offsets into a text of valid UTF-8 into offsets in @unit. Set @text and @unit, and
 * zero the rest. A call takes time for the distance from the offset of the call before it. */
typedef struct
{
  const char *text;
  GgoTextUnit unit;
  gsize byte, offset;
} GgoTextCursor;

gsize ggo_text_cursor_seek (GgoTextCursor *self, gsize byte);

/* Fails with GGO_ERROR_INVALID_ARGUMENT for a value that is no unit. */
gboolean ggo_text_unit_check (GgoTextUnit unit, GError **error);

/* A span of @type, which is GgoTextSpan or derives from it, with a copy of the bytes of the
 * cursor's text from @start up to @end. NULL if there is no memory for those. */
gpointer
ggo_text_span_new (GType type, GgoTextCursor *cursor, gsize start, gsize end, GError **error);
