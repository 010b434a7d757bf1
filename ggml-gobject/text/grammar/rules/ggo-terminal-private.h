/* A piece of text in a grammar: an automaton and bounds on the length, both in characters, and how
 * those are written as bytes. The length is counted, so a bound of any size costs no states. */
#pragma once

#include "ggml-gobject/text/grammar/regex/ggo-regex-private.h"

typedef enum
{
  GGO_NOTATION_RAW,  /* UTF-8 */
  GGO_NOTATION_JSON, /* a string with its quotes, in which ASCII is escaped only where it must be */
  GGO_NOTATION_JSON_ANY_ESCAPE,
} GgoNotation;

typedef struct
{
  const GgoAutomaton *automaton;
  guint32 min, max;
  GgoNotation notation;
  gboolean always_accepts;

  /* For 1 to @n_rows characters that are still needed, and each state: the fewest that must follow
   * those until it accepts. Further rows would be like the last. */
  guint32 *overshoots;
  guint32 n_rows;
} GgoTerminal;

/* A place in a terminal, from which its end can be reached. */
typedef struct
{
  guint32 state;
  guint32 count; /* of characters; without a maximum, it stops at the minimum */

  /* Within a character. */
  guint32 phase : 3;
  guint32 left : 3;
  guint32 code : 26;
} GgoCursor;

typedef enum
{
  GGO_TERMINAL_FAILS = 0,
  GGO_TERMINAL_GOES_ON = 1 << 0,
  GGO_TERMINAL_ENDS = 1 << 1,
} GgoTerminalOutcome;

/* Takes over the first four fields, and refers to the automaton. FALSE if no text fits. */
gboolean ggo_terminal_init (GgoTerminal *self, GgoWork *work);
/* For a copy of the struct. */
void ggo_terminal_retain (GgoTerminal *self);
void ggo_terminal_clear (gpointer data);

GgoTerminalOutcome ggo_terminal_start (const GgoTerminal *self, GgoCursor *cursor);

/* All bytes from @byte up to @last do the same. */
GgoTerminalOutcome
ggo_terminal_step (const GgoTerminal *self, GgoCursor *cursor, guint byte, guint *last);

/* A number of characters such that any plain text of up to that many can follow. If @exact is set,
 * no longer one can, not even past the terminal's end. */
guint32
ggo_terminal_measure_room (const GgoTerminal *self, const GgoCursor *cursor, gboolean *exact);
