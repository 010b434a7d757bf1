/* Numbers rows of 32-bit words, from 0 and in the order in which they first come. Automata, schemas
 * and the parser all name their states this way. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

#define GGO_NONE G_MAXUINT32
#define GGO_N_WORDS(type) (sizeof (type) / sizeof (guint32))

/* Zeroed, it is empty. */
typedef struct
{
  guint32 length;
  gsize byte_size;

  const guint32 **rows; /* each follows its hash and its length */
  guint32 *slots;       /* id + 1 */
  guint32 n_slots;
  GSList *blocks;
  guint32 *room;
  gsize room_length;
} GgoInterner;

void ggo_interner_clear (GgoInterner *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoInterner, ggo_interner_clear)

/* The id of the row, which is the former @length if the row is new. */
guint32 ggo_interner_add (GgoInterner *self, gconstpointer row, gsize n_words);

/* A row never moves. @n_words may be NULL. */
static inline gconstpointer
ggo_interner_get (const GgoInterner *self, guint32 id, gsize *n_words)
{
  if (n_words != NULL)
    *n_words = self->rows[id][-1];
  return self->rows[id];
}

/* Texts, which may contain NUL. What comes back is terminated. */
guint32 ggo_interner_add_text (GgoInterner *self, const char *text, gsize length);
const char *ggo_interner_get_text (const GgoInterner *self, guint32 id, gsize *length);

/* Arrays of guint32. */
#define ggo_words_new() g_array_new (FALSE, TRUE, sizeof (guint32))
#define ggo_words_at(array, index) g_array_index (array, guint32, index)
#define ggo_words_data(array) ((guint32 *) (gpointer) (array)->data)

static inline void
ggo_words_add (GArray *array, guint32 word)
{
  g_array_append_val (array, word);
}

static inline guint32
ggo_words_pop (GArray *array)
{
  return ggo_words_at (array, --array->len);
}

/* Sorts rows of @width words each, drops repeated ones, and returns how many are left. Once
 * @work has failed, they are in any order. */
gsize ggo_sort_rows (gpointer rows, gsize n_rows, gsize width, GgoWork *work);
