/* From a tree to a nondeterministic automaton, and by its subsets to a deterministic one. */
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/regex/ggo-character-set-private.h"
#include "ggml-gobject/text/grammar/regex/ggo-regex-tree-private.h"

#define MAX_NODES (2 * GGO_MAX_AUTOMATON_STATES)

typedef enum
{
  ACCEPT,
  ACCEPT_REST, /* takes any character, and stays */
  READ,
  FORK,
  AT_START,
  AT_END,
} Kind;

/* Nodes ACCEPT and ACCEPT_REST are of those kinds. */
typedef struct
{
  Kind kind;
  guint32 next, other;
  const GArray *set;
  guint32 visits[2]; /* the last closure that came here, before and after a $ */
} Node;

typedef struct
{
  GgoAutomata *automata;
  GgoWork *work;
  const char *pattern;
  GArray *everything;
  GArray *nodes;

  guint32 n_closures;
  GArray *stack, *closure;
  GgoInterner subsets;
  GgoInterner kernels; /* the subsets before their closure, which many edges share */
  GArray *kernel_states;
} Compiler;

#define NODE(compiler, id) (&g_array_index ((compiler)->nodes, Node, id))

static guint32
add_node (Compiler *self, Node node)
{
  if (self->nodes->len == MAX_NODES)
    ggo_work_fail (
        self->work, GGO_ERROR_LIMIT,
        _ ("With its repeats written out, the regular expression “%.200s” is longer than "
           "the limit of %d"),
        self->pattern, MAX_NODES);
  ggo_work_step (self->work, 4);
  g_array_append_val (self->nodes, node);
  return self->nodes->len - 1;
}

static guint32
add_fork (Compiler *self, guint32 next, guint32 other)
{
  return add_node (self, (Node){ FORK, .next = next, .other = other });
}

static guint32 build (Compiler *self, const GgoRegexNode *tree, guint32 next);

static guint32
build_repeat (Compiler *self, const GgoRegexNode *tree, guint32 next)
{
  guint32 start = next, n_needed = tree->min;

  if (tree->max == GGO_UNBOUNDED)
    {
      guint32 loop = add_fork (self, next, next), body = build (self, tree->last_child, loop);

      NODE (self, loop)->other = body;
      start = n_needed > 0 ? body : loop;
      n_needed -= n_needed > 0;
    }
  else
    for (guint32 i = tree->min; i < tree->max && !self->work->failed; i++)
      start = add_fork (self, next, build (self, tree->last_child, start));

  for (guint32 i = 0; i < n_needed && !self->work->failed; i++)
    start = build (self, tree->last_child, start);
  return start;
}

/* Returns the node that matches @tree and goes on to @next. */
static guint32
build (Compiler *self, const GgoRegexNode *tree, guint32 next)
{
  guint32 start = next;

  if (!ggo_work_step (self->work, 2))
    return next;

  switch (tree->kind)
    {
    case GGO_REGEX_SET:
      return add_node (self, (Node){ READ, .next = next, .set = tree->set });
    case GGO_REGEX_SEQUENCE:
      for (const GgoRegexNode *child = tree->last_child; child != NULL; child = child->previous)
        start = build (self, child, start);
      return start;
    case GGO_REGEX_CHOICE:
      start = build (self, tree->last_child, next);
      for (const GgoRegexNode *child = tree->last_child->previous; child != NULL;
           child = child->previous)
        start = add_fork (self, start, build (self, child, next));
      return start;
    case GGO_REGEX_REPEAT:
      return build_repeat (self, tree, next);
    case GGO_REGEX_START:
      return add_node (self, (Node){ AT_START, .next = next });
    case GGO_REGEX_END:
      return add_node (self, (Node){ AT_END, .next = next });
    default:
      ggo_work_fail (
          self->work, GGO_ERROR_UNSUPPORTED,
          _ ("Cannot use the regular expression “%.200s”: lookahead is supported only at "
             "its start, after “^”"),
          self->pattern);
      return next;
    }
}

/* The state for all that can be reached from @kernel without reading. */
static guint32
add_closure (Compiler *self, const guint32 *kernel, gsize length, gboolean at_start)
{
  GArray *stack = self->stack, *closure = self->closure;

  self->n_closures++;
  stack->len = closure->len = 0;
  for (gsize i = 0; i < length; i++)
    ggo_words_add (stack, 2 * kernel[i]);

  while (stack->len > 0 && ggo_work_step (self->work, 2))
    {
      guint32 entry = ggo_words_pop (stack), at_end = entry % 2;
      Node *node = NODE (self, entry / 2);

      if (node->visits[at_end] == self->n_closures)
        continue;
      node->visits[at_end] = self->n_closures;

      /* Nothing else matters any more, and telling such states apart would multiply them. */
      if (node->kind == ACCEPT_REST && !at_end)
        return ggo_interner_add (&self->subsets, (guint32[]){ ACCEPT_REST }, 1);

      if (node->kind == ACCEPT || node->kind == ACCEPT_REST)
        ggo_words_add (closure, ACCEPT);
      else if (node->kind == READ && !at_end)
        ggo_words_add (closure, entry / 2);
      else if (node->kind == FORK || node->kind == AT_END || (node->kind == AT_START && at_start))
        ggo_words_add (stack, 2 * node->next + (at_end || node->kind == AT_END));
      if (node->kind == FORK)
        ggo_words_add (stack, 2 * node->other + at_end);
    }

  ggo_work_step (self->work, closure->len);
  return ggo_interner_add (&self->subsets, closure->data,
                           ggo_sort_rows (closure->data, closure->len, 1, self->work));
}

static guint32
find_state (Compiler *self, const guint32 *kernel, gsize length)
{
  guint32 id = ggo_interner_add (&self->kernels, kernel, length);

  if (id == self->kernel_states->len)
    ggo_words_add (self->kernel_states, add_closure (self, kernel, length, FALSE));
  return ggo_words_at (self->kernel_states, id);
}

/* Goes through the characters in runs that all nodes of @subset treat alike. */
static void
add_edges (Compiler *self, const guint32 *subset, gsize length)
{
  g_autofree guint32 *positions = g_new0 (guint32, 2 * length + 1);
  guint32 *kernel = positions + length;

  for (gunichar c = 0, last; c <= GGO_MAX_CHARACTER && ggo_work_step (self->work, 1 + length);
       c = last + 1)
    {
      gsize n_targets = 0;

      last = GGO_MAX_CHARACTER;
      for (gsize i = 0; i < length; i++)
        {
          const Node *node = NODE (self, subset[i]);
          const GgoRange *range;

          if (node->kind == ACCEPT || positions[i] == node->set->len)
            continue;
          if (g_array_index (node->set, GgoRange, positions[i]).last < c &&
              ++positions[i] == node->set->len)
            continue;

          range = &g_array_index (node->set, GgoRange, positions[i]);
          last = MIN (last, range->first <= c ? range->last : range->first - 1);
          if (range->first <= c)
            kernel[n_targets++] = node->next;
        }
      if (n_targets > 0)
        ggo_automata_add_edge (self->automata, c, last, find_state (self, kernel, n_targets));
    }
}

static const GgoAutomaton *
compile_tree (Compiler *self, const GgoRegexNode *tree, gboolean skips_start, gboolean skips_end)
{
  guint32 start;

  self->nodes->len = self->kernel_states->len = 0;
  add_node (self, (Node){ .kind = ACCEPT });
  add_node (self, (Node){ ACCEPT_REST, .next = ACCEPT_REST, .set = self->everything });
  start = build (self, tree, skips_end ? ACCEPT_REST : ACCEPT);
  if (skips_start)
    {
      guint32 any = add_node (self, (Node){ READ, .set = self->everything });

      start = add_fork (self, start, any);
      NODE (self, any)->next = start;
    }

  add_closure (self, &start, 1, TRUE);
  for (guint32 state = 0; state < self->subsets.length; state++)
    {
      gsize length;
      const guint32 *subset = ggo_interner_get (&self->subsets, state, &length);

      if (!ggo_automata_add_state (self->automata, length > 0 && subset[0] <= ACCEPT_REST))
        break;
      add_edges (self, subset, length);
    }

  ggo_interner_clear (&self->subsets);
  ggo_interner_clear (&self->kernels);
  return ggo_automata_finish (self->automata);
}

/* Cuts the lookaheads that stand at the start of the text out of @root, and returns what they let
 * through. Each is a condition on the whole text. */
static const GgoAutomaton *
take_lookaheads (Compiler *self, GgoRegexNode *root, GgoRegexMode mode)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  const GgoAutomaton *result = self->automata->anything;
  gboolean anchored = mode == GGO_REGEX_WHOLE;

  if (root->last_child->previous != NULL)
    return result;
  for (GgoRegexNode *part = root->last_child->last_child; part != NULL; part = part->previous)
    g_ptr_array_add (parts, part);

  for (guint i = parts->len; i-- > 0;)
    {
      GgoRegexNode *part = parts->pdata[i];
      const GgoAutomaton *condition;

      if (part->kind == GGO_REGEX_START)
        {
          anchored = TRUE;
          continue;
        }
      if (!anchored || (part->kind != GGO_REGEX_IF && part->kind != GGO_REGEX_UNLESS))
        break;

      condition = compile_tree (self, part->last_child, FALSE, TRUE);
      result = part->kind == GGO_REGEX_IF
                   ? ggo_automata_intersect (self->automata, result, condition)
                   : ggo_automata_subtract (self->automata, result, condition);
      part->kind = GGO_REGEX_START;
    }
  return result;
}

const GgoAutomaton *
ggo_regex_compile (GgoAutomata *automata, const char *pattern, gsize length, GgoRegexMode mode)
{
  g_autoptr (GPtrArray) tree = NULL;
  GgoRegexNode *root = ggo_regex_parse (pattern, length, &tree, automata->work);
  g_autoptr (GArray) everything = ggo_character_set_new ();
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  g_autoptr (GArray) stack = ggo_words_new (), closure = ggo_words_new ();
  g_autoptr (GArray) kernel_states = ggo_words_new ();
  Compiler self = {
    .automata = automata,
    .work = automata->work,
    .pattern = pattern,
    .everything = everything,
    .nodes = nodes,
    .stack = stack,
    .closure = closure,
    .kernel_states = kernel_states,
  };
  gboolean anywhere = mode == GGO_REGEX_ANYWHERE;
  const GgoAutomaton *conditions;

  ggo_character_set_add (everything, 0, GGO_MAX_CHARACTER);
  conditions = take_lookaheads (&self, root, mode);
  return ggo_automata_intersect (automata, conditions,
                                 compile_tree (&self, root, anywhere, anywhere));
}
