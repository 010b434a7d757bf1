#include "ggml-gobject/debug/ggo-comparison-private.h"

#include "ggml-gobject/core/base/ggo-data-type-private.h"
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/debug/ggo-debug-text-private.h"
#include "ggml-gobject/debug/ggo-elements-private.h"
#include "ggml-gobject/debug/ggo-traced-node-private.h"

#include <math.h>
#include <string.h>

/**
 * GgoComparison:
 *
 * The outcome of [method@GGML.Tracer.compare]. It never changes.
 */
struct _GgoComparison
{
  GObject parent_instance;

  GgoTracedNode *first_divergent;
  double difference;
  GPtrArray *compared;
  GPtrArray *missing;
  GString *lines;
};

typedef struct
{
  gint64 n_outside; /* of the tolerance */
  gint64 first_outside;
  double largest;
} Differences;

G_DEFINE_FINAL_TYPE (GgoComparison, ggo_comparison, G_TYPE_OBJECT)

static void
ggo_comparison_finalize (GObject *object)
{
  GgoComparison *self = GGO_COMPARISON (object);

  g_clear_object (&self->first_divergent);
  g_ptr_array_unref (self->compared);
  g_ptr_array_unref (self->missing);
  g_string_free (self->lines, TRUE);

  G_OBJECT_CLASS (ggo_comparison_parent_class)->finalize (object);
}

static void
ggo_comparison_class_init (GgoComparisonClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_comparison_finalize;
}

static void
ggo_comparison_init (GgoComparison *self)
{
  self->compared = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->missing = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->lines = g_string_new (NULL);
}

/* From what a node may be called to one of @names, or to NULL if that is ambiguous. PyTorch's
 * task models put the name of their base model in front: "transformer.h.0". */
static GHashTable *
index_names (GStrv names)
{
  GHashTable *index = g_hash_table_new (g_str_hash, g_str_equal);

  for (char **name = names; *name != NULL; name++)
    {
      char *dot = strchr (*name, '.');

      if (dot != NULL)
        g_hash_table_insert (index, dot + 1, g_hash_table_contains (index, dot + 1) ? NULL : *name);
    }
  for (char **name = names; *name != NULL; name++)
    g_hash_table_insert (index, *name, *name);
  return index;
}

static const gint64 *
get_unbatched_shape (GgoTensor *tensor, gsize *rank)
{
  const gint64 *shape = ggo_tensor_get_shape (tensor, rank);

  for (; *rank > 0 && shape[0] == 1; --*rank)
    shape++;
  return shape;
}

/* The element of @expected that goes with the first of @actual, or -1 if the shapes differ. */
static gint64
align (GgoTensor *actual, GgoTensor *expected)
{
  gsize rank, expected_rank;
  const gint64 *shape = get_unbatched_shape (actual, &rank);
  const gint64 *expected_shape = get_unbatched_shape (expected, &expected_rank);

  if (rank == expected_rank &&
      (rank == 0 || memcmp (shape, expected_shape, rank * sizeof *shape) == 0))
    return 0;

  /* A language model computes only the last token when it decodes, and in its last layer. */
  if (rank == 1 && expected_rank == 2 && expected_shape[0] > 0 && expected_shape[1] == shape[0])
    return ggo_tensor_get_n_elements (expected) - shape[0];
  return -1;
}

static double
max_or_nan (double a, double b)
{
  return isnan (a) || a > b ? a : b;
}

static gboolean
find_differences (GgoTensor *actual,
                  GgoTensor *expected,
                  gint64 offset,
                  GgoTolerance tolerance,
                  Differences *found,
                  GError **error)
{
  g_auto (GgoElements) ours = { 0 };
  g_auto (GgoElements) theirs = { 0 };

  if (!ggo_elements_open (&ours, actual, error) || !ggo_elements_open (&theirs, expected, error))
    return FALSE;
  if (!ggo_data_type_is_real (ours.type) && !ggo_data_type_is_real (theirs.type))
    tolerance = (GgoTolerance){ 0, 0 };

  for (gint64 first = 0; first < ours.count; first += GGO_ELEMENTS_PIECE)
    {
      gint64 n = MIN (ours.count - first, GGO_ELEMENTS_PIECE);
      const double *a = ggo_elements_read (&ours, first, n, error);
      const double *b = a != NULL ? ggo_elements_read (&theirs, offset + first, n, error) : NULL;

      if (b == NULL)
        return FALSE;

      for (gint64 i = 0; i < n; i++)
        {
          double difference = fabs (a[i] - b[i]);

          if (a[i] == b[i] || (isnan (a[i]) && isnan (b[i])))
            continue;

          found->largest = max_or_nan (found->largest, difference);
          if (isfinite (difference) &&
              difference <= tolerance.absolute + tolerance.relative * fabs (b[i]))
            continue;
          if (found->n_outside++ == 0)
            found->first_outside = first + i;
        }
    }
  return TRUE;
}

static void
append_verdict (GString *text, GgoTensor *actual, gint64 offset, const Differences *found)
{
  if (found->n_outside == 0)
    g_string_append (text, "agrees");
  else
    g_string_append_printf (text,
                            "DIVERGES in %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                            " elements, from element %" G_GINT64_FORMAT,
                            found->n_outside, ggo_tensor_get_n_elements (actual),
                            found->first_outside);

  g_string_append (text, offset > 0 ? " (against the last row)" : "");
  g_string_append (text, ", largest difference ");
  ggo_text_append_number (text, found->largest);
}

static gboolean
compare_node (GgoComparison *self,
              GgoTracedNode *node,
              GgoTensor *expected,
              GgoTolerance tolerance,
              GError **error)
{
  GgoTensor *actual = ggo_traced_node_peek_value (node);
  gint64 offset = align (actual, expected);
  Differences found = { .largest = offset < 0 ? NAN : 0 };

  if (offset < 0)
    {
      g_string_append (self->lines, "DIVERGES in shape: it is ");
      ggo_text_append_signature (self->lines, actual);
      g_string_append (self->lines, ", and the file has ");
      ggo_text_append_signature (self->lines, expected);
    }
  else if (find_differences (actual, expected, offset, tolerance, &found, error))
    append_verdict (self->lines, actual, offset, &found);
  else
    return FALSE;

  if (self->first_divergent != NULL)
    return TRUE;

  if (offset < 0 || found.n_outside > 0)
    {
      self->first_divergent = g_object_ref (node);
      self->difference = found.largest;
    }
  else
    self->difference = MAX (self->difference, found.largest);
  return TRUE;
}

GgoComparison *
ggo_comparison_new (const GPtrArray *nodes,
                    GgoWeightFile *file,
                    GgoTolerance tolerance,
                    GError **error)
{
  g_autoptr (GgoComparison) self = g_object_new (GGO_TYPE_COMPARISON, NULL);
  g_auto (GStrv) keys = ggo_traced_nodes_dup_keys (nodes);
  g_auto (GStrv) names = ggo_weight_file_get_tensor_names (file, error);
  g_autoptr (GHashTable) index = NULL;

  if (names == NULL)
    return NULL;

  index = index_names (names);
  for (guint i = 0; i < nodes->len; i++)
    {
      const char *name = g_hash_table_lookup (index, keys[i]);
      g_autoptr (GgoTensor) expected = NULL;

      g_ptr_array_add (name != NULL ? self->compared : self->missing, g_strdup (keys[i]));
      if (name == NULL)
        continue;

      ggo_text_append_name (self->lines, keys[i]);
      g_string_append (self->lines, ": ");
      expected = ggo_weight_file_get_tensor (file, name, error);
      if (expected == NULL || !compare_node (self, nodes->pdata[i], expected, tolerance, error))
        return NULL;
      g_string_append_c (self->lines, '\n');
    }

  if (self->compared->len > 0)
    return g_steal_pointer (&self);

  g_set_error (error, GGO_ERROR, GGO_ERROR_NOT_FOUND,
               _ ("The file has none of the %u kept nodes, such as “%s”"), nodes->len, keys[0]);
  return NULL;
}

/**
 * ggo_comparison_get_first_divergent:
 * @self: a comparison
 *
 * Gets the earliest node whose shape or values differ from the file's.
 *
 * Returns: (transfer none) (nullable): the node, or %NULL if all agree
 */
GgoTracedNode *
ggo_comparison_get_first_divergent (GgoComparison *self)
{
  g_return_val_if_fail (GGO_IS_COMPARISON (self), NULL);

  return self->first_divergent;
}

/**
 * ggo_comparison_get_difference:
 * @self: a comparison
 *
 * Gets the largest absolute difference in the first divergent node, or in all nodes if they
 * agree.
 *
 * Returns: the difference; NaN if the shapes differ, or a NaN stands against a number
 */
double
ggo_comparison_get_difference (GgoComparison *self)
{
  g_return_val_if_fail (GGO_IS_COMPARISON (self), NAN);

  return self->difference;
}

/**
 * ggo_comparison_get_compared:
 * @self: a comparison
 *
 * Gets the names of the nodes that were compared, in order.
 *
 * Returns: (transfer none) (array zero-terminated=1): the names
 */
const char *const *
ggo_comparison_get_compared (GgoComparison *self)
{
  g_return_val_if_fail (GGO_IS_COMPARISON (self), NULL);

  return (const char *const *) self->compared->pdata;
}

/**
 * ggo_comparison_get_missing:
 * @self: a comparison
 *
 * Gets the names of the kept nodes that the file lacks, in order.
 *
 * Returns: (transfer none) (array zero-terminated=1): the names
 */
const char *const *
ggo_comparison_get_missing (GgoComparison *self)
{
  g_return_val_if_fail (GGO_IS_COMPARISON (self), NULL);

  return (const char *const *) self->missing->pdata;
}

/**
 * ggo_comparison_to_string:
 * @self: a comparison
 *
 * Describes the outcome for people: a line for each node that was compared, and a last one that
 * names the first to diverge.
 *
 * Returns: (transfer full): the text
 */
char *
ggo_comparison_to_string (GgoComparison *self)
{
  GString *text;

  g_return_val_if_fail (GGO_IS_COMPARISON (self), NULL);

  text = g_string_new (self->lines->str);
  g_string_append_printf (text, "compared: %u, not in the file: %u, ", self->compared->len,
                          self->missing->len);
  g_string_append (text, self->first_divergent != NULL ? "first to diverge: " : "none diverges");
  if (self->first_divergent != NULL)
    ggo_text_append_name (text, ggo_traced_node_get_name (self->first_divergent));
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}
