#include "ggml-gobject/text/tokenizer/ggo-tokenization-private.h"

#include "ggml-gobject/text/tokenizer/ggo-text-span-private.h"

/**
 * GgoTokenization:
 *
 * The tokens of a text or of a pair of texts, and where each one comes from. It never changes.
 *
 * [method@GGML.Tokenizer.tokenize] makes one.
 *
 * Since: 0.2
 */

enum
{
  IDS,
  TYPE_IDS,
  SEQUENCE_IDS,
  WORD_IDS,
  OFFSETS, /* twice as long */
  N_COLUMNS = OFFSETS + 2,
};

struct _GgoTokenization
{
  GObject parent_instance;

  gint32 *columns;
  gsize length;
  int n_truncated;
};

G_DEFINE_FINAL_TYPE (GgoTokenization, ggo_tokenization, G_TYPE_OBJECT)

static void
ggo_tokenization_finalize (GObject *object)
{
  g_free (GGO_TOKENIZATION (object)->columns);

  G_OBJECT_CLASS (ggo_tokenization_parent_class)->finalize (object);
}

static void
ggo_tokenization_class_init (GgoTokenizationClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ggo_tokenization_finalize;
}

static void
ggo_tokenization_init (GgoTokenization *self)
{
}

static gint32 *
get_column (GgoTokenization *self, int column)
{
  return self->columns != NULL ? self->columns + column * self->length : NULL;
}

static gint32
seek (GgoTextCursor *cursor, gsize byte, GgoWork *work)
{
  /* One token may stand for megabytes. */
  while (byte > cursor->byte + GGO_WORK_LARGE_SIZE && ggo_work_poll (work))
    ggo_text_cursor_seek (cursor, cursor->byte + GGO_WORK_LARGE_SIZE);
  return work->failed ? 0 : (gint32) ggo_text_cursor_seek (cursor, byte);
}

GgoTokenization *
ggo_tokenization_new (const GgoTokens *tokens,
                      const GgoTokensRequest *request,
                      GgoTextUnit unit,
                      GgoWork *work)
{
  g_autoptr (GgoTokenization) self = g_object_new (GGO_TYPE_TOKENIZATION, NULL);

  self->length = tokens->ids->len;
  self->n_truncated = (int) tokens->n_cut;
  self->columns = ggo_work_allocate (work, self->length, N_COLUMNS * sizeof *self->columns);
  for (gsize i = 0; i < self->length && ggo_work_step (work, 2); i++)
    {
      get_column (self, IDS)[i] = g_array_index (tokens->ids, gint32, i);
      get_column (self, TYPE_IDS)[i] = g_array_index (tokens->type_ids, gint32, i);
      get_column (self, SEQUENCE_IDS)[i] = get_column (self, WORD_IDS)[i] = -1;
    }

  for (int text = 0; text < 2; text++)
    {
      /* Two cursors, since tokens may share a long span. */
      GgoTextCursor starts = { .text = request->texts[text].data, .unit = unit }, ends = starts;
      gsize first = tokens->texts[text].first;

      for (gsize i = first; i < first + tokens->texts[text].count && ggo_work_step (work, 8); i++)
        {
          const GgoTokenPlace *place = &g_array_index (tokens->places, GgoTokenPlace, i);

          get_column (self, SEQUENCE_IDS)[i] = text;
          get_column (self, WORD_IDS)[i] = (gint32) place->word;
          get_column (self, OFFSETS)[2 * i] = seek (&starts, place->start, work);
          get_column (self, OFFSETS)[2 * i + 1] = seek (&ends, place->end, work);
        }
    }
  return work->failed ? NULL : g_steal_pointer (&self);
}

/**
 * ggo_tokenization_get_ids:
 * @self: a tokenization
 * @n_ids: (out): the length of the result
 *
 * Gets the tokens, in the order in which the model takes them.
 *
 * Returns: (array length=n_ids) (transfer none): their ids
 *
 * Since: 0.2
 */
const gint32 *
ggo_tokenization_get_ids (GgoTokenization *self, gsize *n_ids)
{
  g_return_val_if_fail (GGO_IS_TOKENIZATION (self), NULL);

  *n_ids = self->length;
  return get_column (self, IDS);
}

/**
 * ggo_tokenization_get_type_ids:
 * @self: a tokenization
 * @n_ids: (out): the length of the result
 *
 * Gets the type of each token, by which a model such as BERT tells the texts of a pair apart.
 *
 * Returns: (array length=n_ids) (transfer none): the types
 *
 * Since: 0.2
 */
const gint32 *
ggo_tokenization_get_type_ids (GgoTokenization *self, gsize *n_ids)
{
  g_return_val_if_fail (GGO_IS_TOKENIZATION (self), NULL);

  *n_ids = self->length;
  return get_column (self, TYPE_IDS);
}

/**
 * ggo_tokenization_get_sequence_ids:
 * @self: a tokenization
 * @n_ids: (out): the length of the result
 *
 * Tells which text each token comes from.
 *
 * Returns: (array length=n_ids) (transfer none): 0 for the first text, 1 for the second,
 *   and -1 for a token that was added around them
 *
 * Since: 0.2
 */
const gint32 *
ggo_tokenization_get_sequence_ids (GgoTokenization *self, gsize *n_ids)
{
  g_return_val_if_fail (GGO_IS_TOKENIZATION (self), NULL);

  *n_ids = self->length;
  return get_column (self, SEQUENCE_IDS);
}

/**
 * ggo_tokenization_get_word_ids:
 * @self: a tokenization
 * @n_ids: (out): the length of the result
 *
 * Tells which word of its text each token is a part of. The words are those that the tokenizer
 * splits a text into.
 *
 * Returns: (array length=n_ids) (transfer none): the words' numbers from 0, and -1 for a
 *   token that was added around the texts
 *
 * Since: 0.2
 */
const gint32 *
ggo_tokenization_get_word_ids (GgoTokenization *self, gsize *n_ids)
{
  g_return_val_if_fail (GGO_IS_TOKENIZATION (self), NULL);

  *n_ids = self->length;
  return get_column (self, WORD_IDS);
}

/**
 * ggo_tokenization_get_offsets:
 * @self: a tokenization
 * @n_offsets: (out): the length of the result
 *
 * Tells where each token is in its own text, as that was before it was normalized. Tokens that
 * share a character each cover all of it. A token that was added around the texts has 0 and 0.
 *
 * Returns: (array length=n_offsets) (transfer none): the start and then the end of each
 *   token, in the unit that was asked for
 *
 * Since: 0.2
 */
const gint32 *
ggo_tokenization_get_offsets (GgoTokenization *self, gsize *n_offsets)
{
  g_return_val_if_fail (GGO_IS_TOKENIZATION (self), NULL);

  *n_offsets = 2 * self->length;
  return get_column (self, OFFSETS);
}

/**
 * ggo_tokenization_get_n_truncated:
 * @self: a tokenization
 *
 * Counts the tokens that were left out to keep within the limit.
 *
 * Returns: their number
 *
 * Since: 0.2
 */
int
ggo_tokenization_get_n_truncated (GgoTokenization *self)
{
  g_return_val_if_fail (GGO_IS_TOKENIZATION (self), 0);

  return self->n_truncated;
}
