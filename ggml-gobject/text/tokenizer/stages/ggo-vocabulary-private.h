/* Tokens by id and by spelling, in three flat allocations. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

#define GGO_MAX_TOKENS 4194304
#define GGO_MAX_TOKEN_LENGTH 1024

typedef enum
{
  GGO_TOKEN_IN_MODEL = 1 << 0, /* the model may yield it */
  GGO_TOKEN_ADDED = 1 << 1,    /* it is looked for in the text first */
  GGO_TOKEN_SPECIAL = 1 << 2,
  GGO_TOKEN_CONTROL = 1 << 3, /* special, or an added tag: never made of guarded text */

  /* How an added token is looked for. */
  GGO_TOKEN_NORMALIZED = 1 << 4,  /* in the normalized text */
  GGO_TOKEN_SINGLE_WORD = 1 << 5, /* not next to a letter or digit */
  GGO_TOKEN_LSTRIP = 1 << 6,      /* it swallows the white space on that side */
  GGO_TOKEN_RSTRIP = 1 << 7,
} GgoTokenFlags;

typedef struct
{
  guint32 offset;
  guint16 length;
  guint16 flags;
} GgoToken;

typedef struct
{
  GgoToken *tokens; /* an id that the file skips has an empty spelling */
  gint32 size;
  char *spellings;
  gsize spellings_length, spellings_capacity;
  guint32 *slots; /* id + 1 */
  guint32 n_slots, capacity;
  guint64 seed;
  gsize longest;
} GgoVocabulary;

/* Makes room for ids below @capacity. */
gboolean ggo_vocabulary_init (GgoVocabulary *self, gint64 capacity, GgoWork *work);
void ggo_vocabulary_clear (GgoVocabulary *self);
gsize ggo_vocabulary_get_byte_size (const GgoVocabulary *self);

/* Each id may be set once. Of equal spellings, lookups find the last. */
gboolean ggo_vocabulary_set (GgoVocabulary *self,
                             gint64 id,
                             const char *spelling,
                             gsize length,
                             GgoTokenFlags flags,
                             GgoWork *work);

/* Returns the id, or -1 if there is none or it lacks one of @flags. */
gint32 ggo_vocabulary_find (const GgoVocabulary *self,
                            const char *spelling,
                            gsize length,
                            GgoTokenFlags flags);
/* The same for a terminated string, or NULL, and any flags. */
gint32 ggo_vocabulary_find_string (const GgoVocabulary *self, const char *spelling);
/* The same for the spelling @left followed by @right. */
gint32 ggo_vocabulary_find_joined (const GgoVocabulary *self,
                                   const char *left,
                                   gsize left_length,
                                   const char *right,
                                   gsize right_length);

/* Sets @ids to the tokens that are spelled like <0x41>, or to -1 if there are none or none is
 * @wanted. */
void ggo_vocabulary_find_bytes (const GgoVocabulary *self, gboolean wanted, gint32 ids[256]);

/* Whether a token that the model may yield has SentencePiece's mark for a space after its start. */
gboolean ggo_vocabulary_joins_words (const GgoVocabulary *self, GgoWork *work);

/* Fails with GGO_ERROR_OUT_OF_RANGE unless @id is a token's. */
gboolean ggo_vocabulary_check_id (const GgoVocabulary *self, gint32 id, GgoWork *work);

/* Not terminated. */
static inline const char *
ggo_vocabulary_spell (const GgoVocabulary *self, gint32 id, gsize *length)
{
  *length = self->tokens[id].length;
  return self->spellings + self->tokens[id].offset;
}

static inline gboolean
ggo_vocabulary_has (const GgoVocabulary *self, gint64 id, GgoTokenFlags flag)
{
  return id >= 0 && id < self->size && (self->tokens[id].flags & flag) != 0;
}

/* Whether a model may make @id, which may be -1, out of plain text. */
static inline gboolean
ggo_vocabulary_may_yield (const GgoVocabulary *self, gint32 id)
{
  return id >= 0 &&
         (self->tokens[id].flags & (GGO_TOKEN_IN_MODEL | GGO_TOKEN_CONTROL)) == GGO_TOKEN_IN_MODEL;
}

/* Where @key starts its search in a table of @n_slots. The seed is random, so that no file can be
 * made of collisions. */
static inline guint32
ggo_hash_to_slot (guint64 key, guint64 seed, guint32 n_slots)
{
  key = (key ^ seed) * 0x9e3779b97f4a7c15;
  key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
  return (key >> 32) * n_slots >> 32;
}
