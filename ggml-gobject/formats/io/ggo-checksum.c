#include "ggml-gobject/formats/io/ggo-checksum-private.h"

#include "ggml-gobject/core/plan/ggo-tensor-evaluate-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"

#define N_LANES 8
#define MULTIPLIER G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)
#define PIECE_SIZE ((gsize) 128 << 10)

/* It can be undone for either argument, so a change of one word always shows. A product passes a
 * change of the top bit on unmixed, so after only one, two bits of the next word could cancel it. */
guint64
ggo_checksum_add_number (guint64 sum, guint64 number)
{
  sum = (sum ^ number) * MULTIPLIER;
  sum = (sum ^ (sum >> 32)) * MULTIPLIER;
  return sum ^ (sum >> 29);
}

guint64
ggo_checksum_add (guint64 sum, gconstpointer data, gsize size)
{
  const guint8 *bytes = data;
  guint64 lanes[N_LANES] = { 0 };
  gsize done = 0;

  for (; size - done >= sizeof lanes; done += sizeof lanes)
#pragma GCC unroll 8
    for (gsize i = 0; i < N_LANES; i++)
      {
        guint64 word;

        memcpy (&word, bytes + done + i * sizeof word, sizeof word);
        lanes[i] = ggo_checksum_add_number (lanes[i] + 1, word);
      }

  for (; done < size; done++)
    sum = ggo_checksum_add_number (sum, bytes[done]);
  for (gsize i = 0; i < N_LANES; i++)
    sum = ggo_checksum_add_number (sum, lanes[i]);
  return ggo_checksum_add_number (sum, size);
}

guint64
ggo_checksum_add_string (guint64 sum, const char *text)
{
  return ggo_checksum_add (sum, text, strlen (text));
}

gboolean
ggo_checksum_add_tensor (guint64 *sum, GgoTensor *tensor, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoTensor) value = ggo_tensor_dup_value (tensor, cancellable, error);
  gsize size = ggo_tensor_get_byte_size (tensor);
  g_autofree char *piece = g_malloc (MIN (size, PIECE_SIZE));

  if (value == NULL)
    return FALSE;

  *sum = ggo_checksum_add_number (*sum, ggo_tensor_get_data_type (tensor));
  for (gsize done = 0; done < size; done += PIECE_SIZE)
    {
      gsize length = MIN (size - done, PIECE_SIZE);

      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          !ggo_tensor_copy_part (value, done, length, piece, error))
        return FALSE;
      *sum = ggo_checksum_add (*sum, piece, length);
    }
  return TRUE;
}
