/* A state is a sorted set of items. Most are threads, which stand within a terminal or before a
 * token. The rest are returns, which tell that a rule has just ended. What follows a return is
 * worked out only when a byte is tried after it, since most states are only ever a token's end.
 *
 * A column holds the rules that wait for another one which started at the same place in the text.
 * It is named by its contents and not by that place, so a loop comes back to the same states. A rule
 * does not wait for its last child, but hands on its own return address. So right recursion leaves
 * nothing behind either. */
#include "ggml-gobject/text/grammar/rules/ggo-chart-private.h"

#include <string.h>

#define ROWS_PER_BLOCK 32
#define ROW_SIZE (256 * sizeof (guint32))

/* In place of a rule; it sorts last. */
#define RETURN GGO_NONE
/* In place of a column. */
#define THIS_COLUMN GGO_NONE
#define END_OF_TEXT (GGO_NONE - 1)

/* Who goes on when a rule ends: the entries of @column that wait for @awaited. */
typedef struct
{
  guint32 column;
  GgoRule awaited;
} Address;

typedef struct
{
  GgoRule rule;
  Address address;
  GgoCursor cursor;
} Item;

typedef struct
{
  GgoRule rule;
  guint32 dot; /* how many children or repeats it has behind it */
  Address address;
} Position;

typedef struct
{
  GgoRule awaited;
  Position resume;
} Entry;

G_STATIC_ASSERT (sizeof (Item) == 6 * sizeof (guint32));

#define STATE(self, id) (&g_array_index ((self)->states, GgoChartState, id))

/* Never written to. */
static guint32 unknown_row[256];

static const Item *
get_items (const GgoChart *self, guint32 state, gsize *n_items)
{
  const Item *items = ggo_interner_get (&self->items, state, n_items);

  *n_items /= GGO_N_WORDS (Item);
  return items;
}

static const Entry *
get_entries (const GgoChart *self, guint32 column, gsize *n_entries)
{
  const Entry *entries = ggo_interner_get (&self->columns, column, n_entries);

  *n_entries /= GGO_N_WORDS (Entry);
  return entries;
}

static guint32
add_state (GgoChart *self, gconstpointer items, gsize n_items)
{
  guint32 id = ggo_interner_add (&self->items, items, n_items * GGO_N_WORDS (Item));

  if (id == self->states->len)
    g_array_append_vals (self->states, &(GgoChartState){ .row = unknown_row }, 1);
  return id;
}

/* These two empty the array that they intern. Once @work has failed, nothing may refer to the result. */
static guint32
add_new_state (GgoChart *self, GgoWork *work)
{
  gsize n_items = self->new_items->len;

  ggo_work_step (work, 16 + 8 * n_items);
  self->new_items->len = 0;
  return add_state (self, self->new_items->data,
                    ggo_sort_rows (self->new_items->data, n_items, GGO_N_WORDS (Item), work));
}

static guint32
add_new_column (GgoChart *self, GgoWork *work)
{
  gsize n_entries =
      ggo_sort_rows (self->new_entries->data, self->new_entries->len, GGO_N_WORDS (Entry), work);

  self->new_entries->len = 0;
  return ggo_interner_add (&self->columns, self->new_entries->data,
                           n_entries * GGO_N_WORDS (Entry));
}

static void
add_item (GgoChart *self, Item item)
{
  g_array_append_val (self->new_items, item);
}

GgoChart *
ggo_chart_new (GgoRules *rules)
{
  GgoChart *self = g_new0 (GgoChart, 1);
  const Entry whole_text = { .resume = { .rule = rules->root, .address.column = END_OF_TEXT } };

  self->rules = ggo_rules_ref (rules);
  self->states = g_array_new (FALSE, FALSE, sizeof (GgoChartState));
  self->row_blocks = g_ptr_array_new_with_free_func (g_free);
  self->new_items = g_array_new (FALSE, FALSE, sizeof (Item));
  self->new_entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  ggo_interner_add (&self->columns, &whole_text, GGO_N_WORDS (Entry));
  add_state (self, &(Item){ .rule = GGO_RULE_NEVER }, 1); /* takes up GGO_CHART_UNKNOWN */
  add_state (self, NULL, 0);
  add_state (self, &(Item){ .rule = RETURN }, 1);
  return self;
}

void
ggo_chart_free (GgoChart *self)
{
  ggo_rules_unref (self->rules);
  ggo_interner_clear (&self->items);
  ggo_interner_clear (&self->columns);
  g_array_unref (self->states);
  g_ptr_array_unref (self->row_blocks);
  g_array_unref (self->new_items);
  g_array_unref (self->new_entries);
  g_free (self);
}

gsize
ggo_chart_get_byte_size (const GgoChart *self)
{
  return self->items.byte_size + self->columns.byte_size +
         self->states->len * sizeof (GgoChartState) + self->n_rows * ROW_SIZE;
}

/* Finds all that some returns lead to without reading. */
typedef struct
{
  GgoChart *chart;
  GgoInterner positions; /* both those seen and those to visit */
  gboolean may_end;
} Closure;

static void
reach (Closure *closure, GgoRule rule, guint32 dot, Address address)
{
  if (rule == RETURN || ggo_rules_get_node (closure->chart->rules, rule)->productive)
    ggo_interner_add (&closure->positions, &(Position){ rule, dot, address },
                      GGO_N_WORDS (Position));
}

static void
complete (Closure *closure, Address address)
{
  /* Whoever waits for a rule that may be empty has also gone on without it. */
  if (address.column != THIS_COLUMN)
    reach (closure, RETURN, 0, address);
}

static void
call (Closure *closure, GgoRule child, Position resume)
{
  Entry entry = { child, resume };

  g_array_append_val (closure->chart->new_entries, entry);
  reach (closure, child, 0, (Address){ THIS_COLUMN, child });
}

static void
resume (Closure *closure, Address address, GgoWork *work)
{
  gsize n_entries, low = 0, high;
  const Entry *entries = get_entries (closure->chart, address.column, &n_entries);

  for (high = n_entries; low < high;)
    if (entries[(low + high) / 2].awaited < address.awaited)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;

  for (; low < n_entries && entries[low].awaited == address.awaited && ggo_work_step (work, 4);
       low++)
    {
      Position position = entries[low].resume;

      if (position.address.column == THIS_COLUMN)
        position.address.column = address.column;
      reach (closure, position.rule, position.dot, position.address);
    }
}

static void
predict (Closure *closure, Position at, GgoWork *work)
{
  const GgoRules *rules = closure->chart->rules;
  const GgoRuleNode *node = ggo_rules_get_node (rules, at.rule);
  const GgoRule *children =
      ggo_words_data (rules->children) + (node->n_children > 0 ? node->value : 0);
  Position next = { at.rule, at.dot + 1, at.address };
  Item thread = { .rule = at.rule, .address = at.address };

  switch (node->kind)
    {
    case GGO_RULE_SEQUENCE:
      if (node->n_children == 0)
        complete (closure, at.address);
      else if (next.dot == node->n_children)
        reach (closure, children[at.dot], 0, at.address);
      else
        {
          call (closure, children[at.dot], next);
          if (ggo_rules_get_node (rules, children[at.dot])->nullable)
            reach (closure, next.rule, next.dot, next.address);
        }
      break;

    case GGO_RULE_CHOICE:
      for (guint32 i = 0; i < node->n_children && ggo_work_step (work, 4); i++)
        reach (closure, children[i], 0, at.address);
      break;

    case GGO_RULE_REPEAT:
      if (at.dot >= node->min || ggo_rules_get_node (rules, children[0])->nullable)
        complete (closure, at.address);
      if (node->max == GGO_UNBOUNDED)
        next.dot = MIN (next.dot, node->min);
      if (at.dot < node->max)
        call (closure, children[0], next);
      break;

    case GGO_RULE_TEXT:
      if (ggo_terminal_start (ggo_rules_get_terminal (rules, node), &thread.cursor) &
          GGO_TERMINAL_GOES_ON)
        add_item (closure->chart, thread);
      if (node->nullable)
        complete (closure, at.address);
      break;

    default:
      add_item (closure->chart, thread);
    }
}

/* For a state that has only returns. */
static void
expand (GgoChart *self, guint32 state, GgoWork *work)
{
  Closure closure = { .chart = self };
  gsize n_items;
  const Item *items = get_items (self, state, &n_items);
  guint32 column, follow;

  for (gsize i = 0; i < n_items; i++)
    complete (&closure, items[i].address);
  for (guint32 i = 0; i < closure.positions.length && ggo_work_step (work, 24); i++)
    {
      const Position *at = ggo_interner_get (&closure.positions, i, NULL);

      if (at->rule != RETURN)
        predict (&closure, *at, work);
      else if (at->address.column != END_OF_TEXT)
        resume (&closure, at->address, work);
      else
        closure.may_end = TRUE;
    }
  ggo_interner_clear (&closure.positions);
  if (work->failed)
    {
      self->new_items->len = self->new_entries->len = 0;
      return;
    }

  column = add_new_column (self, work);
  for (guint i = 0; i < self->new_items->len; i++)
    if (g_array_index (self->new_items, Item, i).address.column == THIS_COLUMN)
      g_array_index (self->new_items, Item, i).address.column = column;
  follow = add_new_state (self, work);
  if (work->failed)
    return;
  STATE (self, state)->follow = follow;
  STATE (self, state)->may_end = closure.may_end;
}

static guint32
find_follow (GgoChart *self, guint32 state, GgoWork *work)
{
  gsize n_items, n_threads;
  const Item *items;
  guint32 returns;

  if (STATE (self, state)->follow != GGO_CHART_UNKNOWN)
    return STATE (self, state)->follow;

  items = get_items (self, state, &n_items);
  for (n_threads = n_items; n_threads > 0 && items[n_threads - 1].rule == RETURN;)
    n_threads--;
  if (n_threads == n_items)
    return STATE (self, state)->follow = GGO_CHART_DEAD;

  returns = add_state (self, items + n_threads, n_items - n_threads);
  if (STATE (self, returns)->follow == GGO_CHART_UNKNOWN)
    expand (self, returns, work);
  if (work->failed)
    return GGO_CHART_DEAD;
  STATE (self, state)->may_end = STATE (self, returns)->may_end;
  return STATE (self, state)->follow = STATE (self, returns)->follow;
}

static guint32 *
get_own_row (GgoChart *self, guint32 state)
{
  if (STATE (self, state)->row == unknown_row)
    {
      char *block;

      if (self->n_rows % ROWS_PER_BLOCK == 0)
        g_ptr_array_add (self->row_blocks, g_malloc (ROWS_PER_BLOCK * ROW_SIZE));
      block = self->row_blocks->pdata[self->row_blocks->len - 1];
      STATE (self, state)->row =
          memset (block + self->n_rows++ % ROWS_PER_BLOCK * ROW_SIZE, 0, ROW_SIZE);
    }
  return STATE (self, state)->row;
}

/* Adds the items that the threads of @state become. Returns the last byte that does the same. */
static guint
step_threads (GgoChart *self, const Item *items, gsize n_items, guint byte)
{
  guint last = 255;

  for (gsize i = 0; i < n_items && items[i].rule != RETURN; i++)
    {
      const GgoRuleNode *node = ggo_rules_get_node (self->rules, items[i].rule);
      Item item = items[i];
      GgoTerminalOutcome outcome;
      guint same;

      if (node->kind != GGO_RULE_TEXT)
        continue;
      outcome =
          ggo_terminal_step (ggo_rules_get_terminal (self->rules, node), &item.cursor, byte, &same);
      last = MIN (last, same);
      if (outcome & GGO_TERMINAL_GOES_ON)
        add_item (self, item);
      if (outcome & GGO_TERMINAL_ENDS)
        add_item (self, (Item){ .rule = RETURN, .address = item.address });
    }
  return last;
}

guint32
ggo_chart_compute_step (GgoChart *self, guint32 state, guint byte, GgoWork *work)
{
  guint32 follow = find_follow (self, state, work), next = GGO_CHART_DEAD, *row;
  gsize n_items;
  const Item *items = get_items (self, state, &n_items);
  guint last;

  /* That state has no returns, so this goes one level deep. */
  if (follow != GGO_CHART_DEAD)
    next = ggo_chart_step (self, follow, byte, work);
  if (!ggo_work_step (work, 16 + 2 * n_items))
    return GGO_CHART_DEAD;

  if (n_items == 0 || items[0].rule == RETURN)
    {
      STATE (self, state)->row = STATE (self, follow)->row;
      return next;
    }

  last = step_threads (self, items, n_items, byte);
  if (follow != GGO_CHART_DEAD)
    for (guint other = byte + 1; other <= last; other++)
      if (STATE (self, follow)->row[other] != next)
        last = other - 1;

  if (self->new_items->len > 0)
    {
      items = get_items (self, next, &n_items);
      g_array_append_vals (self->new_items, items, (guint) n_items);
      next = add_new_state (self, work);
    }

  if (work->failed)
    return GGO_CHART_DEAD;
  if (!STATE (self, state)->was_left)
    {
      STATE (self, state)->was_left = TRUE;
      return next;
    }
  if (STATE (self, state)->row == unknown_row)
    ggo_work_step (work, ROW_SIZE / 8);
  row = get_own_row (self, state);
  for (guint other = byte; other <= last; other++)
    row[other] = next;
  return next;
}

guint32
ggo_chart_step_token (GgoChart *self, guint32 state, gint32 token, GgoWork *work)
{
  const guint32 parts[] = { state, find_follow (self, state, work) };

  for (gsize part = 0, n_items; part < G_N_ELEMENTS (parts); part++)
    {
      const Item *items = get_items (self, parts[part], &n_items);

      for (gsize i = 0; i < n_items && items[i].rule != RETURN; i++)
        {
          const GgoRuleNode *node = ggo_rules_get_node (self->rules, items[i].rule);

          if (node->kind == GGO_RULE_TOKEN && node->value == (guint32) token)
            add_item (self, (Item){ .rule = RETURN, .address = items[i].address });
        }
    }
  return add_new_state (self, work);
}

GgoProspect
ggo_chart_survey (GgoChart *self, guint32 state, GArray *tokens, GgoWork *work)
{
  const guint32 parts[] = { state, find_follow (self, state, work) };
  GgoProspect prospect = { .may_end = STATE (self, state)->may_end, .room_is_exact = TRUE };

  for (gsize part = 0, n_items; part < G_N_ELEMENTS (parts); part++)
    {
      const Item *items = get_items (self, parts[part], &n_items);

      for (gsize i = 0; i < n_items && items[i].rule != RETURN; i++)
        {
          const GgoRuleNode *node = ggo_rules_get_node (self->rules, items[i].rule);
          gboolean exact;
          guint32 room;

          if (node->kind == GGO_RULE_TOKEN)
            {
              if (tokens != NULL)
                ggo_words_add (tokens, node->value);
              continue;
            }
          room = ggo_terminal_measure_room (ggo_rules_get_terminal (self->rules, node),
                                            &items[i].cursor, &exact);
          prospect.takes_text = TRUE;
          prospect.room = MAX (prospect.room, room);
          prospect.room_is_exact &= exact;
        }
    }
  return prospect;
}

/* @ids has a number for each column: at first whether it is needed, and then its new one. */
static void
mark (guint32 *ids, Address address)
{
  if (address.column < END_OF_TEXT)
    ids[address.column] = TRUE;
}

static void
renumber (const guint32 *ids, Address *address)
{
  if (address->column < END_OF_TEXT)
    address->column = ids[address->column];
}

GgoChart *
ggo_chart_extract (GgoChart *self, guint32 *states, gsize n_states, GgoWork *work)
{
  g_autoptr (GgoChart) copy = ggo_chart_new (self->rules);
  g_autofree guint32 *ids = g_new0 (guint32, self->columns.length);
  g_autofree guint32 *new_states = g_new0 (guint32, n_states + 1);
  gsize n = 0;

  for (gsize i = 0; i < n_states && ggo_work_step (work, 1 + n); i++)
    for (const Item *item = get_items (self, states[i], &n), *end = item + n; item < end; item++)
      mark (ids, item->address);

  /* A column refers only to older ones. */
  for (guint32 column = self->columns.length; column-- > 0 && ggo_work_step (work, 1);)
    if (ids[column])
      for (const Entry *entry = get_entries (self, column, &n), *end = entry + n; entry < end;
           entry++)
        mark (ids, entry->resume.address);

  for (guint32 column = 0; column < self->columns.length && !work->failed; column++)
    if (ids[column])
      {
        const Entry *entries = get_entries (self, column, &n);

        ggo_work_step (work, 16 * n);
        g_array_append_vals (copy->new_entries, entries, (guint) n);
        for (gsize i = 0; i < n; i++)
          renumber (ids, &g_array_index (copy->new_entries, Entry, i).resume.address);
        ids[column] = add_new_column (copy, work);
      }

  for (gsize i = 0; i < n_states && !work->failed; i++)
    {
      const Item *items = get_items (self, states[i], &n);

      g_array_append_vals (copy->new_items, items, (guint) n);
      for (gsize j = 0; j < n; j++)
        renumber (ids, &g_array_index (copy->new_items, Item, j).address);
      new_states[i] = add_new_state (copy, work);
    }

  if (work->failed)
    return NULL;
  memcpy (states, new_states, n_states * sizeof *states);
  return g_steal_pointer (&copy);
}
