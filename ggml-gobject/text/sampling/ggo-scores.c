#include "ggml-gobject/text/sampling/ggo-scores-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/tensor/ggo-tensor-file-private.h"

#include <math.h>
#include <string.h>

/* The longest context that a model can have. */
#define MAX_TOKENS (1 << 24)

static gboolean
check_logits (GgoTensor *logits, GError **error)
{
  gsize rank = 0;
  const gint64 *shape = GGO_IS_TENSOR (logits) ? ggo_tensor_get_shape (logits, &rank) : NULL;
  gint64 size = rank > 0 ? shape[rank - 1] : 0;

  if (!GGO_IS_TENSOR (logits) || ggo_tensor_get_data_type (logits) == GGO_DATA_TYPE_INVALID)
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
          _ ("sample: the logits are missing, released, or made without a constructor"));
      return FALSE;
    }
  if (ggo_tensor_get_data_type (logits) != GGO_DATA_TYPE_F32 || size <= 0 || size > G_MAXINT32 ||
      size != ggo_tensor_get_n_elements (logits))
    {
      g_autofree char *description = ggo_tensor_to_string (logits);

      g_set_error (error, GGO_ERROR,
                   ggo_tensor_get_data_type (logits) != GGO_DATA_TYPE_F32 ? GGO_ERROR_TYPE
                                                                          : GGO_ERROR_SHAPE,
                   _ ("sample: the logits must be one row of F32, not %s"), description);
      return FALSE;
    }
  return TRUE;
}

static float *
copy_from (GgoScores *self, gconstpointer data, GError **error)
{
  self->copy = g_try_new (float, self->length);
  if (self->copy == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY, _ ("sample: out of memory"));
      return NULL;
    }
  self->values = memcpy (self->copy, data, self->length * sizeof (float));
  return self->copy;
}

gboolean
ggo_scores_init (GgoScores *self, GgoTensor *logits, GError **error)
{
  gconstpointer data;

  *self = (GgoScores){ 0 };
  if (!check_logits (logits, error) ||
      !(self->original = ggo_tensor_peek_bytes (logits, NULL, error)))
    return FALSE;

  data = g_bytes_get_data (self->original, NULL);
  self->length = g_bytes_get_size (self->original) / sizeof (float);
  if (GPOINTER_TO_SIZE (data) % G_ALIGNOF (float) != 0)
    return copy_from (self, data, error) != NULL;
  self->values = data;
  return TRUE;
}

void
ggo_scores_clear (GgoScores *self)
{
  g_clear_pointer (&self->original, g_bytes_unref);
  g_clear_pointer (&self->copy, g_free);
}

float *
ggo_scores_edit (GgoScores *self, GError **error)
{
  return self->copy != NULL ? self->copy : copy_from (self, self->values, error);
}

gboolean
ggo_scores_mask (GgoScores *self, const GgoTokenMask *mask, GError **error)
{
  float *values;
  gsize i = 0;

  if (mask == NULL)
    return TRUE;
  if (!(values = ggo_scores_edit (self, error)))
    return FALSE;

  /* Most words allow nearly all of their tokens, or none. */
  for (; i + 32 <= MIN (self->length, mask->n_tokens); i += 32)
    {
      guint32 refused = ~mask->words[i / 32];

      if (refused == G_MAXUINT32)
        for (int j = 0; j < 32; j++)
          values[i + j] = -INFINITY;
      else
        for (; refused != 0; refused &= refused - 1)
          values[i + __builtin_ctz (refused)] = -INFINITY;
    }
  for (; i < self->length; i++)
    if (!ggo_token_mask_allows (mask, i))
      values[i] = -INFINITY;
  return TRUE;
}

GgoTensor *
ggo_scores_to_tensor (const GgoScores *self, GError **error)
{
  GgoScores twin = { .length = self->length };
  gint64 size = (gint64) self->length;
  g_autoptr (GBytes) bytes = NULL;

  if (!copy_from (&twin, self->values, error))
    return NULL;
  bytes = g_bytes_new_take (twin.copy, self->length * sizeof (float));
  return ggo_tensor_mark_as_result (
      ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_F32, &size, 1, bytes, error));
}

gboolean
ggo_scores_check_tokens (const GgoScores *self,
                         const gint32 *tokens,
                         gsize n_tokens,
                         GError **error)
{
  if (n_tokens > MAX_TOKENS)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("sample: the tokens so far are more than the limit of %d"), MAX_TOKENS);
      return FALSE;
    }

  for (gsize i = 0; i < n_tokens; i++)
    if (tokens[i] < 0 || (gsize) tokens[i] >= self->length)
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_OUT_OF_RANGE,
                     _ ("sample: token %d is outside a vocabulary of %d"), tokens[i],
                     (gint32) self->length);
        return FALSE;
      }
  return TRUE;
}
