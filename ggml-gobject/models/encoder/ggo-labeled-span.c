#include "ggml-gobject/models/encoder/ggo-labels-private.h"

/**
 * GgoLabeledSpan:
 *
 * A part of a text that a model gave a label, such as the name of a person.
 *
 * Since: 0.2
 */

struct _GgoLabeledSpan
{
  GgoTextSpan parent_instance;

  char *label;
  double score;
};

G_DEFINE_FINAL_TYPE (GgoLabeledSpan, ggo_labeled_span, GGO_TYPE_TEXT_SPAN)

enum
{
  PROP_LABEL = 1,
  PROP_SCORE,
  N_PROPS
};

static void
ggo_labeled_span_finalize (GObject *object)
{
  g_free (GGO_LABELED_SPAN (object)->label);

  G_OBJECT_CLASS (ggo_labeled_span_parent_class)->finalize (object);
}

static void
ggo_labeled_span_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoLabeledSpan *self = GGO_LABELED_SPAN (object);

  if (id == PROP_LABEL)
    g_value_set_string (value, ggo_labeled_span_get_label (self));
  else if (id == PROP_SCORE)
    g_value_set_double (value, ggo_labeled_span_get_score (self));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
ggo_labeled_span_class_init (GgoLabeledSpanClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_labeled_span_finalize;
  object_class->get_property = ggo_labeled_span_get_property;

  /**
   * GgoLabeledSpan:label:
   *
   * The label, without a prefix such as `B-` or `I-`.
   *
   * Since: 0.2
   */
  properties[PROP_LABEL] = g_param_spec_string ("label", NULL, NULL, "", readable);

  /**
   * GgoLabeledSpan:score:
   *
   * The mean probability of that label over the words of the span.
   *
   * Since: 0.2
   */
  properties[PROP_SCORE] =
      g_param_spec_double ("score", NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0, readable);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_labeled_span_init (GgoLabeledSpan *self)
{
}

GgoLabeledSpan *
ggo_labeled_span_new (GgoTextCursor *cursor,
                      gsize start,
                      gsize end,
                      const char *label,
                      double score,
                      GError **error)
{
  GgoLabeledSpan *self = ggo_text_span_new (GGO_TYPE_LABELED_SPAN, cursor, start, end, error);

  if (self == NULL)
    return NULL;

  self->label = g_strdup (label);
  self->score = score;
  return self;
}

/**
 * ggo_labeled_span_get_label: (get-property label)
 * @self: a span
 *
 * Gets [property@GGML.LabeledSpan:label].
 *
 * Returns: the label
 *
 * Since: 0.2
 */
const char *
ggo_labeled_span_get_label (GgoLabeledSpan *self)
{
  g_return_val_if_fail (GGO_IS_LABELED_SPAN (self), NULL);

  return self->label != NULL ? self->label : "";
}

/**
 * ggo_labeled_span_get_score: (get-property score)
 * @self: a span
 *
 * Gets [property@GGML.LabeledSpan:score].
 *
 * Returns: the score
 *
 * Since: 0.2
 */
double
ggo_labeled_span_get_score (GgoLabeledSpan *self)
{
  g_return_val_if_fail (GGO_IS_LABELED_SPAN (self), 0);

  return self->score;
}
