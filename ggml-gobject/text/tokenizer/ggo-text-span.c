#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/ggo-text-span-private.h"

#include <string.h>

/**
 * GgoTextSpan:
 *
 * A part of a text, and where it is there. It never changes.
 *
 * The offsets count the [enum@GGML.TextUnit] that was given to the call which made the span.
 *
 * Since: 0.2
 */

typedef struct
{
  char *text;
  int start, end;
} GgoTextSpanPrivate;

enum
{
  PROP_TEXT = 1,
  PROP_START,
  PROP_END,
  N_PROPS,
};

G_DEFINE_TYPE_WITH_PRIVATE (GgoTextSpan, ggo_text_span, G_TYPE_OBJECT)

static void
ggo_text_span_finalize (GObject *object)
{
  GgoTextSpanPrivate *priv = ggo_text_span_get_instance_private (GGO_TEXT_SPAN (object));

  g_free (priv->text);

  G_OBJECT_CLASS (ggo_text_span_parent_class)->finalize (object);
}

static void
ggo_text_span_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTextSpan *self = GGO_TEXT_SPAN (object);

  switch (id)
    {
    case PROP_TEXT:
      g_value_set_string (value, ggo_text_span_get_text (self));
      break;
    case PROP_START:
      g_value_set_int (value, ggo_text_span_get_start (self));
      break;
    case PROP_END:
      g_value_set_int (value, ggo_text_span_get_end (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_text_span_class_init (GgoTextSpanClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_text_span_finalize;
  object_class->get_property = ggo_text_span_get_property;

  /**
   * GgoTextSpan:text:
   *
   * The part of the text, exactly as it is written there.
   *
   * Since: 0.2
   */
  properties[PROP_TEXT] = g_param_spec_string ("text", NULL, NULL, "", flags);

  /**
   * GgoTextSpan:start:
   *
   * The offset at which the span starts in the whole text.
   *
   * Since: 0.2
   */
  properties[PROP_START] = g_param_spec_int ("start", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoTextSpan:end:
   *
   * The offset just after the span in the whole text.
   *
   * Since: 0.2
   */
  properties[PROP_END] = g_param_spec_int ("end", NULL, NULL, 0, G_MAXINT, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_text_span_init (GgoTextSpan *self)
{
}

gboolean
ggo_text_unit_check (GgoTextUnit unit, GError **error)
{
  if (unit >= GGO_TEXT_UNIT_BYTE && unit <= GGO_TEXT_UNIT_UTF16)
    return TRUE;
  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("%d is no TextUnit"), (int) unit);
  return FALSE;
}

gsize
ggo_text_cursor_seek (GgoTextCursor *self, gsize byte)
{
  const guchar *text = (const guchar *) self->text;
  gboolean has_surrogates = self->unit == GGO_TEXT_UNIT_UTF16;
  gsize distance = 0;

  if (self->unit == GGO_TEXT_UNIT_BYTE)
    return byte;

  for (gsize i = MIN (byte, self->byte), end = MAX (byte, self->byte); i < end; i++)
    distance += ((text[i] & 0xc0) != 0x80) + (has_surrogates & (text[i] >= 0xf0));
  self->offset = byte >= self->byte ? self->offset + distance : self->offset - distance;
  self->byte = byte;
  return self->offset;
}

gpointer
ggo_text_span_new (GType type, GgoTextCursor *cursor, gsize start, gsize end, GError **error)
{
  char *text = g_try_malloc (end - start + 1);
  GgoTextSpanPrivate *priv;
  GgoTextSpan *self;

  if (text == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY,
                           _ ("A span of the text does not fit in memory"));
      return NULL;
    }
  memcpy (text, cursor->text + start, end - start);
  text[end - start] = '\0';

  self = g_object_new (type, NULL);
  priv = ggo_text_span_get_instance_private (self);
  priv->text = text;
  priv->start = (int) ggo_text_cursor_seek (cursor, start);
  priv->end = (int) ggo_text_cursor_seek (cursor, end);
  return self;
}

/**
 * ggo_text_span_get_text:
 * @self: a span
 *
 * Gets [property@GGML.TextSpan:text].
 *
 * Returns: the part of the text
 *
 * Since: 0.2
 */
const char *
ggo_text_span_get_text (GgoTextSpan *self)
{
  GgoTextSpanPrivate *priv = ggo_text_span_get_instance_private (self);

  g_return_val_if_fail (GGO_IS_TEXT_SPAN (self), NULL);

  return priv->text != NULL ? priv->text : "";
}

/**
 * ggo_text_span_get_start:
 * @self: a span
 *
 * Gets [property@GGML.TextSpan:start].
 *
 * Returns: the offset
 *
 * Since: 0.2
 */
int
ggo_text_span_get_start (GgoTextSpan *self)
{
  GgoTextSpanPrivate *priv = ggo_text_span_get_instance_private (self);

  g_return_val_if_fail (GGO_IS_TEXT_SPAN (self), 0);

  return priv->start;
}

/**
 * ggo_text_span_get_end:
 * @self: a span
 *
 * Gets [property@GGML.TextSpan:end].
 *
 * Returns: the offset
 *
 * Since: 0.2
 */
int
ggo_text_span_get_end (GgoTextSpan *self)
{
  GgoTextSpanPrivate *priv = ggo_text_span_get_instance_private (self);

  g_return_val_if_fail (GGO_IS_TEXT_SPAN (self), 0);

  return priv->end;
}
