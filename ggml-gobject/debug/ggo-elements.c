#include "ggml-gobject/debug/ggo-elements-private.h"

#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/debug/ggo-debug-text-private.h"

#include <string.h>

/* A multiple of every type's block length. */
#define WINDOW_ALIGNMENT 256

/* The entries shown at each end of the last two axes. The others show one, or rank 8 would print
 * a million numbers. */
#define INNER_EDGE 3

gboolean
ggo_elements_open (GgoElements *self, GgoTensor *tensor, GError **error)
{
  self->type = ggo_tensor_get_data_type (tensor);
  self->count = ggo_tensor_get_n_elements (tensor);
  self->bytes = ggo_tensor_peek_bytes (tensor, NULL, error);
  return self->bytes != NULL;
}

void
ggo_elements_clear (GgoElements *self)
{
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_clear_pointer (&self->window, g_free);
}

static gsize
get_offset (const GgoElements *self, gint64 index)
{
  return index / ggo_data_type_get_block_n_elements (self->type) *
         ggo_data_type_get_block_byte_size (self->type);
}

static gboolean
move_window (GgoElements *self, gint64 start, gint64 end, GError **error)
{
  gsize offset = get_offset (self, start);
  gint64 length = end - start;
  g_autoptr (GBytes) bytes =
      g_bytes_new_from_bytes (self->bytes, offset, get_offset (self, end) - offset);
  g_autoptr (GgoTensor) piece =
      ggo_tensor_new_borrowing_bytes (self->type, &length, 1, bytes, error);
  gsize n_values;
  double *window = piece != NULL ? ggo_tensor_to_doubles (piece, &n_values, error) : NULL;

  if (window == NULL)
    return FALSE;

  g_free (self->window);
  self->window = window;
  self->start = start;
  self->end = end;
  return TRUE;
}

const double *
ggo_elements_read (GgoElements *self, gint64 first, gint64 n, GError **error)
{
  gint64 start = first / WINDOW_ALIGNMENT * WINDOW_ALIGNMENT;
  gint64 end = (first + n + WINDOW_ALIGNMENT - 1) / WINDOW_ALIGNMENT * WINDOW_ALIGNMENT;

  if (g_cancellable_set_error_if_cancelled (ggo_call_get_cancellable (), error))
    return NULL;
  if ((first < self->start || first + n > self->end) &&
      !move_window (self, start, MIN (end, self->count), error))
    return NULL;
  return self->window + (first - self->start);
}

static gboolean
append_element (GgoElements *self, gint64 index, GString *text, GError **error)
{
  const double *number;
  guint64 bits;

  if (self->type != GGO_DATA_TYPE_I64 && self->type != GGO_DATA_TYPE_U64)
    {
      number = ggo_elements_read (self, index, 1, error);
      if (number != NULL)
        ggo_text_append_number (text, *number);
      return number != NULL;
    }

  /* A double would round these. */
  memcpy (&bits, (const char *) g_bytes_get_data (self->bytes, NULL) + get_offset (self, index),
          sizeof bits);
  if (self->type == GGO_DATA_TYPE_I64)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, (gint64) bits);
  else
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, bits);
  return TRUE;
}

/* Appends the part that is number @index among those of the shape @dims. */
static gboolean
append_part (GgoElements *self,
             const gint64 *dims,
             gsize rank,
             int depth,
             gint64 index,
             GString *text,
             GError **error)
{
  gint64 edge = rank <= 2 ? INNER_EDGE : 1;

  if (rank == 0)
    return append_element (self, index, text, error);

  g_string_append_c (text, '[');
  for (gint64 i = 0; i < dims[0]; i++)
    {
      if (i > 0 && rank == 1)
        g_string_append (text, ", ");
      else if (i > 0)
        g_string_append_printf (text, ",\n%*s", depth + 1, "");

      if (i == edge && dims[0] > 2 * edge)
        {
          g_string_append (text, "...");
          i = dims[0] - edge - 1;
        }
      else if (!append_part (self, dims + 1, rank - 1, depth + 1, index * dims[0] + i, text, error))
        return FALSE;
    }
  g_string_append_c (text, ']');
  return TRUE;
}

gboolean
ggo_elements_append_elided (GgoElements *self, GgoTensor *tensor, GString *text, GError **error)
{
  gsize rank;
  const gint64 *shape = ggo_tensor_get_shape (tensor, &rank);

  if (self->count > 0)
    return append_part (self, shape, rank, 0, 0, text, error);

  g_string_append (text, "[]");
  return TRUE;
}
