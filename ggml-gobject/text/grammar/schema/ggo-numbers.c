#include "ggml-gobject/text/grammar/schema/ggo-numbers-private.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

static void
spell_shortest (char text[G_ASCII_DTOSTR_BUF_SIZE], double number)
{
  for (int precision = 0; precision <= 16; precision++)
    {
      char format[8];

      g_snprintf (format, sizeof format, "%%.%de", precision);
      if (g_ascii_strtod (g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, format, number), NULL) ==
          number)
        break;
    }
}

char *
ggo_number_spell_scientific (double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (number == 0 || (fabs (number) >= 1e-4 && fabs (number) < 1e16))
    return NULL;
  spell_shortest (text, number);
  return g_strdup (text);
}

char *
ggo_number_spell (double number)
{
  GString *plain = g_string_new (NULL);
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  const char *p = text;
  gint64 point;

  spell_shortest (text, fabs (number));
  for (; *p != 'e'; p++)
    if (*p != '.')
      g_string_append_c (plain, *p);

  for (point = g_ascii_strtoll (p + 1, NULL, 10) + 1; point < 1; point++)
    g_string_prepend_c (plain, '0');
  while ((gint64) plain->len < point)
    g_string_append_c (plain, '0');
  if ((gint64) plain->len > point)
    g_string_insert_c (plain, point, '.');
  if (number < 0)
    g_string_prepend_c (plain, '-');
  return g_string_free (plain, FALSE);
}

typedef struct
{
  gboolean negative;
  const char *whole, *fraction;
  guint32 n_whole, n_fraction;
} Decimal;

static Decimal
split (const char *text)
{
  Decimal d = { .negative = *text == '-' };

  d.whole = text + d.negative;
  d.n_whole = (guint32) strspn (d.whole, DIGITS);
  d.fraction = d.whole + d.n_whole + (d.whole[d.n_whole] == '.');
  d.n_fraction = (guint32) strlen (d.fraction);
  return d;
}

typedef enum
{
  WHOLE,
  FRACTION,
  EXPONENT_SIGN,
  EXPONENT,
} Part;

typedef enum
{
  EQUAL,
  LESS,
  GREATER,
  UNORDERED,
} Order;

/* What a machine knows of the text so far. */
typedef struct
{
  guint32 part;
  guint32 index; /* of the next digit in that part, for as long as it matters */
  guint32 negative;
  guint32 order;          /* of the magnitude and the bound's */
  guint32 mantissa_order; /* the same for the digits alone, should an exponent follow */
  guint32 value;          /* the exponent or the remainder */
  guint32 negative_exponent;
} State;

typedef struct
{
  gboolean (*step) (gconstpointer data, State *state, char c);
  gboolean (*accepts) (gconstpointer data, State state);
} Machine;

static const GgoAutomaton *
explore (GgoAutomata *automata, const Machine *machine, gconstpointer data)
{
  g_auto (GgoInterner) states = { 0 };

  ggo_interner_add (&states, &(State){ 0 }, GGO_N_WORDS (State));
  for (guint32 id = 0; id < states.length; id++)
    {
      const State *state = ggo_interner_get (&states, id, NULL);

      if (!ggo_automata_add_state (automata, machine->accepts (data, *state)))
        break;
      for (const char *c = "+-." DIGITS "Ee"; *c != '\0'; c++)
        {
          State next = *state;

          if (machine->step (data, &next, *c))
            ggo_automata_add_edge (automata, *c, *c,
                                   ggo_interner_add (&states, &next, GGO_N_WORDS (State)));
        }
    }
  return ggo_automata_finish (automata);
}

typedef struct
{
  Decimal d;
  gboolean is_upper;
  const char *mantissa; /* the digits from the first to the last that is not 0 */
  guint32 n_mantissa;
  int exponent;
} Bound;

static Order
compare (int a, int b)
{
  return a < b ? LESS : a > b ? GREATER : EQUAL;
}

static Order
compare_digit (Order so_far, char digit, const char *digits, guint32 n_digits, guint32 index)
{
  return so_far != EQUAL ? so_far : compare (digit, index < n_digits ? digits[index] : '0');
}

static void
end_whole_part (const Bound *bound, State *s)
{
  if (s->index != bound->d.n_whole)
    s->order = compare ((int) s->index, (int) bound->d.n_whole);
  s->part = FRACTION;
  s->index = 0;
}

static void
step_digit (const Bound *bound, State *s, char c)
{
  const Decimal *d = &bound->d;

  if (s->part == WHOLE)
    {
      s->order = s->index < d->n_whole ? compare_digit (s->order, c, d->whole, d->n_whole, s->index)
                                       : GREATER;
      s->mantissa_order = s->index > 0 || c == '0'
                              ? UNORDERED
                              : compare_digit (EQUAL, c, bound->mantissa, bound->n_mantissa, 0);
      s->index = MIN (s->index + 1, d->n_whole + 1);
      return;
    }

  s->order = compare_digit (s->order, c, d->fraction, d->n_fraction, s->index);
  s->mantissa_order =
      compare_digit (s->mantissa_order, c, bound->mantissa, bound->n_mantissa, s->index + 1);
  s->index = s->order == EQUAL || s->mantissa_order == EQUAL
                 ? MIN (s->index + 1, MAX (d->n_fraction, bound->n_mantissa))
                 : 0;
}

/* The exponent has one or two digits. */
static gboolean
step_exponent (const Bound *bound, State *s, char c)
{
  Order order;

  if (s->part == EXPONENT_SIGN && (c == '+' || c == '-'))
    {
      s->negative_exponent = c == '-';
      s->part = EXPONENT;
      return TRUE;
    }
  if (!g_ascii_isdigit (c) || s->index == 2)
    return FALSE;

  s->part = EXPONENT;
  s->value = 10 * s->value + (c - '0');
  order = compare (s->negative_exponent ? -(int) s->value : (int) s->value, bound->exponent);
  s->order = order != EQUAL ? order : s->mantissa_order;
  if (++s->index == 2)
    *s = (State){ EXPONENT, 2, s->negative, .order = s->order };
  return TRUE;
}

static gboolean
step_bound (gconstpointer data, State *s, char c)
{
  const Bound *bound = data;

  if (s->part >= EXPONENT_SIGN)
    return step_exponent (bound, s, c);

  if (g_ascii_isdigit (c))
    step_digit (bound, s, c);
  else if (c == '-' && s->part == WHOLE && s->index == 0)
    s->negative = TRUE;
  else if (c == '.' && s->part == WHOLE)
    end_whole_part (bound, s);
  else if (g_ascii_isalpha (c) && s->mantissa_order != UNORDERED)
    {
      guint32 n_digits = s->part == WHOLE ? 1 : 1 + s->index;
      Order order =
          s->mantissa_order == EQUAL && n_digits < bound->n_mantissa ? LESS : s->mantissa_order;

      *s = (State){ EXPONENT_SIGN, .negative = s->negative, .mantissa_order = order };
    }
  else
    return FALSE;
  return TRUE;
}

static gboolean
is_within_bound (gconstpointer data, State s)
{
  const Bound *bound = data;

  if (s.part == WHOLE)
    end_whole_part (bound, &s);
  if (s.part == FRACTION && s.order == EQUAL && s.index < bound->d.n_fraction)
    s.order = LESS;

  /* Zero is not negative, so a lower bound of 0 leaves out "-0". */
  if ((s.negative != 0) != bound->d.negative)
    return (s.negative != 0) == bound->is_upper;
  return s.order == EQUAL || ((s.order == LESS) != (s.negative != 0)) == bound->is_upper;
}

const GgoAutomaton *
ggo_automata_from_bound (GgoAutomata *self, const char *text, gboolean is_upper)
{
  static const Machine machine = { step_bound, is_within_bound };
  Bound bound = { .d = split (text), .is_upper = is_upper };
  g_autofree char *digits =
      g_strdup_printf ("%.*s%s", (int) bound.d.n_whole, bound.d.whole, bound.d.fraction);
  gsize n_zeros = strspn (digits, "0");

  bound.mantissa = digits + n_zeros;
  bound.n_mantissa = (guint32) strlen (bound.mantissa);
  while (bound.n_mantissa > 0 && bound.mantissa[bound.n_mantissa - 1] == '0')
    bound.n_mantissa--;
  bound.exponent = bound.n_mantissa > 0 ? (int) bound.d.n_whole - 1 - (int) n_zeros : G_MININT;
  return explore (self, &machine, &bound);
}

/* It is @digits, with the point moved @n_places to the left. */
typedef struct
{
  guint32 digits, n_places;
} Divisor;

static gboolean
step_remainder (gconstpointer data, State *s, char c)
{
  const Divisor *divisor = data;

  if (c == '.' && s->part == WHOLE)
    s->part = FRACTION;
  else if (!g_ascii_isdigit (c))
    return c == '-' && s->part == WHOLE && s->value == 0;
  else if (s->part == FRACTION && s->index == divisor->n_places)
    return c == '0';
  else
    {
      s->value = (10 * s->value + (c - '0')) % divisor->digits;
      s->index += s->part == FRACTION;
    }
  return TRUE;
}

static gboolean
is_multiple (gconstpointer data, State s)
{
  const Divisor *divisor = data;

  /* A divisor has fewer than 32 factors of 2 or 5, so further zeros change nothing. */
  for (guint32 i = s.index; i < MIN (divisor->n_places, s.index + 32); i++)
    s.value = 10 * s.value % divisor->digits;
  return s.value == 0;
}

const GgoAutomaton *
ggo_automata_from_divisor (GgoAutomata *self, const char *text)
{
  static const Machine machine = { step_remainder, is_multiple };
  Divisor divisor = { .n_places = split (text).n_fraction };

  for (const char *p = text; *p != '\0'; p++)
    if (g_ascii_isdigit (*p) &&
        (divisor.digits = 10 * divisor.digits + (*p - '0')) > GGO_MAX_DIVISOR)
      return NULL;
  return explore (self, &machine, &divisor);
}
