/* Where a model writes the tokens of a word. */
#pragma once

#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

/* Where a token is in its own text. All is 0 for a token that was added around the texts. */
typedef struct
{
  guint32 start, end; /* in bytes, at the edges of characters */
  guint32 word;       /* counts the words that the pre-tokenizer made of the text */
} GgoTokenPlace;

typedef enum
{
  GGO_OFFSETS_NONE,
  GGO_OFFSETS_EXACT,
  /* Those of the tokenizers library, which are too low by as many characters as a character map has
   * dropped from the start of a text. Nothing may cut a text by these. */
  GGO_OFFSETS_COMPATIBLE,
} GgoOffsets;

typedef struct
{
  GArray *ids;    /* of gint32 */
  GArray *places; /* of GgoTokenPlace, or NULL if no offsets are wanted */
  GgoWork *work;
  GgoOffsets offsets;
} GgoTokenList;

static inline void
ggo_token_list_init (GgoTokenList *self, GgoOffsets offsets, GgoWork *work)
{
  self->ids = g_array_sized_new (FALSE, FALSE, sizeof (gint32), 16);
  self->places =
      offsets != GGO_OFFSETS_NONE ? g_array_new (FALSE, FALSE, sizeof (GgoTokenPlace)) : NULL;
  self->work = work;
  self->offsets = offsets;
}

static inline void
ggo_token_list_clear (GgoTokenList *self)
{
  g_clear_pointer (&self->ids, g_array_unref);
  g_clear_pointer (&self->places, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoTokenList, ggo_token_list_clear)

/* A model gives the bytes of its word from @start up to @end, and its caller places those. */
static inline void
ggo_token_list_append (GgoTokenList *self, gint32 id, gsize start, gsize end)
{
  GgoTokenPlace place = { start, end, 0 };

  ggo_work_append (self->work, self->ids, id);
  if (self->places != NULL &&
      ggo_work_may_grow (self->work, self->places->len * sizeof place, sizeof place))
    g_array_append_val (self->places, place);
}

static inline void
ggo_token_list_truncate (GgoTokenList *self, guint length)
{
  g_array_set_size (self->ids, length);
  if (self->places != NULL)
    g_array_set_size (self->places, length);
}
