/* Einstein summation, as a chain of matrix products from left to right. */
#include "ggml-gobject/core/ops/ggo-tensor-einsum.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/ops/ggo-composite-private.h"
#include "ggml-gobject/core/ops/ggo-tensor-indexing.h"
#include "ggml-gobject/core/ops/ggo-tensor-matmul.h"
#include "ggml-gobject/core/ops/ggo-tensor-reduce.h"

#include <string.h>

#define MAX_OPERANDS 64

/* A label is a letter's place in ASCII order, or follows those for an axis of the ellipsis. */
#define N_LETTERS 52
#define N_LABELS (N_LETTERS + GGE_MAX_RANK)
#define BIT(label) ((guint64) 1 << (label))

typedef struct
{
  GgoTensor *tensor;
  int rank;
  int labels[N_LABELS];
} Term;

typedef struct
{
  GgoBuilder *builder;
  gint64 lengths[N_LABELS];
  int n_uses[N_LABELS];
  int n_broadcast_axes;
} Equation;

static guint64
get_label_set (const Term *term)
{
  guint64 set = 0;

  for (int i = 0; i < term->rank; i++)
    set |= BIT (term->labels[i]);
  return set;
}

static int
find_axis (const Term *term, int label)
{
  for (int i = 0; i < term->rank; i++)
    if (term->labels[i] == label)
      return i;
  return -1;
}

/* Reads letters and at most one ellipsis, which stands for @n_hidden axes. */
static gboolean
parse_term (Term *term, const char *text, int n_hidden)
{
  const char *ellipsis = strstr (text, "...");

  for (term->rank = 0; *text != '\0' && term->rank <= GGE_MAX_RANK; text++)
    if (text == ellipsis)
      {
        for (int i = n_hidden; i > 0; i--)
          term->labels[term->rank++] = N_LABELS - i;
        text += 2;
      }
    else if (g_ascii_isalpha (*text))
      term->labels[term->rank++] = g_ascii_isupper (*text) ? *text - 'A' : *text - 'a' + 26;
    else
      return FALSE;
  return term->rank <= GGE_MAX_RANK;
}

/* Puts the axes in the order of @order's labels, of which @term may lack some. */
static void
arrange (Equation *e, Term *term, const Term *order)
{
  Term result = { 0 };
  int axes[N_LABELS];

  for (int i = 0; i < order->rank; i++)
    if ((axes[result.rank] = find_axis (term, order->labels[i])) >= 0)
      result.labels[result.rank++] = order->labels[i];
  result.tensor = GGO_BUILD (e->builder, permute, term->tensor, axes, result.rank);
  *term = result;
}

static void
reshape_to_labels (Equation *e, Term *term)
{
  gint64 dims[N_LABELS];

  for (int i = 0; i < term->rank; i++)
    dims[i] = e->lengths[term->labels[i]];
  term->tensor = GGO_BUILD (e->builder, reshape, term->tensor, dims, term->rank);
}

static void
remove_label (Term *term, int axis)
{
  memmove (term->labels + axis, term->labels + axis + 1, (--term->rank - axis) * sizeof (int));
}

/* Keeps the elements where axes @first and @second agree, along the first. */
static void
take_diagonal (Equation *e, Term *term, int first, int second)
{
  GgoBuilder *b = e->builder;
  gint64 length = e->lengths[term->labels[first]];
  GgoTensor *positions =
      ggo_composite_lift (b, ggo_composite_range (b, length, 1), term->rank - 1 - first);
  GgoDims shape;

  if (!ggo_composite_inspect (b, term->tensor, 0, &shape))
    return;

  shape.dims[second] = 1;
  positions = GGO_BUILD (b, broadcast_to, positions, shape.dims, shape.rank);
  term->tensor = GGO_BUILD (
      b, squeeze, GGO_BUILD (b, take_along_axis, term->tensor, positions, second), second);
}

/* Leaves @term with distinct labels, and without axes of length 1, which broadcast. */
static gboolean
read_operand (Equation *e, Term *term, const char *text, GgoTensor *operand)
{
  GgoBuilder *b = e->builder;
  int n_hidden = 0;
  GgoDims shape;

  if (!ggo_composite_inspect (b, operand, 0, &shape))
    return FALSE;
  if (strstr (text, "...") != NULL && strlen (text) - 3 <= (gsize) shape.rank)
    n_hidden = shape.rank - (int) (strlen (text) - 3);
  if (!parse_term (term, text, n_hidden) || term->rank != shape.rank)
    ggo_composite_fail (b, operand, GGO_ERROR_INVALID_ARGUMENT,
                        _ ("a term must have one letter for each axis, or an ellipsis"));

  term->tensor = operand;
  e->n_broadcast_axes = MAX (e->n_broadcast_axes, n_hidden);
  for (int i = shape.rank - 1; i >= 0 && b->error == NULL; i--)
    {
      int label = term->labels[i];
      int first = find_axis (term, label);

      if (e->n_uses[label]++ == 0 || e->lengths[label] == 1)
        e->lengths[label] = shape.dims[i];
      if (shape.dims[first] != shape.dims[i] ||
          (shape.dims[i] != 1 && shape.dims[i] != e->lengths[label]))
        ggo_composite_fail (b, operand, GGO_ERROR_SHAPE,
                            _ ("axis %d differs in length from another with its label"), i);
      else if (shape.dims[i] == 1)
        term->tensor = GGO_BUILD (b, squeeze, term->tensor, i);
      else if (first < i)
        take_diagonal (e, term, first, i);
      else
        continue;
      remove_label (term, i);
    }
  return b->error == NULL;
}

static gboolean
read_output (Equation *e, Term *output, const char *text)
{
  gboolean is_sound = parse_term (output, text != NULL ? text : "...", e->n_broadcast_axes);

  for (int label = 0; text == NULL && label < N_LETTERS; label++)
    if (e->n_uses[label] == 1)
      output->labels[output->rank++] = label;
  for (int i = 0; i < output->rank; i++)
    is_sound &= e->n_uses[output->labels[i]] > 0 && find_axis (output, output->labels[i]) == i;

  if (!is_sound)
    ggo_composite_fail (
        e->builder, NULL, GGO_ERROR_INVALID_ARGUMENT,
        _ ("the output must have at most %d distinct labels, all from the operands"), GGE_MAX_RANK);
  return is_sound;
}

static void
sum_all_but (Equation *e, Term *term, guint64 kept)
{
  int axes[GGE_MAX_RANK];
  int n_axes = 0;

  for (int i = term->rank - 1; i >= 0; i--)
    if (!(kept & BIT (term->labels[i])))
      {
        axes[n_axes++] = i;
        remove_label (term, i);
      }
  if (n_axes > 0)
    term->tensor = GGO_BUILD (e->builder, sum, term->tensor, axes, n_axes, FALSE);
}

/* Appends the labels of @source that are in @set, and returns how many elements they span. */
static gint64
collect (Equation *e, Term *order, const Term *source, guint64 set)
{
  gint64 count = 1;

  for (int i = 0; i < source->rank; i++)
    if (set & BIT (source->labels[i]))
      {
        order->labels[order->rank++] = source->labels[i];
        count *= e->lengths[source->labels[i]];
      }
  return count;
}

/* Replaces @a with its product with @b, summed over the labels that are not @needed. */
static void
contract (Equation *e, Term *a, Term *b, guint64 needed)
{
  GgoBuilder *builder = e->builder;
  guint64 shared = get_label_set (a) & get_label_set (b);
  gint64 n_batches, n_rows, depth, n_columns;
  Term order = { 0 }, product = { 0 };

  sum_all_but (e, a, needed | shared);
  sum_all_but (e, b, needed | shared);
  n_batches = collect (e, &order, a, shared & needed);
  n_rows = collect (e, &order, a, ~shared);
  depth = collect (e, &order, a, shared & ~needed);
  n_columns = collect (e, &order, b, ~shared);
  arrange (e, a, &order);
  arrange (e, b, &order);

  for (int i = 0; i < order.rank; i++)
    if (needed & BIT (order.labels[i]))
      product.labels[product.rank++] = order.labels[i];
  product.tensor =
      GGO_BUILD (builder, matmul, GGO_RESHAPE (builder, a->tensor, n_batches, n_rows, depth),
                 GGO_RESHAPE (builder, b->tensor, n_batches, depth, n_columns));
  reshape_to_labels (e, &product);
  *a = product;
}

/**
 * ggo_tensor_einsum: (constructor)
 * @equation: a term of letters for each operand, such as `"bij,bjk->bik"`
 * @operands: (array length=n_operands): from 1 to 64 tensors
 * @n_operands: the length of @operands
 * @error: return location for an error
 *
 * Multiplies the operands and sums over the labels that the output lacks, as NumPy's einsum does.
 *
 * A label that repeats within a term takes a diagonal, and `...` stands for axes that broadcast.
 * Without `->`, the output has the labels that occur once, in alphabetical order. Operands are
 * multiplied from left to right, and no partial product may have more than 8 axes.
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
GgoTensor *
ggo_tensor_einsum (const char *equation, GgoTensor **operands, gsize n_operands, GError **error)
{
  g_auto (GgoBuilder) b = { .operation = "einsum", .report = error };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree Term *terms = NULL;
  g_auto (GStrv) parts = NULL;
  Equation e = { .builder = &b };
  Term output;
  char *arrow;

  if (equation == NULL || operands == NULL || n_operands < 1 || n_operands > MAX_OPERANDS)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("it takes an equation and 1 to %d operands"), MAX_OPERANDS);

  for (; *equation != '\0'; equation++)
    if (*equation != ' ')
      g_string_append_c (text, *equation);
  arrow = strstr (text->str, "->");
  if (arrow != NULL)
    *arrow = '\0';

  /* Splitting nothing gives no part, rather than the empty term of a scalar. */
  parts = g_strsplit (text->str, ",", MAX_OPERANDS + 1);
  if (MAX (g_strv_length (parts), 1) != n_operands)
    return ggo_composite_fail (&b, NULL, GGO_ERROR_INVALID_ARGUMENT,
                               _ ("the equation must have a term for each operand"));

  terms = g_new0 (Term, n_operands);
  for (gsize i = 0; i < n_operands; i++)
    if (!read_operand (&e, &terms[i], parts[0] != NULL ? parts[i] : "", operands[i]))
      return NULL;
  if (!read_output (&e, &output, arrow != NULL ? arrow + 2 : NULL))
    return NULL;

  for (gsize i = 1; i < n_operands; i++)
    {
      guint64 needed = get_label_set (&output);

      for (gsize later = i + 1; later < n_operands; later++)
        needed |= get_label_set (&terms[later]);
      contract (&e, &terms[0], &terms[i], needed);
      if (b.error != NULL)
        return NULL;
    }

  sum_all_but (&e, &terms[0], get_label_set (&output));
  arrange (&e, &terms[0], &output);
  output.tensor = terms[0].tensor;
  reshape_to_labels (&e, &output);
  return ggo_composite_finish (&b, output.tensor);
}
