#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

#include <glib-object.h>

G_BEGIN_DECLS

/**
 * GgoTextUnit:
 * @GGO_TEXT_UNIT_BYTE: bytes of UTF-8, as strings are indexed in C and Vala
 * @GGO_TEXT_UNIT_CHARACTER: code points, as in Python and in a GtkTextBuffer
 * @GGO_TEXT_UNIT_UTF16: code units of UTF-16, as in JavaScript
 *
 * What an offset into a text counts.
 *
 * Since: 0.2
 */
typedef enum
{
  GGO_TEXT_UNIT_BYTE = 1,
  GGO_TEXT_UNIT_CHARACTER,
  GGO_TEXT_UNIT_UTF16,
} GgoTextUnit;

#define GGO_TYPE_TEXT_SPAN (ggo_text_span_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_DERIVABLE_TYPE (GgoTextSpan, ggo_text_span, GGO, TEXT_SPAN, GObject)

/**
 * GgoTextSpanClass:
 * @parent_class: the parent class
 *
 * The class of [class@GGML.TextSpan], which has no virtual functions.
 *
 * Since: 0.2
 */
struct _GgoTextSpanClass
{
  GObjectClass parent_class;
};

GGO_AVAILABLE_IN_0_2
const char *ggo_text_span_get_text (GgoTextSpan *self);
GGO_AVAILABLE_IN_0_2
int ggo_text_span_get_start (GgoTextSpan *self);
GGO_AVAILABLE_IN_0_2
int ggo_text_span_get_end (GgoTextSpan *self);

G_END_DECLS
