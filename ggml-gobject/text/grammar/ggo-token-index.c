#include "ggml-gobject/text/grammar/ggo-token-index-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

/* WordPiece may put a space before a spelling. */
#define MAX_DEPTH (GGO_MAX_TOKEN_LENGTH + 1)
#define MAX_BYTES (16 << 20)

typedef struct
{
  guint32 token, n_characters;
} PlainToken;

typedef struct
{
  guint32 prefix; /* its first bytes, which settle most comparisons */
  guint32 token;
} SortKey;

typedef struct
{
  const GgoTokenIndex *index;
  GgoWork *work;
} Sorter;

#define NODES(trie) ((const GgoTrieNode *) (gconstpointer) (trie)->data)

static void
token_index_free (gpointer data)
{
  g_autofree GgoTokenIndex *self = data;

  g_string_free (self->bytes, TRUE);
  g_free (self->offsets);
  g_array_unref (self->trie);
  g_array_unref (self->twins);
  g_free (self->plain);
  g_array_unref (self->plain_by_length);
  g_array_unref (self->other_trie);
  g_free (self->loses_space);
}

/* Returns the number of characters, or 0 unless all are whole and plain. */
static guint32
count_plain (const char *bytes, gsize length)
{
  guint32 n_characters = 0;

  if (!g_utf8_validate_len (bytes, length, NULL))
    return 0;
  for (const char *p = bytes; p < bytes + length; n_characters++)
    if (!ggo_is_plain (ggo_utf8_read (&p)))
      return 0;
  return n_characters;
}

static void
note_lost_space (GgoTokenIndex *self, const GgoPipeline *pipeline, guint32 token, gsize length)
{
  gsize start = self->bytes->len, first_length;

  ggo_detokenizer_append (&pipeline->detokenizer, &pipeline->vocabulary, (gint32) token, TRUE,
                          self->bytes);
  first_length = self->bytes->len - start -
                 (pipeline->detokenizer.strip_first_space && self->bytes->str[start] == ' ');
  g_string_truncate (self->bytes, start);

  if (first_length + 1 != length)
    return;
  if (self->loses_space == NULL)
    self->loses_space = g_new0 (guint32, self->n_words);
  ggo_bits_set (self->loses_space, token);
}

static void
spell_tokens (GgoTokenIndex *self, const GgoPipeline *pipeline, GArray *keys, GgoWork *work)
{
  for (guint32 token = 0; token < self->n_tokens && ggo_work_step (work, 16); token++)
    {
      SortKey key = { .token = token };
      const char *bytes;
      gsize length;

      if (!ggo_vocabulary_has (&pipeline->vocabulary, token, GGO_TOKEN_CONTROL) &&
          !ggo_pipeline_is_end (pipeline, (gint32) token))
        ggo_detokenizer_append (&pipeline->detokenizer, &pipeline->vocabulary, (gint32) token,
                                FALSE, self->bytes);
      self->offsets[token + 1] = (guint32) self->bytes->len;
      if (self->bytes->len > MAX_BYTES)
        ggo_work_fail (work, GGO_ERROR_LIMIT,
                       _ ("For a grammar, the tokens are longer in all than the limit of 16 MiB"));

      bytes = ggo_token_index_spell (self, token, &length);
      if (length == 0)
        continue;
      memcpy (&key.prefix, bytes, MIN (length, sizeof key.prefix));
      key.prefix = GUINT32_FROM_BE (key.prefix);
      g_array_append_val (keys, key);
      if (bytes[0] == ' ')
        note_lost_space (self, pipeline, token, length);
    }
}

static int
compare_tokens (gconstpointer a, gconstpointer b, gpointer data)
{
  const SortKey *x = a, *y = b;
  const Sorter *sorter = data;
  gsize x_length, y_length;
  const char *x_bytes, *y_bytes;
  int order;

  if (!ggo_work_step (sorter->work, 1))
    return 0;
  if (x->prefix != y->prefix)
    return x->prefix < y->prefix ? -1 : 1;
  x_bytes = ggo_token_index_spell (sorter->index, x->token, &x_length);
  y_bytes = ggo_token_index_spell (sorter->index, y->token, &y_length);
  order = memcmp (x_bytes, y_bytes, MIN (x_length, y_length));
  return order != 0 ? order : (int) x_length - (int) y_length;
}

/* From tokens in the order of their bytes, without those in @left_out. */
static void
build_trie (GgoTokenIndex *self,
            GArray *trie,
            const GArray *keys,
            const guint32 *left_out,
            GgoWork *work)
{
  guint32 path[MAX_DEPTH];
  gsize depth = 0;

#define ON_PATH(level) (&g_array_index (trie, GgoTrieNode, path[level]))
  for (guint i = 0; i < keys->len && ggo_work_step (work, 16); i++)
    {
      guint32 token = g_array_index (keys, SortKey, i).token;
      gsize length, shared = 0;
      const guint8 *bytes = (const guint8 *) ggo_token_index_spell (self, token, &length);

      if (left_out != NULL && ggo_bits_get (left_out, token))
        continue;
      while (shared < MIN (depth, length) && ON_PATH (shared)->byte == bytes[shared])
        shared++;
      while (depth > shared)
        ON_PATH (--depth)->end = trie->len;
      for (; depth < length; depth++)
        {
          GgoTrieNode node = { .token = self->n_tokens, .depth = depth, .byte = bytes[depth] };

          path[depth] = trie->len;
          g_array_append_val (trie, node);
        }

      if (depth > shared)
        ON_PATH (depth - 1)->token = token;
      else if (left_out == NULL && depth > 0)
        g_array_append_vals (self->twins, (guint32[]){ ON_PATH (depth - 1)->token, token }, 2);
    }
  while (depth > 0)
    ON_PATH (--depth)->end = trie->len;
#undef ON_PATH
}

static void
find_plain (GgoTokenIndex *self, GgoWork *work)
{
  g_autofree guint16 *lengths = g_new0 (guint16, self->n_tokens + 1);
  guint32 starts[MAX_DEPTH + 2] = { 0 };

  for (guint32 token = 0; token < self->n_tokens && ggo_work_step (work, 8); token++)
    {
      gsize length;
      const char *bytes = ggo_token_index_spell (self, token, &length);

      if ((lengths[token] = (guint16) count_plain (bytes, length)) == 0)
        continue;
      ggo_bits_set (self->plain, token);
      starts[lengths[token] + 1]++;
    }

  for (gsize length = 1; length < G_N_ELEMENTS (starts); length++)
    starts[length] += starts[length - 1];
  g_array_set_size (self->plain_by_length, starts[MAX_DEPTH + 1]);
  for (guint32 token = 0; token < self->n_tokens; token++)
    if (lengths[token] > 0)
      g_array_index (self->plain_by_length, PlainToken, starts[lengths[token]]++) =
          (PlainToken){ token, lengths[token] };
}

/* MAX_BYTES keeps this below 1 GiB. */
static guint
measure (const GgoTokenIndex *self)
{
  return (guint) (self->bytes->len +
                  (self->trie->len + self->other_trie->len) * sizeof (GgoTrieNode) +
                  self->plain_by_length->len * sizeof (PlainToken) +
                  (self->n_tokens + self->twins->len + 2 * self->n_words) * sizeof (guint32));
}

const GgoTokenIndex *
ggo_token_index_get (GgoPipeline *pipeline, GgoWork *work)
{
  GgoTokenIndex *self = g_atomic_pointer_get (&pipeline->token_index);
  g_autoptr (GArray) keys = NULL;

  if (self != NULL)
    return self;

  self = g_new0 (GgoTokenIndex, 1);
  self->n_tokens = (guint32) pipeline->vocabulary.size;
  self->n_words = self->n_tokens / 32 + 1;
  self->bytes = g_string_new (NULL);
  self->offsets = g_new0 (guint32, self->n_tokens + 1);
  self->trie = g_array_new (FALSE, FALSE, sizeof (GgoTrieNode));
  self->twins = ggo_words_new ();
  self->plain = g_new0 (guint32, self->n_words);
  self->plain_by_length = g_array_new (FALSE, FALSE, sizeof (PlainToken));
  self->other_trie = g_array_new (FALSE, FALSE, sizeof (GgoTrieNode));

  /* The arrays abort if they cannot grow, so see first that there is room for about their size. */
  keys = g_array_new (FALSE, FALSE, sizeof (SortKey));
  ggo_work_may_grow (work, 0, 128 * (gsize) self->n_tokens);
  spell_tokens (self, pipeline, keys, work);
  g_array_sort_with_data (keys, compare_tokens, &(Sorter){ self, work });
  find_plain (self, work);
  build_trie (self, self->trie, keys, NULL, work);
  build_trie (self, self->other_trie, keys, self->plain, work);

  /* Another thread may have been quicker. */
  if (work->failed || !g_atomic_pointer_compare_and_exchange (&pipeline->token_index, NULL, self))
    token_index_free (self);
  else
    {
      pipeline->token_index_free = token_index_free;
      g_atomic_int_set (&pipeline->token_index_size, measure (self));
    }
  return work->failed ? NULL : g_atomic_pointer_get (&pipeline->token_index);
}

/* Sets the bits of the tokens that can follow @state, among the nodes from @first up to @end, which
 * are siblings and their descendants. With no @mask, it only tells whether there is one. */
static inline gboolean
walk (const GgoTokenIndex *self,
      const GgoTrieNode *nodes,
      guint32 first,
      guint32 end,
      GgoChart *chart,
      guint32 state,
      guint32 *mask,
      GgoWork *work)
{
  guint32 states[MAX_DEPTH + 1];
  gsize n_visited = 0;

  if (first < end)
    states[nodes[first].depth] = state;
  for (guint32 i = first; i < end; n_visited++)
    {
      const GgoTrieNode *node = &nodes[i];
      guint32 next = ggo_chart_step (chart, states[node->depth], node->byte, work);

      if (next == GGO_CHART_DEAD)
        {
          i = node->end;
          continue;
        }
      if (mask != NULL)
        ggo_bits_set (mask, node->token);
      else if (node->token < self->n_tokens)
        return TRUE;
      states[node->depth + 1] = next;
      i++;
    }
  ggo_work_step (work, n_visited);
  return FALSE;
}

static void
complete_mask (const GgoTokenIndex *self, guint32 *mask)
{
  for (guint i = 0; i < self->twins->len; i += 2)
    if (ggo_bits_get (mask, ggo_words_at (self->twins, i)))
      ggo_bits_set (mask, ggo_words_at (self->twins, i + 1));
  mask[self->n_tokens / 32] &= ~(1u << self->n_tokens % 32);
}

void
ggo_token_index_fill_mask (const GgoTokenIndex *self,
                           GgoChart *chart,
                           guint32 state,
                           GgoProspect prospect,
                           guint32 *mask,
                           GgoWork *work)
{
  const PlainToken *plain = (gconstpointer) self->plain_by_length->data;
  guint n_plain = self->plain_by_length->len;
  const GArray *trie = self->trie;

  if (n_plain > 0 && prospect.room > 0 &&
      (prospect.room_is_exact || prospect.room >= plain[n_plain - 1].n_characters))
    {
      memcpy (mask, self->plain, self->n_words * sizeof *mask);
      while (n_plain-- > 0 && plain[n_plain].n_characters > prospect.room)
        mask[plain[n_plain].token / 32] &= ~(1u << plain[n_plain].token % 32);
      trie = self->other_trie;
    }
  else
    memset (mask, 0, self->n_words * sizeof *mask);

  walk (self, NODES (trie), 0, trie->len, chart, state, mask, work);
  complete_mask (self, mask);
}

/* The node for @bytes, which are not none, or GGO_NONE. */
static guint32
find_node (const GgoTokenIndex *self, const char *bytes, gsize length)
{
  const GgoTrieNode *nodes = NODES (self->trie);
  guint32 node = 0, end = self->trie->len;

  while (node < end)
    if (nodes[node].byte != (guint8) bytes[nodes[node].depth])
      node = nodes[node].end;
    else if (nodes[node].depth + 1u == length)
      return node;
    else
      end = nodes[node++].end;
  return GGO_NONE;
}

void
ggo_token_index_drop_spaces (const GgoTokenIndex *self,
                             GgoChart *chart,
                             guint32 state,
                             guint32 *mask,
                             GgoWork *work)
{
  g_autofree guint32 *dropped = g_new0 (guint32, self->n_words);
  const GgoTrieNode *nodes = NODES (self->trie);
  guint32 space = find_node (self, " ", 1);

  ggo_bits_set (dropped, nodes[space].token);
  walk (self, nodes, space + 1, nodes[space].end, chart, state, dropped, work);
  complete_mask (self, dropped);
  for (gsize i = 0; i < self->n_words; i++)
    mask[i] = (mask[i] & ~self->loses_space[i]) | (dropped[i] & self->loses_space[i]);
}

gboolean
ggo_token_index_can_extend (const GgoTokenIndex *self,
                            const char *bytes,
                            gsize length,
                            GgoChart *chart,
                            guint32 state,
                            GgoWork *work)
{
  const GgoTrieNode *nodes = NODES (self->trie);
  guint32 node = find_node (self, bytes, length);

  return node != GGO_NONE &&
         walk (self, nodes, node + 1, nodes[node].end, chart, state, NULL, work);
}
