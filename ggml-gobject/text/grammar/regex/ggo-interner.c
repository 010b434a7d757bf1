#include "ggml-gobject/text/grammar/regex/ggo-interner-private.h"

#include <string.h>

#define HEADER 2
#define MIN_BLOCK 128
#define MAX_BLOCK 16384

void
ggo_interner_clear (GgoInterner *self)
{
  g_free ((gpointer) self->rows);
  g_free (self->slots);
  g_slist_free_full (self->blocks, g_free);
  *self = (GgoInterner){ 0 };
}

static guint32
hash_row (const guint32 *row, gsize n_words)
{
  /* An address differs from run to run, so that no input can be made of collisions. */
  guint64 hash = GPOINTER_TO_SIZE (&hash_row) + n_words;

  for (gsize i = 0; i < n_words; i++)
    {
      hash = (hash ^ row[i]) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
    }
  return (hash * 0x9e3779b97f4a7c15) >> 32;
}

static void
grow (GgoInterner *self)
{
  guint32 n_slots = MAX (32, 2 * self->n_slots);

  self->byte_size += (n_slots - self->n_slots) * (sizeof (guint32) + sizeof (gpointer) / 2);
  self->n_slots = n_slots;
  self->rows = g_renew (const guint32 *, (gpointer) self->rows, n_slots / 2);
  g_free (self->slots);
  self->slots = g_new0 (guint32, n_slots);

  for (guint32 id = 0; id < self->length; id++)
    {
      guint32 slot = self->rows[id][-2];

      while (self->slots[slot & (n_slots - 1)] != 0)
        slot++;
      self->slots[slot & (n_slots - 1)] = id + 1;
    }
}

static guint32 *
allocate (GgoInterner *self, gsize n_words)
{
  if (n_words > self->room_length)
    {
      self->room_length = MAX (n_words, CLAMP (self->byte_size / 8, MIN_BLOCK, MAX_BLOCK));
      self->room = g_new (guint32, self->room_length);
      self->blocks = g_slist_prepend (self->blocks, self->room);
      self->byte_size += self->room_length * sizeof (guint32);
    }
  self->room += n_words;
  self->room_length -= n_words;
  return self->room - n_words;
}

guint32
ggo_interner_add (GgoInterner *self, gconstpointer row, gsize n_words)
{
  guint32 hash = hash_row (row, n_words), slot, *copy;

  if (self->length >= self->n_slots / 2)
    grow (self);

  for (slot = hash & (self->n_slots - 1); self->slots[slot] != 0;
       slot = (slot + 1) & (self->n_slots - 1))
    {
      const guint32 *other = self->rows[self->slots[slot] - 1];

      if (other[-2] == hash && other[-1] == n_words &&
          (n_words == 0 || memcmp (other, row, n_words * sizeof *other) == 0))
        return self->slots[slot] - 1;
    }

  copy = allocate (self, HEADER + n_words) + HEADER;
  copy[-2] = hash;
  copy[-1] = (guint32) n_words;
  if (n_words > 0)
    memcpy (copy, row, n_words * sizeof *copy);
  self->rows[self->length] = copy;
  self->slots[slot] = ++self->length;
  return self->length - 1;
}

guint32
ggo_interner_add_text (GgoInterner *self, const char *text, gsize length)
{
  gsize n_words = 2 + length / sizeof (guint32);
  g_autofree guint32 *row = g_new0 (guint32, n_words);

  row[0] = (guint32) length;
  memcpy (row + 1, text, length);
  return ggo_interner_add (self, row, n_words);
}

const char *
ggo_interner_get_text (const GgoInterner *self, guint32 id, gsize *length)
{
  if (length != NULL)
    *length = self->rows[id][0];
  return (const char *) (self->rows[id] + 1);
}

typedef struct
{
  gsize width;
  GgoWork *work;
} Sorter;

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const guint32 *x = a, *y = b;
  const Sorter *sorter = data;

  if (!ggo_work_step (sorter->work, 1))
    return 0;
  for (gsize i = 0; i < sorter->width; i++)
    if (x[i] != y[i])
      return x[i] < y[i] ? -1 : 1;
  return 0;
}

gsize
ggo_sort_rows (gpointer rows, gsize n_rows, gsize width, GgoWork *work)
{
  guint32 *words = rows;
  gsize size = width * sizeof *words, n_kept = 1;

  if (n_rows < 2)
    return n_rows;

  g_qsort_with_data (rows, (int) n_rows, size, compare_rows, &(Sorter){ width, work });
  for (gsize i = 1; i < n_rows; i++)
    if (memcmp (words + i * width, words + (n_kept - 1) * width, size) != 0)
      memmove (words + n_kept++ * width, words + i * width, size);
  return n_kept;
}
