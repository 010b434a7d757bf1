#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/models/encoder/ggo-labels-private.h"

#include <math.h>

/**
 * GgoClassification:
 *
 * What a [class@GGML.TextClassifier] makes of one text or pair: a score for each label.
 *
 * Since: 0.2
 */

/* The results of one call share this, which has a row for each. Reference-counted. */
typedef struct
{
  GStrv labels;
  gsize n_labels;
  float *logits;
  float *scores;
} Table;

struct _GgoClassification
{
  GObject parent_instance;

  Table *table;
  gsize row;
  gsize best;
};

G_DEFINE_FINAL_TYPE (GgoClassification, ggo_classification, G_TYPE_OBJECT)

static void
table_clear (gpointer data)
{
  Table *table = data;

  g_strfreev (table->labels);
  g_free (table->logits);
  g_free (table->scores);
}

static void
table_unref (Table *table)
{
  g_atomic_rc_box_release_full (table, table_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Table, table_unref)

enum
{
  PROP_LABEL = 1,
  PROP_SCORE,
  N_PROPS
};

static void
ggo_classification_finalize (GObject *object)
{
  g_clear_pointer (&GGO_CLASSIFICATION (object)->table, table_unref);

  G_OBJECT_CLASS (ggo_classification_parent_class)->finalize (object);
}

static void
ggo_classification_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoClassification *self = GGO_CLASSIFICATION (object);

  if (id == PROP_LABEL)
    g_value_set_string (value, ggo_classification_get_label (self));
  else if (id == PROP_SCORE)
    g_value_set_double (value, ggo_classification_get_score (self));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
ggo_classification_class_init (GgoClassificationClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_classification_finalize;
  object_class->get_property = ggo_classification_get_property;

  /**
   * GgoClassification:label:
   *
   * The label with the highest score.
   *
   * Since: 0.2
   */
  properties[PROP_LABEL] = g_param_spec_string ("label", NULL, NULL, "", readable);

  /**
   * GgoClassification:score:
   *
   * The score of that label.
   *
   * Since: 0.2
   */
  properties[PROP_SCORE] =
      g_param_spec_double ("score", NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0, readable);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_classification_init (GgoClassification *self)
{
}

gsize
ggo_labels_score (float *scores, const float *logits, gsize n_labels, GgoScoring scoring)
{
  double max, sum = 0;
  gsize best = 0;

  for (gsize i = 1; i < n_labels; i++)
    if (logits[i] > logits[best])
      best = i;

  max = logits[best];
  for (gsize i = 0; scoring == GGO_SCORING_SOFTMAX && i < n_labels; i++)
    sum += exp (logits[i] - max);

  for (gsize i = 0; i < n_labels; i++)
    if (scoring == GGO_SCORING_SOFTMAX)
      scores[i] = (float) (exp (logits[i] - max) / sum);
    else
      scores[i] = scoring == GGO_SCORING_SIGMOID ? (float) (1 / (1 + exp (-(double) logits[i])))
                                                 : logits[i];
  return best;
}

GPtrArray *
ggo_classifications_new (const GgoEncoderConfig *config,
                         float *logits,
                         gsize n_texts,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (Table) table = g_atomic_rc_box_new0 (Table);
  gsize n_labels = g_strv_length (config->labels);

  *table = (Table){ .labels = g_strdupv (config->labels), .n_labels = n_labels };
  table->logits = logits;
  table->scores =
      ggo_memory_allocate (n_texts * n_labels * sizeof *logits + 1, N_ ("the scores"), error);
  if (table->scores == NULL)
    return NULL;

  for (gsize row = 0; row < n_texts; row++)
    {
      GgoClassification *self;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;

      self = g_object_new (GGO_TYPE_CLASSIFICATION, NULL);
      self->table = g_atomic_rc_box_acquire (table);
      self->row = row;
      self->best = ggo_labels_score (table->scores + row * n_labels, logits + row * n_labels,
                                     n_labels, config->scoring);
      g_ptr_array_add (results, self);
    }
  return g_steal_pointer (&results);
}

/**
 * ggo_classification_get_label: (get-property label)
 * @self: a result
 *
 * Gets [property@GGML.Classification:label].
 *
 * Returns: the best label
 *
 * Since: 0.2
 */
const char *
ggo_classification_get_label (GgoClassification *self)
{
  g_return_val_if_fail (GGO_IS_CLASSIFICATION (self), NULL);

  return self->table != NULL ? self->table->labels[self->best] : "";
}

/**
 * ggo_classification_get_score: (get-property score)
 * @self: a result
 *
 * Gets [property@GGML.Classification:score].
 *
 * Returns: the score of the best label
 *
 * Since: 0.2
 */
double
ggo_classification_get_score (GgoClassification *self)
{
  g_return_val_if_fail (GGO_IS_CLASSIFICATION (self), 0);

  return self->table != NULL ? self->table->scores[self->row * self->table->n_labels + self->best]
                             : 0;
}

/**
 * ggo_classification_get_labels:
 * @self: a result
 *
 * Gets all labels of the model.
 *
 * Returns: (transfer none) (array zero-terminated=1): the labels, in the order of their ids
 *
 * Since: 0.2
 */
const char *const *
ggo_classification_get_labels (GgoClassification *self)
{
  static const char *const none[] = { NULL };

  g_return_val_if_fail (GGO_IS_CLASSIFICATION (self), NULL);

  return self->table != NULL ? (const char *const *) self->table->labels : none;
}

/**
 * ggo_classification_get_scores:
 * @self: a result
 * @n_labels: (out): the number of labels
 *
 * Gets the score of each label. They are probabilities that add up to 1. But where several labels
 * may apply, or there is only one, each is a probability by itself; and a regression's are its
 * logits.
 *
 * Returns: (transfer none) (array length=n_labels): the scores, in the order of the labels
 *
 * Since: 0.2
 */
const float *
ggo_classification_get_scores (GgoClassification *self, gsize *n_labels)
{
  g_return_val_if_fail (GGO_IS_CLASSIFICATION (self) && n_labels != NULL, NULL);

  *n_labels = self->table != NULL ? self->table->n_labels : 0;
  return self->table != NULL ? self->table->scores + self->row * *n_labels : NULL;
}

/**
 * ggo_classification_get_logits:
 * @self: a result
 * @n_labels: (out): the number of labels
 *
 * Gets the model's raw output for each label.
 *
 * Returns: (transfer none) (array length=n_labels): the logits, in the order of the labels
 *
 * Since: 0.2
 */
const float *
ggo_classification_get_logits (GgoClassification *self, gsize *n_labels)
{
  g_return_val_if_fail (GGO_IS_CLASSIFICATION (self) && n_labels != NULL, NULL);

  *n_labels = self->table != NULL ? self->table->n_labels : 0;
  return self->table != NULL ? self->table->logits + self->row * *n_labels : NULL;
}
