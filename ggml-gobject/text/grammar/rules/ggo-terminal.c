#include "ggml-gobject/text/grammar/rules/ggo-terminal-private.h"

#include <string.h>

#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATE_MASK 0x3ff

/* A cursor's @left counts the bytes that the phase still takes, and @code holds their bits so far. */
typedef enum
{
  BETWEEN,
  OPENING,
  UTF8,
  UTF8_DECIDED, /* the automaton has moved, since every way to go on leads to one state */
  ESCAPE,       /* after the backslash of \uXXXX */
  LOW_ESCAPE,   /* the second of a surrogate pair, with the first one's bits in @code */
} Phase;

static const guint32 *
get_overshoots (const GgoTerminal *self, guint32 n_needed)
{
  guint32 row = MIN (n_needed, self->n_rows);

  return row == 0 ? self->automaton->distances
                  : self->overshoots + (gsize) (row - 1) * self->automaton->n_states;
}

static gboolean
is_viable (const GgoTerminal *self, guint32 state, guint32 count)
{
  guint32 reached = MAX (count, self->min);
  guint32 overshoot = get_overshoots (self, reached - count)[state];

  return overshoot != GGO_NONE && (guint64) reached + overshoot <= self->max;
}

static void
find_overshoots (GgoTerminal *self, GgoWork *work)
{
  const GgoAutomaton *a = self->automaton;
  gsize row_size = a->n_states * sizeof (guint32);
  g_autoptr (GArray) rows = ggo_words_new ();
  guint32 n_rows = 0;

  for (;
       n_rows < self->min && ggo_work_step (work, 4 * (gsize) a->n_states + a->starts[a->n_states]);
       n_rows++)
    {
      const guint32 *previous;
      guint32 *row;

      g_array_set_size (rows, rows->len + a->n_states);
      row = ggo_words_data (rows) + rows->len - a->n_states;
      previous = n_rows > 0 ? row - a->n_states : a->distances;
      for (guint32 state = 0; state < a->n_states; state++)
        {
          row[state] = GGO_NONE;
          for (guint32 i = a->starts[state]; i < a->starts[state + 1]; i++)
            row[state] = MIN (row[state], previous[a->edges[i].target]);
        }
      if (memcmp (row, previous, row_size) == 0)
        break;
    }

  self->n_rows = n_rows;
  self->overshoots =
      n_rows > 0 ? g_atomic_rc_box_dup (n_rows * row_size, ggo_words_data (rows)) : NULL;
}

gboolean
ggo_terminal_init (GgoTerminal *self, GgoWork *work)
{
  if (self->automaton->n_states == 0 || self->min > self->max ||
      !ggo_work_step (work, self->automaton->n_states / 4))
    return FALSE;

  self->always_accepts = TRUE;
  for (guint32 state = 0; state < self->automaton->n_states; state++)
    self->always_accepts &= self->automaton->distances[state] == 0;

  g_atomic_rc_box_acquire ((gpointer) self->automaton);
  find_overshoots (self, work);
  if (is_viable (self, 0, 0))
    return TRUE;
  ggo_terminal_clear (self);
  return FALSE;
}

void
ggo_terminal_retain (GgoTerminal *self)
{
  g_atomic_rc_box_acquire ((gpointer) self->automaton);
  if (self->overshoots != NULL)
    g_atomic_rc_box_acquire (self->overshoots);
}

void
ggo_terminal_clear (gpointer data)
{
  GgoTerminal *self = data;

  g_atomic_rc_box_release ((gpointer) self->automaton);
  g_clear_pointer (&self->overshoots, g_atomic_rc_box_release);
}

static guint32
count_one_more (const GgoTerminal *self, const GgoCursor *cursor)
{
  return self->max == GGO_UNBOUNDED ? MIN (cursor->count + 1, self->min) : cursor->count + 1;
}

/* Whether any character from @first to @last can come next. */
static gboolean
takes_any (const GgoTerminal *self, const GgoCursor *cursor, gunichar first, gunichar last)
{
  const GgoEdge *end = ggo_automaton_get_end (self->automaton, cursor->state);

  if (first > last)
    return FALSE;
  for (const GgoEdge *edge = ggo_automaton_seek (self->automaton, cursor->state, first);
       edge < end && edge->first <= last; edge++)
    if (is_viable (self, edge->target, count_one_more (self, cursor)))
      return TRUE;
  return FALSE;
}

/* The state after @c, or GGO_NONE; and the same for all characters up to @last. */
static guint32
find_target (const GgoTerminal *self, const GgoCursor *cursor, gunichar c, gunichar *last)
{
  const GgoEdge *edge = ggo_automaton_seek (self->automaton, cursor->state, c);

  if (edge == ggo_automaton_get_end (self->automaton, cursor->state))
    *last = G_MAXINT32;
  else if (edge->first > c)
    *last = edge->first - 1;
  else
    {
      *last = edge->last;
      if (is_viable (self, edge->target, count_one_more (self, cursor)))
        return edge->target;
    }
  return GGO_NONE;
}

static gboolean
is_complete (const GgoTerminal *self, const GgoCursor *cursor)
{
  return self->automaton->distances[cursor->state] == 0 && cursor->count >= self->min;
}

/* Puts the cursor within a character, or with nothing @left, after it. */
static GgoTerminalOutcome
enter (const GgoTerminal *self, GgoCursor *cursor, Phase phase, guint left, guint32 code)
{
  cursor->phase = left > 0 ? phase : BETWEEN;
  cursor->left = left;
  cursor->code = code;
  if (left > 0 || self->notation != GGO_NOTATION_RAW || !is_complete (self, cursor))
    return GGO_TERMINAL_GOES_ON;
  return GGO_TERMINAL_ENDS |
         (takes_any (self, cursor, 0, GGO_MAX_CHARACTER) ? GGO_TERMINAL_GOES_ON : 0);
}

static GgoTerminalOutcome
advance (const GgoTerminal *self, GgoCursor *cursor, guint32 target, guint bytes_left)
{
  if (target == GGO_NONE)
    return GGO_TERMINAL_FAILS;
  cursor->count = count_one_more (self, cursor);
  cursor->state = target;
  return enter (self, cursor, UTF8_DECIDED, bytes_left, 0);
}

static GgoTerminalOutcome
take_character (const GgoTerminal *self, GgoCursor *cursor, gunichar c)
{
  gunichar last;

  return advance (self, cursor, find_target (self, cursor, c, &last), 0);
}

/* With @byte, a character has the bits @code, and @left bytes to come. @last comes in as the last
 * byte of the same kind. */
static GgoTerminalOutcome
take_utf8 (const GgoTerminal *self,
           GgoCursor *cursor,
           guint32 code,
           guint left,
           guint byte,
           guint *last)
{
  gunichar low = code << 6 * left, high = low + (1 << 6 * left) - 1, same;
  guint32 target = find_target (self, cursor, low, &same);

  /* Of what starts with E0 or F0, the lower part is overlong. */
  if (code == 0 && left > 0)
    low = left == 2 ? 0x800 : 0x10000;
  else if (same >= high)
    {
      *last = MIN (*last, byte + ((same - high) >> 6 * left));
      return advance (self, cursor, target, left);
    }

  *last = byte;
  return takes_any (self, cursor, low, high) ? enter (self, cursor, UTF8, left, code)
                                             : GGO_TERMINAL_FAILS;
}

static GgoTerminalOutcome
continue_utf8 (const GgoTerminal *self, GgoCursor *cursor, guint byte, guint *last)
{
  guint lowest =
      cursor->phase == UTF8 && cursor->code == 0 ? (cursor->left == 2 ? 0xa0 : 0x90) : 0x80;

  *last = byte < lowest ? lowest - 1 : byte <= 0xbf ? 0xbf : 0xff;
  if (*last != 0xbf)
    return GGO_TERMINAL_FAILS;
  if (cursor->phase == UTF8_DECIDED)
    return enter (self, cursor, UTF8_DECIDED, cursor->left - 1, 0);
  return take_utf8 (self, cursor, (guint32) cursor->code << 6 | (byte & 0x3f), cursor->left - 1,
                    byte, last);
}

static gunichar
join_surrogates (guint32 high, guint32 low)
{
  return 0x10000 + ((high & SURROGATE_MASK) << 10) + (low & SURROGATE_MASK);
}

/* Whether \u can come next with any number from @first to @last. */
static gboolean
takes_unit (const GgoTerminal *self, const GgoCursor *cursor, guint32 first, guint32 last)
{
  guint32 first_high = MAX (first, HIGH_SURROGATES), last_high = MIN (last, LOW_SURROGATES - 1);

  if (first_high <= last_high && takes_any (self, cursor, join_surrogates (first_high, 0),
                                            join_surrogates (last_high, SURROGATE_MASK)))
    return TRUE;
  if (self->notation == GGO_NOTATION_JSON_ANY_ESCAPE)
    return takes_any (self, cursor, first, last);
  return takes_any (self, cursor, first, MIN (last, 0x1f)) ||
         takes_any (self, cursor, MAX (first, 0x7f), last);
}

static GgoTerminalOutcome
continue_escape (const GgoTerminal *self, GgoCursor *cursor, guint byte)
{
  static const char letters[] = "\"\\bfnrt/", meanings[] = "\"\\\b\f\n\r\t/";
  guint left = cursor->left - 1;
  guint32 code = cursor->code;

  if (left == 4 && byte != 'u')
    {
      const char *letter = memchr (letters, (int) byte, sizeof letters - 1);

      if (letter == NULL || (byte == '/' && self->notation != GGO_NOTATION_JSON_ANY_ESCAPE))
        return GGO_TERMINAL_FAILS;
      return take_character (self, cursor, meanings[letter - letters]);
    }

  if (left < 4 && !g_ascii_isxdigit (byte))
    return GGO_TERMINAL_FAILS;
  if (left < 4)
    code = code << 4 | g_ascii_xdigit_value ((char) byte);
  if (!takes_unit (self, cursor, code << 4 * left, ((code + 1) << 4 * left) - 1))
    return GGO_TERMINAL_FAILS;

  if (left > 0)
    return enter (self, cursor, ESCAPE, left, code);
  if ((code & ~SURROGATE_MASK) == HIGH_SURROGATES)
    return enter (self, cursor, LOW_ESCAPE, 6, code & SURROGATE_MASK);
  return take_character (self, cursor, code);
}

static GgoTerminalOutcome
continue_low_escape (const GgoTerminal *self, GgoCursor *cursor, guint byte)
{
  guint left = cursor->left - 1;
  guint32 code, high, first, last;

  if (left >= 4)
    return byte == (left == 5 ? '\\' : 'u') ? enter (self, cursor, LOW_ESCAPE, left, cursor->code)
                                            : GGO_TERMINAL_FAILS;
  if (!g_ascii_isxdigit (byte))
    return GGO_TERMINAL_FAILS;

  code = (guint32) cursor->code << 4 | g_ascii_xdigit_value ((char) byte);
  high = code << 4 * left >> 16;
  first = MAX (code << 4 * left & 0xffff, LOW_SURROGATES);
  last = MIN ((((code + 1) << 4 * left) - 1) & 0xffff, LOW_SURROGATES + SURROGATE_MASK);
  if (first > last ||
      !takes_any (self, cursor, join_surrogates (high, first), join_surrogates (high, last)))
    return GGO_TERMINAL_FAILS;
  return left > 0 ? enter (self, cursor, LOW_ESCAPE, left, code)
                  : take_character (self, cursor, join_surrogates (high, first));
}

static GgoTerminalOutcome
start_character (const GgoTerminal *self, GgoCursor *cursor, guint byte, guint *last)
{
  static const guint8 kind_ends[] = { 0x7f, 0xdf, 0xef, 0xf4 };
  guint left = (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);

  *last = kind_ends[left];
  if (byte >= 0x80 && (byte < 0xc2 || byte > 0xf4))
    {
      *last = byte < 0xc2 ? 0xc1 : 0xff;
      return GGO_TERMINAL_FAILS;
    }

  if (self->notation != GGO_NOTATION_RAW && byte <= '\\')
    {
      *last = byte < ' ' ? ' ' - 1 : byte < '"' ? '"' - 1 : MAX (byte, '\\' - 1);
      if (byte < ' ')
        return GGO_TERMINAL_FAILS;
      if (byte == '"')
        {
          *last = byte;
          return is_complete (self, cursor) ? GGO_TERMINAL_ENDS : GGO_TERMINAL_FAILS;
        }
      if (byte == '\\')
        return takes_unit (self, cursor, 0, 0xffff) || takes_any (self, cursor, '"', '"') ||
                       takes_any (self, cursor, '\\', '\\')
                   ? enter (self, cursor, ESCAPE, 5, 0)
                   : GGO_TERMINAL_FAILS;
    }
  return take_utf8 (self, cursor, left > 0 ? byte & 0x3f >> left : byte, left, byte, last);
}

GgoTerminalOutcome
ggo_terminal_start (const GgoTerminal *self, GgoCursor *cursor)
{
  *cursor = (GgoCursor){ 0 };
  return enter (self, cursor, OPENING, self->notation != GGO_NOTATION_RAW, 0);
}

GgoTerminalOutcome
ggo_terminal_step (const GgoTerminal *self, GgoCursor *cursor, guint byte, guint *last)
{
  *last = byte < 0x80 ? byte : 0xff;
  switch (cursor->phase)
    {
    case BETWEEN:
      return start_character (self, cursor, byte, last);
    case OPENING:
      *last = byte < '"' ? '"' - 1 : byte > '"' ? 0xff : byte;
      return byte == '"' ? enter (self, cursor, BETWEEN, 0, 0) : GGO_TERMINAL_FAILS;
    case ESCAPE:
      return continue_escape (self, cursor, byte);
    case LOW_ESCAPE:
      return continue_low_escape (self, cursor, byte);
    default:
      return continue_utf8 (self, cursor, byte, last);
    }
}

guint32
ggo_terminal_measure_room (const GgoTerminal *self, const GgoCursor *cursor, gboolean *exact)
{
  guint32 room = self->max - cursor->count;
  /* No state is further from one that accepts than there are states. */
  guint64 reserve = (guint64) self->min + self->automaton->n_states;

  *exact = FALSE;
  if (cursor->phase != BETWEEN || !self->automaton->open[cursor->state])
    return 0;
  if (self->max == GGO_UNBOUNDED)
    return GGO_UNBOUNDED;
  if (!self->always_accepts)
    return room > reserve ? (guint32) (room - reserve) : 0;
  *exact = self->notation != GGO_NOTATION_RAW;
  return room;
}
