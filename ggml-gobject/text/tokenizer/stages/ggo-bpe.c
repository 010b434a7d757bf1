/* A word is a linked list of symbols, and a heap holds the merges that are possible in it.
 *
 * SentencePiece models see a whole text as one word. So a word is cut between two characters that
 * no token has side by side: no merge could cross there, and the heap stays small. */
#include "ggml-gobject/text/tokenizer/stages/ggo-bpe-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define NO_RANK G_MAXUINT32
#define NO_SYMBOL G_MAXUINT32
#define MAX_MERGES 8388608
#define N_NEIGHBOUR_BITS (1 << 20)

typedef struct
{
  gint32 left, right, result;
} Merge;

typedef struct GgoBpeSymbol
{
  gint32 id;
  guint32 previous, next;
  guint32 rank; /* of the merge with the next symbol */
  gint32 result;
} Symbol;

struct _GgoBpe
{
  const GgoVocabulary *vocabulary;
  GgoBpeOptions options;
  Merge *merges; /* by rank */
  guint32 n_merges;
  guint32 *slots; /* rank + 1 */
  guint32 n_slots;
  float *scores;
  gint32 character_ids[0x180]; /* covers the byte-level alphabet */
  gint32 byte_ids[256];
  guint8 neighbours[N_NEIGHBOUR_BITS / 8]; /* hashed; a false hit only misses a cut */
};

static inline guint32
neighbour_bit (gunichar left, gunichar right)
{
  return ggo_hash_to_slot ((guint64) left << 32 | right, 0, N_NEIGHBOUR_BITS);
}

static gboolean
note_neighbours (GgoBpe *self, gint32 id, GgoWork *work)
{
  gsize length;
  const char *p = ggo_vocabulary_spell (self->vocabulary, id, &length), *end = p + length;

  for (gunichar left = length > 0 ? ggo_utf8_read (&p) : 0; p < end;)
    {
      gunichar right = ggo_utf8_read (&p);
      guint32 bit = neighbour_bit (left, right);

      self->neighbours[bit / 8] |= 1 << bit % 8;
      left = right;
    }
  return ggo_work_step (work, length + 1);
}

GgoBpe *
ggo_bpe_new (const GgoVocabulary *vocabulary,
             const GgoBpeOptions *options,
             gsize n_merges,
             GgoWork *work)
{
  GgoBpe *self = g_new0 (GgoBpe, 1);
  char spelling[8];

  if (n_merges > MAX_MERGES)
    ggo_work_fail (work, GGO_ERROR_LIMIT, _ ("The tokenizer has more than the limit of %d merges"),
                   MAX_MERGES);
  self->vocabulary = vocabulary;
  self->options = *options;
  self->n_slots = 2 * n_merges + 1;
  self->merges = ggo_work_allocate (work, n_merges, sizeof *self->merges);
  self->slots = ggo_work_allocate (work, self->n_slots, sizeof *self->slots);

  for (gunichar c = 0; c < G_N_ELEMENTS (self->character_ids); c++)
    self->character_ids[c] = ggo_vocabulary_find (
        vocabulary, spelling, g_unichar_to_utf8 (c, spelling), GGO_TOKEN_IN_MODEL);
  ggo_vocabulary_find_bytes (vocabulary, options->byte_fallback, self->byte_ids);
  for (gint32 id = 0; id < vocabulary->size; id++)
    if (!note_neighbours (self, id, work))
      break;

  if (work->failed)
    g_clear_pointer (&self, ggo_bpe_free);
  return self;
}

void
ggo_bpe_free (GgoBpe *self)
{
  if (self == NULL)
    return;
  g_free (self->merges);
  g_free (self->slots);
  g_free (self->scores);
  g_free (self);
}

gsize
ggo_bpe_get_byte_size (const GgoBpe *self)
{
  return sizeof *self + self->n_merges * sizeof *self->merges +
         self->n_slots * sizeof *self->slots +
         (self->scores != NULL ? self->vocabulary->size * sizeof *self->scores : 0);
}

static inline guint32 *
find_slot (const GgoBpe *self, gint32 left, gint32 right)
{
  guint32 i =
      ggo_hash_to_slot ((guint64) left << 32 | right, self->vocabulary->seed, self->n_slots);

  while (self->slots[i] != 0 && (self->merges[self->slots[i] - 1].left != left ||
                                 self->merges[self->slots[i] - 1].right != right))
    i = i + 1 < self->n_slots ? i + 1 : 0;
  return &self->slots[i];
}

gboolean
ggo_bpe_add_merge (GgoBpe *self,
                   const char *left,
                   gsize left_length,
                   const char *right,
                   gsize right_length,
                   GgoWork *work)
{
  Merge merge = {
    ggo_vocabulary_find (self->vocabulary, left, left_length, 0),
    ggo_vocabulary_find (self->vocabulary, right, right_length, 0),
    ggo_vocabulary_find_joined (self->vocabulary, left, left_length, right, right_length),
  };

  if (merge.left < 0 || merge.right < 0 || merge.result < 0)
    return ggo_work_fail (
        work, GGO_ERROR_MALFORMED,
        _ ("The merge of “%.*s” and “%.*s” needs a token that the vocabulary lacks"),
        (int) MIN (left_length, 64), left, (int) MIN (right_length, 64), right);
  if (!ggo_vocabulary_has (self->vocabulary, merge.result, GGO_TOKEN_CONTROL))
    {
      self->merges[self->n_merges++] = merge;
      *find_slot (self, merge.left, merge.right) = self->n_merges;
    }
  return ggo_work_step (work, left_length + right_length);
}

gboolean
ggo_bpe_add_merge_line (GgoBpe *self, const char *line, gsize length, GgoWork *work)
{
  const char *space = length > 1 ? memchr (line + 1, ' ', length - 1) : NULL;

  if (g_str_has_prefix (line, "#version"))
    return TRUE;
  if (space == NULL)
    return ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The merge “%.64s” is no pair"), line);
  return ggo_bpe_add_merge (self, line, space - line, space + 1, line + length - space - 1, work);
}

void
ggo_bpe_take_scores (GgoBpe *self, float *scores)
{
  self->scores = scores;
}

/* An integer that falls as @score rises. */
static guint32
rank_score (float score)
{
  guint32 bits;

  memcpy (&bits, &score, sizeof bits);
  return bits >> 31 ? bits : 0x7fffffff - bits;
}

static inline guint32
find_merge (const GgoBpe *self, gint32 left, gint32 right, gint32 *result)
{
  const GgoVocabulary *vocabulary = self->vocabulary;
  const GgoToken *a = &vocabulary->tokens[left], *b = &vocabulary->tokens[right];

  if (self->scores == NULL)
    {
      guint32 slot = *find_slot (self, left, right);

      *result = slot != 0 ? self->merges[slot - 1].result : -1;
      return slot != 0 ? slot - 1 : NO_RANK;
    }
  *result = ggo_vocabulary_find_joined (vocabulary, vocabulary->spellings + a->offset, a->length,
                                        vocabulary->spellings + b->offset, b->length);
  if (!ggo_vocabulary_may_yield (vocabulary, *result))
    return NO_RANK;
  return rank_score (self->scores[*result]);
}

/* Looks up the merge of symbol @i with its successor. A key orders by rank, then from the left. */
static inline void
offer_merge (const GgoBpe *self, GgoBpeScratch *scratch, gsize *heap_length, guint32 i)
{
  Symbol *symbol = &scratch->symbols[i];
  guint64 *heap = scratch->heap, key;
  gsize hole;

  symbol->rank =
      symbol->next == NO_SYMBOL
          ? NO_RANK
          : find_merge (self, symbol->id, scratch->symbols[symbol->next].id, &symbol->result);
  if (symbol->rank == NO_RANK)
    return;
  key = (guint64) symbol->rank << 32 | i;
  for (hole = (*heap_length)++; hole > 0 && heap[(hole - 1) / 2] > key; hole = (hole - 1) / 2)
    heap[hole] = heap[(hole - 1) / 2];
  heap[hole] = key;
}

static inline guint64
pop (guint64 *heap, gsize *length)
{
  guint64 least = heap[0], key = heap[--*length];
  gsize hole = 0;

  for (gsize child = 1; child < *length; hole = child, child = 2 * hole + 1)
    {
      child += child + 1 < *length && heap[child + 1] < heap[child];
      if (heap[child] >= key)
        break;
      heap[hole] = heap[child];
    }
  heap[hole] = key;
  return least;
}

/* Merges the first @count symbols, of which only the ids and starts are set, and appends the
 * outcome. The last one goes up to @end. */
static void
merge_symbols (const GgoBpe *self,
               GgoBpeScratch *scratch,
               guint32 count,
               gsize end,
               GgoTokenList *tokens)
{
  GgoWork *work = tokens->work;
  Symbol *symbols = scratch->symbols;
  gsize heap_length = 0;

  for (guint32 i = 0; i < count && ggo_work_step (work, 4); i++)
    {
      symbols[i].previous = i > 0 ? i - 1 : NO_SYMBOL;
      symbols[i].next = i + 1 < count ? i + 1 : NO_SYMBOL;
      offer_merge (self, scratch, &heap_length, i);
    }
  while (heap_length > 0 && ggo_work_step (work, 8))
    {
      guint64 key = pop (scratch->heap, &heap_length);
      guint32 i = key & G_MAXUINT32;
      Symbol *symbol = &symbols[i];

      if (symbol->rank != key >> 32)
        continue;
      symbol->id = symbol->result;
      symbols[symbol->next].rank = NO_RANK;
      symbol->next = symbols[symbol->next].next;
      if (symbol->next != NO_SYMBOL)
        symbols[symbol->next].previous = i;
      offer_merge (self, scratch, &heap_length, i);
      if (symbol->previous != NO_SYMBOL)
        offer_merge (self, scratch, &heap_length, symbol->previous);
    }
  for (guint32 i = 0; i < count && ggo_work_step (work, 1); i = symbols[i].next)
    if (tokens->places == NULL)
      ggo_work_append (work, tokens->ids, symbols[i].id);
    else
      ggo_token_list_append (tokens, symbols[i].id, scratch->starts[i],
                             symbols[i].next < count ? scratch->starts[symbols[i].next] : end);
}

void
ggo_bpe_scratch_clear (GgoBpeScratch *scratch)
{
  g_free (scratch->symbols);
  g_free (scratch->heap);
  g_free (scratch->starts);
}

/* Pages that short stretches never touch cost nothing. */
static gboolean
reserve (GgoBpeScratch *scratch, gsize length, gboolean wants_starts, GgoWork *work)
{
  if (length <= scratch->capacity)
    return TRUE;
  ggo_bpe_scratch_clear (scratch);
  scratch->capacity = MAX (length, 64);
  scratch->symbols = g_try_new (Symbol, scratch->capacity);
  /* Each merge takes one key off the heap, and adds two at most. */
  scratch->heap = g_try_new (guint64, 2 * scratch->capacity);
  scratch->starts = wants_starts ? g_try_new (guint32, scratch->capacity) : NULL;
  if (scratch->symbols == NULL || scratch->heap == NULL ||
      (wants_starts && scratch->starts == NULL))
    return ggo_work_fail (work, GGO_ERROR_NO_MEMORY,
                          _ ("A word is too long to tokenize in this much memory"));
  return TRUE;
}

/* Writes a symbol for each byte, and returns their number, or 0 if one has no token. */
static guint32
spell_bytes (const GgoBpe *self, const char *start, const char *end, Symbol *symbols)
{
  for (const char *p = start; p < end; p++)
    if ((symbols[p - start].id = self->byte_ids[(guchar) *p]) < 0)
      return 0;
  return end - start;
}

gboolean
ggo_bpe_encode (const GgoBpe *self,
                const char *word,
                gsize length,
                GgoBpeScratch *scratch,
                GgoTokenList *tokens)
{
  GgoWork *work = tokens->work;
  const GgoVocabulary *vocabulary = self->vocabulary;
  gint32 id = self->options.ignore_merges
                  ? ggo_vocabulary_find (vocabulary, word, length, GGO_TOKEN_IN_MODEL)
                  : -1;
  gunichar previous = 0; /* the last symbol's character, or 0 if it has none */
  gboolean after_unknown = FALSE;
  guint32 count = 0;
  gsize offset = 0; /* as in the tokenizers library, without the characters that are dropped */

  if (ggo_vocabulary_may_yield (vocabulary, id))
    {
      ggo_token_list_append (tokens, id, 0, length);
      return ggo_work_step (work, length);
    }
  if (!reserve (scratch, length, tokens->places != NULL, work))
    return FALSE;

  for (const char *p = word; p < word + length && ggo_work_step (work, 2);)
    {
      const char *start = p;
      gunichar c = ggo_utf8_read (&p);
      guint32 bit = neighbour_bit (previous, c), n_bytes = 0, first;

      id = c < G_N_ELEMENTS (self->character_ids)
               ? self->character_ids[c]
               : ggo_vocabulary_find (vocabulary, start, p - start, GGO_TOKEN_IN_MODEL);
      if (id >= 0 && previous != 0 && (self->neighbours[bit / 8] & 1 << bit % 8) == 0)
        {
          merge_symbols (self, scratch, count, offset, tokens);
          count = 0;
        }

      first = count;
      if (id >= 0)
        scratch->symbols[count++].id = id;
      else if ((n_bytes = spell_bytes (self, start, p, scratch->symbols + count)) > 0)
        count += n_bytes;
      else if (self->options.unknown_id >= 0 && !(after_unknown && self->options.fuse_unknown))
        scratch->symbols[count++].id = self->options.unknown_id;
      after_unknown = id < 0 && n_bytes == 0;
      previous = id >= 0 ? c : 0;

      if (tokens->places == NULL || (after_unknown && self->options.unknown_id < 0))
        continue;
      for (guint32 i = first; i < count; i++)
        scratch->starts[i] = offset + (i - first);
      offset += p - start;
    }
  merge_symbols (self, scratch, count, offset, tokens);
  return !work->failed;
}
