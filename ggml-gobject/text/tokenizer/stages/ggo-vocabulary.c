#include "ggml-gobject/text/tokenizer/stages/ggo-vocabulary-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define MAX_SPELLINGS ((gsize) 64 << 20)

gboolean
ggo_vocabulary_init (GgoVocabulary *self, gint64 capacity, GgoWork *work)
{
  if (capacity > GGO_MAX_TOKENS)
    return ggo_work_fail (work, GGO_ERROR_LIMIT,
                          _ ("The vocabulary is larger than the limit of %d tokens"),
                          GGO_MAX_TOKENS);
  if (capacity == 0)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The vocabulary is missing or empty"));
  self->capacity = capacity;
  self->n_slots = 2 * capacity + 1;
  self->seed = (guint64) g_random_int () << 32 | g_random_int ();
  self->spellings_capacity = GGO_MAX_TOKEN_LENGTH + 4 * capacity;
  self->spellings = ggo_work_allocate (work, self->spellings_capacity, 1);
  self->tokens = ggo_work_allocate (work, capacity, sizeof *self->tokens);
  self->slots = ggo_work_allocate (work, self->n_slots, sizeof *self->slots);
  return !work->failed;
}

void
ggo_vocabulary_clear (GgoVocabulary *self)
{
  g_free (self->tokens);
  g_free (self->spellings);
  g_free (self->slots);
}

gsize
ggo_vocabulary_get_byte_size (const GgoVocabulary *self)
{
  return self->capacity * sizeof *self->tokens + self->n_slots * sizeof *self->slots +
         self->spellings_length;
}

/* The slot that holds @spelling, or else the empty one that would. */
static guint32 *
find_slot (const GgoVocabulary *self, const char *spelling, gsize length)
{
  guint64 hash = self->seed;

  for (gsize i = 0; i < length; i++)
    hash = (hash ^ (guchar) spelling[i] ^ hash >> 40) * 0x100000001b3;
  for (guint32 i = ggo_hash_to_slot (hash, 0, self->n_slots);;
       i = i + 1 < self->n_slots ? i + 1 : 0)
    {
      const GgoToken *token;

      if (self->slots[i] == 0)
        return &self->slots[i];
      token = &self->tokens[self->slots[i] - 1];
      if (token->length == length &&
          memcmp (self->spellings + token->offset, spelling, length) == 0)
        return &self->slots[i];
    }
}

gboolean
ggo_vocabulary_set (GgoVocabulary *self,
                    gint64 id,
                    const char *spelling,
                    gsize length,
                    GgoTokenFlags flags,
                    GgoWork *work)
{
  if (id < 0 || id >= self->capacity)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The token “%.*s” has no valid id"),
                          (int) MIN (length, 64), spelling);
  if (self->tokens[id].length > 0)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("Two tokens have the id %d"), (int) id);
  if (length > GGO_MAX_TOKEN_LENGTH || self->spellings_length + length > MAX_SPELLINGS)
    return ggo_work_fail (work, GGO_ERROR_LIMIT,
                          _ ("Token %d passes the limit of %d bytes a token or 64 MiB in all"),
                          (int) id, GGO_MAX_TOKEN_LENGTH);
  if (self->spellings_length + length > self->spellings_capacity)
    {
      char *grown = g_try_realloc (self->spellings, 2 * self->spellings_capacity);

      if (grown == NULL)
        return ggo_work_fail (work, GGO_ERROR_NO_MEMORY,
                              _ ("The vocabulary does not fit in memory"));
      self->spellings = grown;
      self->spellings_capacity *= 2;
    }

  memcpy (self->spellings + self->spellings_length, spelling, length);
  self->tokens[id] = (GgoToken){ self->spellings_length, length, flags };
  self->spellings_length += length;
  self->size = MAX (self->size, id + 1);
  self->longest = MAX (self->longest, length);
  if (length > 0)
    *find_slot (self, spelling, length) = id + 1;
  return ggo_work_step (work, length + 1);
}

gint32
ggo_vocabulary_find (const GgoVocabulary *self,
                     const char *spelling,
                     gsize length,
                     GgoTokenFlags flags)
{
  gint32 id = length <= self->longest ? (gint32) *find_slot (self, spelling, length) - 1 : -1;

  return id >= 0 && (self->tokens[id].flags & flags) == flags ? id : -1;
}

gint32
ggo_vocabulary_find_string (const GgoVocabulary *self, const char *spelling)
{
  return spelling != NULL ? ggo_vocabulary_find (self, spelling, strlen (spelling), 0) : -1;
}

gint32
ggo_vocabulary_find_joined (const GgoVocabulary *self,
                            const char *left,
                            gsize left_length,
                            const char *right,
                            gsize right_length)
{
  char joined[GGO_MAX_TOKEN_LENGTH];

  if (left_length + right_length > self->longest)
    return -1;
  memcpy (joined, left, left_length);
  memcpy (joined + left_length, right, right_length);
  return ggo_vocabulary_find (self, joined, left_length + right_length, 0);
}

void
ggo_vocabulary_find_bytes (const GgoVocabulary *self, gboolean wanted, gint32 ids[256])
{
  for (guint byte = 0; byte < 256; byte++)
    {
      char spelling[8];

      g_snprintf (spelling, sizeof spelling, "<0x%02X>", byte);
      ids[byte] = wanted ? ggo_vocabulary_find_string (self, spelling) : -1;
    }
}

gboolean
ggo_vocabulary_joins_words (const GgoVocabulary *self, GgoWork *work)
{
  for (gint32 id = 0; id < self->size && ggo_work_step (work, 1 + self->tokens[id].length); id++)
    {
      gsize length;
      const char *text = ggo_vocabulary_spell (self, id, &length);

      if (length > 1 && ggo_vocabulary_may_yield (self, id) &&
          g_strstr_len (text + 1, (gssize) length - 1, GGO_SPACE_MARK) != NULL)
        return TRUE;
    }
  return FALSE;
}

gboolean
ggo_vocabulary_check_id (const GgoVocabulary *self, gint32 id, GgoWork *work)
{
  if (id < 0 || id >= self->size)
    return ggo_work_fail (work, GGO_ERROR_OUT_OF_RANGE,
                          _ ("The id %d is outside the vocabulary of %d tokens"), id, self->size);
  return TRUE;
}
