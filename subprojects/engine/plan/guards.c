#include "plan/guards.h"

#include "base/i18n.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void
gge_guards_clear (GgeGuards *guards)
{
  free (guards->terms);
  *guards = (GgeGuards){ 0 };
}

static bool
add_term (GgeGuards *guards, GgeGuard *guard, GgeGuardTerm term, GgeError *error)
{
  if (!gge_reserve (&guards->terms, &guards->capacity, guards->n_terms + 1, sizeof term, error))
    return false;

  guards->terms[guards->n_terms++] = term;
  *guard = (GgeGuard) guards->n_terms;
  return true;
}

bool
gge_guards_narrow (GgeGuards *guards,
                   GgeGuard *guard,
                   const GgeNode *select,
                   const GgeStep *index,
                   int branch,
                   GgeError *error)
{
  GgeGuardTerm term = { .a = *guard, .index = index, .select = select, .branch = branch };

  return add_term (guards, guard, term, error);
}

/* Whether @inner is by its form no wider than @outer. */
static bool
implies (const GgeGuards *guards, GgeGuard inner, GgeGuard outer)
{
  const GgeGuardTerm *in, *out;

  if (gge_guard_covers (outer, inner) || inner == GGE_GUARD_NEVER)
    return true;
  if (inner == GGE_GUARD_ALWAYS || outer == GGE_GUARD_NEVER)
    return false;

  in = &guards->terms[inner - 1];
  out = &guards->terms[outer - 1];
  if (in->index && in->a == outer)
    return true;
  if (!out->index)
    return out->a == inner || out->b == inner;

  /* The same branch of another select on the same index. */
  return in->index == out->index && in->branch == out->branch && gge_guard_covers (out->a, in->a);
}

bool
gge_guards_widen (GgeGuards *guards, GgeGuard *guard, GgeGuard other, GgeError *error)
{
  if (implies (guards, *guard, other))
    *guard = other;
  else if (!implies (guards, other, *guard))
    return add_term (guards, guard, (GgeGuardTerm){ .a = *guard, .b = other }, error);
  return true;
}

/* Whether @a and @b might both hold if @index chose @branch, and the others whatever it takes. */
static bool
might_both_hold (GgeGuards *guards, GgeGuard a, GgeGuard b, const GgeStep *index, int branch)
{
  for (size_t i = 0; i < a || i < b; i++)
    {
      GgeGuardTerm *term = &guards->terms[i];

      if (term->index)
        term->holds =
            gge_guard_holds (guards, term->a) && (term->index != index || term->branch == branch);
      else
        term->holds = gge_guard_holds (guards, term->a) || gge_guard_holds (guards, term->b);
    }
  return gge_guard_holds (guards, a) && gge_guard_holds (guards, b);
}

/* The usual case, which needs no search: @a and @b are narrowed from two branches of one index. */
static bool
part_at_a_select (const GgeGuards *guards, GgeGuard a, GgeGuard b)
{
  const GgeGuardTerm *last[2] = { NULL, NULL };

  while (a != b)
    {
      GgeGuard *later = a > b ? &a : &b;
      const GgeGuardTerm *term = &guards->terms[*later - 1];

      if (!term->index)
        return false;
      last[later == &b] = term;
      *later = term->a;
    }

  return last[0] && last[1] && last[0]->index == last[1]->index &&
         last[0]->branch != last[1]->branch;
}

bool
gge_guards_exclude (GgeGuards *guards, GgeGuard a, GgeGuard b)
{
  const GgeStep *tried = NULL;

  if (a == b || a == GGE_GUARD_ALWAYS || b == GGE_GUARD_ALWAYS)
    return false;

  if (part_at_a_select (guards, a, b))
    return true;

  /* The select that tells them apart is most likely the last one before them. */
  for (size_t i = a < b ? a : b; i-- > 0;)
    {
      const GgeGuardTerm *term = &guards->terms[i];
      int n_branches = term->index ? term->select->n_inputs - 1 : 0;
      int branch = 0;

      if (!term->index || term->index == tried)
        continue;
      tried = term->index;

      /* Another select on the same index may have more branches. */
      for (size_t j = 0; j < guards->n_terms; j++)
        if (guards->terms[j].index == tried && guards->terms[j].branch >= n_branches)
          n_branches = guards->terms[j].branch + 1;

      while (branch < n_branches && !might_both_hold (guards, a, b, tried, branch))
        branch++;
      if (branch == n_branches)
        return true;
    }
  return false;
}

/* A constant from a file may be unaligned. */
static int64_t
read_index (const GgeView *view)
{
  int64_t wide;
  int32_t narrow;

  if (view->type == GGE_TYPE_I64)
    {
      memcpy (&wide, view->data, sizeof wide);
      return wide;
    }
  memcpy (&narrow, view->data, sizeof narrow);
  return narrow;
}

bool
gge_guards_evaluate (GgeGuards *guards, GgeError *error)
{
  for (size_t i = 0; i < guards->n_terms; i++)
    {
      GgeGuardTerm *term = &guards->terms[i];
      int64_t choice;

      term->holds = gge_guard_holds (guards, term->a);
      if (!term->index)
        term->holds = term->holds || gge_guard_holds (guards, term->b);
      else if (!term->holds || !term->index->out.data)
        term->holds = false;
      else
        {
          choice = read_index (&term->index->out);
          if (choice < 0 || choice >= term->select->n_inputs - 1)
            return gge_error_set (error, GGE_ERROR_RANGE,
                                  _ ("select: index %" PRId64 " is out of range for %d branches"),
                                  choice, term->select->n_inputs - 1);
          term->holds = choice == term->branch;
        }
    }
  return true;
}
