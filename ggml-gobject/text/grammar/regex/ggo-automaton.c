#include "ggml-gobject/text/grammar/regex/ggo-automaton-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

#define FIRST_SURROGATE 0xd800
#define LAST_SURROGATE 0xdfff

gboolean
ggo_automaton_accepts (const GgoAutomaton *self, const char *text, gsize length)
{
  guint32 state = 0;

  if (self->n_states == 0)
    return FALSE;

  for (const char *p = text; p < text + length;)
    {
      gunichar c = ggo_utf8_read (&p);
      const GgoEdge *edge = ggo_automaton_seek (self, state, c);

      if (edge == ggo_automaton_get_end (self, state) || edge->first > c)
        return FALSE;
      state = edge->target;
    }
  return self->distances[state] == 0;
}

void
ggo_automata_init (GgoAutomata *self, GgoWork *work)
{
  static const GgoAutomaton nothing = { 0 };

  *self = (GgoAutomata){
    .work = work,
    .made = g_ptr_array_new_with_free_func (g_atomic_rc_box_release),
    .nothing = &nothing,
    .starts = ggo_words_new (),
    .edges = g_array_new (FALSE, FALSE, sizeof (GgoEdge)),
    .accepts = ggo_words_new (),
  };
  ggo_automata_add_state (self, TRUE);
  ggo_automata_add_edge (self, 0, GGO_MAX_CHARACTER, 0);
  self->anything = ggo_automata_finish (self);
}

void
ggo_automata_clear (GgoAutomata *self)
{
  g_ptr_array_unref (self->made);
  g_array_unref (self->starts);
  g_array_unref (self->edges);
  g_array_unref (self->accepts);
}

gboolean
ggo_automata_add_state (GgoAutomata *self, gboolean accepts)
{
  if (self->starts->len == GGO_MAX_AUTOMATON_STATES)
    ggo_work_fail (self->work, GGO_ERROR_LIMIT,
                   _ ("Matching the text takes more states than the limit of %d"),
                   GGO_MAX_AUTOMATON_STATES);

  ggo_words_add (self->starts, self->edges->len);
  ggo_words_add (self->accepts, accepts);
  return ggo_work_step (self->work, 8);
}

static void
append_edge (GgoAutomata *self, GgoEdge edge)
{
  if (self->edges->len > ggo_words_at (self->starts, self->starts->len - 1))
    {
      GgoEdge *previous = &g_array_index (self->edges, GgoEdge, self->edges->len - 1);

      if (previous->target == edge.target && previous->last + 1 == edge.first)
        {
          previous->last = edge.last;
          return;
        }
    }
  g_array_append_val (self->edges, edge);
}

void
ggo_automata_add_edge (GgoAutomata *self, gunichar first, gunichar last, guint32 target)
{
  ggo_work_step (self->work, 6);
  if (first < FIRST_SURROGATE)
    append_edge (self, (GgoEdge){ first, MIN (last, FIRST_SURROGATE - 1), target });
  if (last > LAST_SURROGATE)
    append_edge (self, (GgoEdge){ MAX (first, LAST_SURROGATE + 1), last, target });
}

/* The draft, with its edges also the other way round. */
typedef struct
{
  guint32 n_states, n_edges;
  const guint32 *starts;
  const GgoEdge *edges;
  guint32 *source_starts, *sources;
  guint32 *distances, *open;
  guint32 *queue, n_queued;
} Analysis;

static void
reverse_edges (Analysis *a)
{
  for (guint32 i = 0; i < a->n_edges; i++)
    a->source_starts[a->edges[i].target]++;
  for (guint32 state = 0; state < a->n_states; state++)
    a->source_starts[state + 1] += a->source_starts[state];
  for (guint32 state = 0; state < a->n_states; state++)
    for (guint32 i = a->starts[state]; i < a->starts[state + 1]; i++)
      a->sources[--a->source_starts[a->edges[i].target]] = state;
}

static void
measure_distances (Analysis *a, const guint32 *accepts)
{
  a->n_queued = 0;
  for (guint32 state = 0; state < a->n_states; state++)
    if ((a->distances[state] = accepts[state] ? 0 : GGO_NONE) == 0)
      a->queue[a->n_queued++] = state;

  for (guint32 done = 0; done < a->n_queued; done++)
    for (guint32 state = a->queue[done], i = a->source_starts[state];
         i < a->source_starts[state + 1]; i++)
      if (a->distances[a->sources[i]] == GGO_NONE)
        {
          a->distances[a->sources[i]] = a->distances[state] + 1;
          a->queue[a->n_queued++] = a->sources[i];
        }
}

static gboolean
takes_all_plain (const Analysis *a, guint32 state)
{
  gunichar missing = ' ';

  for (guint32 i = a->starts[state]; i < a->starts[state + 1]; i++)
    if (a->edges[i].last >= missing)
      {
        if (a->edges[i].first > missing || !a->open[a->edges[i].target])
          return FALSE;
        missing = a->edges[i].last + 1;
        if (missing == FIRST_SURROGATE)
          missing = LAST_SURROGATE + 1;
        while (!ggo_is_plain (missing))
          missing++;
      }
  return missing > GGO_MAX_CHARACTER;
}

static void
close_unless_open (Analysis *a, guint32 state)
{
  if (a->open[state] && !takes_all_plain (a, state))
    {
      a->open[state] = FALSE;
      a->queue[a->n_queued++] = state;
    }
}

static void
find_open (Analysis *a, GgoWork *work)
{
  a->n_queued = 0;
  for (guint32 state = 0; state < a->n_states; state++)
    a->open[state] = a->distances[state] != GGO_NONE;
  for (guint32 state = 0; state < a->n_states; state++)
    close_unless_open (a, state);

  for (guint32 done = 0; done < a->n_queued; done++)
    for (guint32 state = a->queue[done], i = a->source_starts[state];
         i < a->source_starts[state + 1]; i++)
      if (a->open[a->sources[i]] &&
          ggo_work_step (work, a->starts[a->sources[i] + 1] - a->starts[a->sources[i]]))
        close_unless_open (a, a->sources[i]);
}

/* Leaves out the states that cannot reach one that accepts. */
static GgoAutomaton *
copy_live_states (Analysis *a)
{
  guint32 *new_ids = a->queue, n_states = 0, n_edges = 0;
  GgoAutomaton *self;

  for (guint32 state = 0; state < a->n_states; state++)
    new_ids[state] = a->distances[state] != GGO_NONE ? n_states++ : GGO_NONE;

  self = g_atomic_rc_box_alloc (sizeof *self + a->n_edges * sizeof (GgoEdge) +
                                (2 * (gsize) n_states + 1) * sizeof (guint32) + n_states);
  self->n_states = n_states;
  self->edges = (GgoEdge *) (self + 1);
  self->starts = (guint32 *) (self->edges + a->n_edges);
  self->distances = self->starts + n_states + 1;
  self->open = (guint8 *) (self->distances + n_states);

  for (guint32 state = 0; state < a->n_states; state++)
    {
      if (new_ids[state] == GGO_NONE)
        continue;
      self->starts[new_ids[state]] = n_edges;
      self->distances[new_ids[state]] = a->distances[state];
      self->open[new_ids[state]] = (guint8) a->open[state];
      for (const GgoEdge *e = a->edges + a->starts[state]; e < a->edges + a->starts[state + 1]; e++)
        if (new_ids[e->target] != GGO_NONE)
          self->edges[n_edges++] = (GgoEdge){ e->first, e->last, new_ids[e->target] };
    }
  self->starts[n_states] = n_edges;
  return self;
}

static const GgoAutomaton *
analyse (GgoAutomata *self)
{
  Analysis a = { .n_states = self->starts->len, .n_edges = self->edges->len };
  g_autofree guint32 *memory = g_new0 (guint32, 4 * (gsize) a.n_states + 1 + a.n_edges);

  ggo_words_add (self->starts, a.n_edges);
  g_array_set_size (self->edges, a.n_edges + 1); /* so that its data is not NULL */
  a.starts = ggo_words_data (self->starts);
  a.edges = (gconstpointer) self->edges->data;
  a.queue = memory;
  a.distances = a.queue + a.n_states;
  a.open = a.distances + a.n_states;
  a.source_starts = a.open + a.n_states;
  a.sources = a.source_starts + a.n_states + 1;

  reverse_edges (&a);
  measure_distances (&a, ggo_words_data (self->accepts));
  find_open (&a, self->work);
  if (a.distances[0] == GGO_NONE || self->work->failed)
    return self->nothing;
  g_ptr_array_add (self->made, copy_live_states (&a));
  return self->made->pdata[self->made->len - 1];
}

const GgoAutomaton *
ggo_automata_finish (GgoAutomata *self)
{
  const GgoAutomaton *automaton =
      self->starts->len > 0 && ggo_work_step (self->work, 32) ? analyse (self) : self->nothing;

  self->starts->len = self->edges->len = self->accepts->len = 0;
  return automaton;
}

static int
compare_words (gconstpointer a, gconstpointer b, gpointer work)
{
  const GgoWord *x = a, *y = b;
  int order = ggo_work_step (work, 2) ? memcmp (x->text, y->text, MIN (x->length, y->length)) : 0;

  return order != 0 ? order : (x->length > y->length) - (x->length < y->length);
}

/* A state of a trie: the words that share their first @depth bytes. */
typedef struct
{
  gsize first, end, depth;
} Branch;

const GgoAutomaton *
ggo_automata_from_words (GgoAutomata *self, GgoWord *words, gsize n_words)
{
  g_autoptr (GArray) branches = g_array_new (FALSE, FALSE, sizeof (Branch));
  Branch root = { 0, n_words, 0 };

  if (n_words == 0)
    return self->nothing;
  g_qsort_with_data (words, (int) n_words, sizeof *words, compare_words, self->work);
  g_array_append_val (branches, root);

  for (guint state = 0; state < branches->len; state++)
    {
      Branch branch = g_array_index (branches, Branch, state);
      gsize i = branch.first;

      while (i < branch.end && words[i].length == branch.depth)
        i++;
      if (!ggo_automata_add_state (self, i > branch.first))
        break;

      while (i < branch.end)
        {
          const char *p = words[i].text + branch.depth;
          gunichar c = ggo_utf8_read (&p);
          Branch next = { i, i, p - words[i].text };

          while (i < branch.end && g_utf8_get_char (words[i].text + branch.depth) == c)
            next.end = ++i;
          ggo_work_step (self->work, next.end - next.first);
          ggo_automata_add_edge (self, c, c, branches->len);
          g_array_append_val (branches, next);
        }
    }
  return ggo_automata_finish (self);
}

const GgoAutomaton *
ggo_automata_from_set (GgoAutomata *self, const GArray *set)
{
  ggo_automata_add_state (self, TRUE);
  for (guint i = 0; i < set->len; i++)
    ggo_automata_add_edge (self, g_array_index (set, GgoRange, i).first,
                           g_array_index (set, GgoRange, i).last, 0);
  return ggo_automata_finish (self);
}

/* Adds the edges of a state of the product. Its second half is GGO_NONE once @b has refused. */
static void
add_product_edges (GgoAutomata *self,
                   GgoInterner *pairs,
                   const GgoAutomaton *a,
                   const GgoAutomaton *b,
                   const guint32 pair[2],
                   gboolean subtract)
{
  const GgoEdge *y = pair[1] != GGO_NONE ? b->edges + b->starts[pair[1]] : NULL;
  const GgoEdge *y_end = pair[1] != GGO_NONE ? ggo_automaton_get_end (b, pair[1]) : NULL;

  for (const GgoEdge *x = a->edges + a->starts[pair[0]]; x < ggo_automaton_get_end (a, pair[0]);
       x++)
    for (gunichar c = x->first, last; c <= x->last && ggo_work_step (self->work, 2); c = last + 1)
      {
        guint32 target[2] = { x->target, GGO_NONE };

        if (y != y_end && y->last < c)
          y = ggo_automaton_seek (b, pair[1], c);
        last = x->last;
        if (y != y_end && y->first <= c)
          {
            target[1] = y->target;
            last = MIN (last, y->last);
          }
        else if (y != y_end)
          last = MIN (last, y->first - 1);

        if (subtract || target[1] != GGO_NONE)
          ggo_automata_add_edge (self, c, last, ggo_interner_add (pairs, target, 2));
      }
}

static const GgoAutomaton *
multiply (GgoAutomata *self, const GgoAutomaton *a, const GgoAutomaton *b, gboolean subtract)
{
  g_auto (GgoInterner) pairs = { 0 };

  ggo_interner_add (&pairs, (guint32[]){ 0, 0 }, 2);
  for (guint32 state = 0; state < pairs.length; state++)
    {
      const guint32 *pair = ggo_interner_get (&pairs, state, NULL);
      gboolean in_b = pair[1] != GGO_NONE && b->distances[pair[1]] == 0;

      if (!ggo_automata_add_state (self, a->distances[pair[0]] == 0 && in_b != subtract))
        break;
      add_product_edges (self, &pairs, a, b, pair, subtract);
    }
  return ggo_automata_finish (self);
}

const GgoAutomaton *
ggo_automata_intersect (GgoAutomata *self, const GgoAutomaton *a, const GgoAutomaton *b)
{
  if (a->n_states == 0 || b == self->anything || a == b)
    return a;
  if (b->n_states == 0 || a == self->anything)
    return b;
  return multiply (self, a, b, FALSE);
}

const GgoAutomaton *
ggo_automata_subtract (GgoAutomata *self, const GgoAutomaton *a, const GgoAutomaton *b)
{
  return a->n_states == 0 || b->n_states == 0 ? a : multiply (self, a, b, TRUE);
}
