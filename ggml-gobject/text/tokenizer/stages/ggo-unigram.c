/* Viterbi's search over a trie of the tokens' characters.
 *
 * The trie is one hash table of edges. A node that spells a token has that token's id as its number,
 * so that a step and the test for a token are one lookup. */
#include "ggml-gobject/text/tokenizer/stages/ggo-unigram-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>
#include <string.h>

/* SentencePiece scores an unknown character this much below the worst token. */
#define UNKNOWN_PENALTY 10.0
#define UNKNOWN (-1)

typedef struct
{
  gint32 parent, child;
  gunichar label; /* the character + 1, or 0 in an empty slot */
} Edge;

/* The best way to spell a word up to some byte. */
typedef struct GgoUnigramPath
{
  double score;
  gint32 id;           /* of its last token, or UNKNOWN */
  guint16 length;      /* of that token, or 0 while no way is known */
  guint16 next_length; /* of the token that follows on the way that has won */
} Path;

struct _GgoUnigram
{
  const GgoVocabulary *vocabulary;
  double *scores;
  double unknown_score;
  gint32 unknown_id;
  gint32 byte_ids[256];

  Edge *edges;
  guint32 n_edges, n_slots;
  gint32 root, last_node; /* the nodes that are no tokens */
};

static inline Edge *
find_edge (const GgoUnigram *self, gint32 parent, gunichar c)
{
  guint32 i = ggo_hash_to_slot ((guint64) parent << 32 | c, self->vocabulary->seed, self->n_slots);

  while (self->edges[i].label != 0 &&
         (self->edges[i].label != c + 1 || self->edges[i].parent != parent))
    i = i + 1 < self->n_slots ? i + 1 : 0;
  return &self->edges[i];
}

static gboolean
resize (GgoUnigram *self, guint32 n_slots, GgoWork *work)
{
  g_autofree Edge *old = self->edges;
  guint32 n_old = self->n_slots;

  self->edges = ggo_work_allocate (work, n_slots, sizeof *self->edges);
  self->n_slots = n_slots;
  for (guint32 i = 0; i < n_old && ggo_work_step (work, 4); i++)
    if (old[i].label != 0)
      *find_edge (self, old[i].parent, old[i].label - 1) = old[i];
  return !work->failed;
}

static void
add_token (GgoUnigram *self, gint32 id, GgoWork *work)
{
  gsize length;
  const char *start = ggo_vocabulary_spell (self->vocabulary, id, &length);
  gint32 node = self->root;

  if (2 * (self->n_edges + length) >= self->n_slots && !resize (self, self->n_slots / 2 * 3, work))
    return;
  for (const char *p = start; p < start + length && ggo_work_step (work, 8 + (p - start));)
    {
      gunichar c = ggo_utf8_read (&p);
      Edge *edge = find_edge (self, node, c);

      if (edge->label == 0)
        {
          gint32 token = ggo_vocabulary_find (self->vocabulary, start, p - start, 0);
          gboolean is_token = ggo_vocabulary_may_yield (self->vocabulary, token);

          *edge = (Edge){ node, is_token ? token : ++self->last_node, c + 1 };
          self->n_edges++;
        }
      node = edge->child;
    }
}

GgoUnigram *
ggo_unigram_new (const GgoVocabulary *vocabulary,
                 double *scores,
                 gint32 unknown_id,
                 gboolean byte_fallback,
                 GgoWork *work)
{
  GgoUnigram *self = g_new0 (GgoUnigram, 1);
  double worst = G_MAXFLOAT;

  self->vocabulary = vocabulary;
  self->scores = scores;
  self->unknown_id = unknown_id;
  self->root = self->last_node = vocabulary->size;
  ggo_vocabulary_find_bytes (vocabulary, byte_fallback, self->byte_ids);

  /* Real vocabularies have less than two nodes for each token. */
  resize (self, 4 * (vocabulary->size + GGO_MAX_TOKEN_LENGTH), work);
  for (gint32 id = 0; id < vocabulary->size && ggo_work_step (work, 1); id++)
    {
      if (!(fabs (scores[id]) <= G_MAXFLOAT))
        ggo_work_fail (work, GGO_ERROR_MALFORMED, _ ("The score of token %d is no finite number"),
                       id);
      if (ggo_vocabulary_has (vocabulary, id, GGO_TOKEN_IN_MODEL))
        worst = MIN (worst, scores[id]);
      if (ggo_vocabulary_may_yield (vocabulary, id))
        add_token (self, id, work);
    }
  self->unknown_score = worst - UNKNOWN_PENALTY;

  if (work->failed)
    g_clear_pointer (&self, ggo_unigram_free);
  return self;
}

void
ggo_unigram_free (GgoUnigram *self)
{
  if (self == NULL)
    return;
  g_free (self->scores);
  g_free (self->edges);
  g_free (self);
}

gsize
ggo_unigram_get_byte_size (const GgoUnigram *self)
{
  return sizeof *self + self->n_slots * sizeof *self->edges +
         self->vocabulary->size * sizeof *self->scores;
}

double
ggo_unigram_get_score (const GgoUnigram *self, gint32 id)
{
  return self->scores[id];
}

void
ggo_unigram_scratch_clear (GgoUnigramScratch *scratch)
{
  g_free (scratch->paths);
}

/* Pages that short stretches never touch cost nothing. */
static gboolean
reserve (GgoUnigramScratch *scratch, gsize length, GgoWork *work)
{
  if (length < scratch->capacity)
    return TRUE;
  ggo_unigram_scratch_clear (scratch);
  scratch->capacity = MAX (length + 1, 64);
  scratch->paths = g_try_new (Path, scratch->capacity);
  return scratch->paths != NULL ||
         ggo_work_fail (work, GGO_ERROR_NO_MEMORY,
                        _ ("A word is too long to tokenize in this much memory"));
}

/* A run of unknown characters is one token, unless each of its bytes has one. */
static void
append_unknown (const GgoUnigram *self,
                const char *word,
                gsize start,
                gsize end,
                GgoTokenList *tokens)
{
  gsize i = start;

  while (i < end && self->byte_ids[(guchar) word[i]] >= 0 && ggo_work_step (tokens->work, 1))
    i++;
  if (i == end)
    for (i = start; i < end && ggo_work_step (tokens->work, 1); i++)
      ggo_token_list_append (tokens, self->byte_ids[(guchar) word[i]], start, end);
  else if (self->unknown_id >= 0)
    ggo_token_list_append (tokens, self->unknown_id, start, end);
  else
    ggo_work_fail (tokens->work, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("The tokenizer has no token for U+%04X, and no “unk_id”"),
                   g_utf8_get_char (word + start));
}

/* Appends the best way through the @length bytes of @word at @offset, where @paths start. */
static void
append_best (const GgoUnigram *self,
             Path *paths,
             const char *word,
             gsize offset,
             gsize length,
             GgoTokenList *tokens)
{
  for (gsize i = length; i > 0 && ggo_work_step (tokens->work, 1); i -= paths[i].length)
    paths[i - paths[i].length].next_length = paths[i].length;

  for (gsize start = 0, end; start < length && ggo_work_step (tokens->work, 2); start = end)
    {
      end = start + paths[start].next_length;
      if (paths[end].id != UNKNOWN)
        {
          ggo_token_list_append (tokens, paths[end].id, offset + start, offset + end);
          continue;
        }
      while (end < length && paths[end + paths[end].next_length].id == UNKNOWN &&
             ggo_work_step (tokens->work, 1))
        end += paths[end].next_length;
      append_unknown (self, word, offset + start, offset + end, tokens);
    }
}

/* Offers a token after @from. @last is the furthest path that has been set up. Of equal scores the
 * first stays, which has the longest last token. */
static inline void
offer (Path *from, gint32 id, gsize length, double score, Path **last)
{
  Path *to = from + length;

  while (*last < to)
    (++*last)->length = 0;
  score += from->score;
  if (to->length == 0 || score > to->score)
    *to = (Path){ score, id, length, 0 };
}

gboolean
ggo_unigram_encode (const GgoUnigram *self,
                    const char *word,
                    gsize length,
                    GgoUnigramScratch *scratch,
                    GgoTokenList *tokens)
{
  const char *end = word + length, *stretch = word; /* what is before that has been appended */
  GgoWork *work = tokens->work;
  Path *paths, *last;

  if (!reserve (scratch, length, work))
    return FALSE;
  paths = last = scratch->paths;
  paths[0] = (Path){ 0 };

  for (const char *start = word; start < end && !work->failed; start = g_utf8_next_char (start))
    {
      Path *from = paths + (start - stretch);
      const char *second = g_utf8_next_char (start);
      gboolean known = FALSE;
      gint32 node = self->root;

      /* No token crosses here, so the way up to here is settled. That keeps a text without spaces
       * within the cache. */
      if (from == last && from->id != UNKNOWN && start - stretch >= 256)
        {
          append_best (self, paths, word, stretch - word, start - stretch, tokens);
          paths[0].score = from->score;
          from = last = paths;
          stretch = start;
        }

      for (const char *p = start; p < end && ggo_work_step (work, 2);)
        {
          const Edge *edge = find_edge (self, node, ggo_utf8_read (&p));

          if (edge->label == 0)
            break;
          node = edge->child;
          if (node < self->root)
            {
              offer (from, node, p - start, self->scores[node], &last);
              known |= p == second;
            }
        }
      if (!known)
        offer (from, UNKNOWN, second - start, self->unknown_score, &last);
    }
  append_best (self, paths, word, stretch - word, end - stretch, tokens);
  return !work->failed;
}
