/* Deterministic finite automata over Unicode characters.
 *
 * Every state can reach one that accepts, which is what keeps a reply out of dead ends. So the
 * automaton that accepts nothing has no states. The start is state 0. */
#pragma once

#include "ggml-gobject/text/grammar/regex/ggo-interner-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

#define GGO_MAX_CHARACTER 0x10ffff
#define GGO_MAX_AUTOMATON_STATES 200000

typedef struct
{
  gunichar first, last;
} GgoRange;

typedef struct
{
  gunichar first, last; /* never with a surrogate between them */
  guint32 target;
} GgoEdge;

/* Immutable, and in an atomic reference-counted box. */
typedef struct
{
  guint32 n_states;
  guint32 *starts;    /* each state's first edge, and then the number of edges */
  GgoEdge *edges;     /* each state's in ascending order */
  guint32 *distances; /* the fewest characters until it accepts */
  guint8 *open;       /* whether every text of plain characters can follow */
} GgoAutomaton;

/* Plain characters are those that the usual string takes as they are. Most tokens have no others. */
static inline gboolean
ggo_is_plain (gunichar c)
{
  return c >= ' ' && c != '"' && c != '\\' && c != 0x2028 && c != 0x2029;
}

/* The first edge of @state that does not end before @c; perhaps the first of the next state. */
static inline const GgoEdge *
ggo_automaton_seek (const GgoAutomaton *self, guint32 state, gunichar c)
{
  guint32 low = self->starts[state], high = self->starts[state + 1];

  while (low < high)
    if (self->edges[(low + high) / 2].last < c)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return self->edges + low;
}

static inline const GgoEdge *
ggo_automaton_get_end (const GgoAutomaton *self, guint32 state)
{
  return self->edges + self->starts[state + 1];
}

/* @text is UTF-8. */
gboolean ggo_automaton_accepts (const GgoAutomaton *self, const char *text, gsize length);

/* Makes automata, and owns them. Once its work has failed, they accept nothing. */
typedef struct
{
  GgoWork *work;
  GPtrArray *made;
  const GgoAutomaton *nothing, *anything;

  /* The draft. */
  GArray *starts, *edges, *accepts;
} GgoAutomata;

void ggo_automata_init (GgoAutomata *self, GgoWork *work);
void ggo_automata_clear (GgoAutomata *self);

/* One automaton at a time is drafted: its states in order, each followed by its edges in order. */
gboolean ggo_automata_add_state (GgoAutomata *self, gboolean accepts);
void ggo_automata_add_edge (GgoAutomata *self, gunichar first, gunichar last, guint32 target);
const GgoAutomaton *ggo_automata_finish (GgoAutomata *self);

typedef struct
{
  const char *text;
  gsize length;
} GgoWord;

/* Accepts each of @words, which are UTF-8 and are sorted here. */
const GgoAutomaton *ggo_automata_from_words (GgoAutomata *self, GgoWord *words, gsize n_words);
/* Accepts any number of characters of @set, which is a normalised array of GgoRange. */
const GgoAutomaton *ggo_automata_from_set (GgoAutomata *self, const GArray *set);

const GgoAutomaton *
ggo_automata_intersect (GgoAutomata *self, const GgoAutomaton *a, const GgoAutomaton *b);
const GgoAutomaton *
ggo_automata_subtract (GgoAutomata *self, const GgoAutomaton *a, const GgoAutomaton *b);
