/* A guard says in which runs a value is needed, in terms of the indices of selects. */
#pragma once

#include "graph/op.h"

typedef uint32_t GgeGuard;

#define GGE_GUARD_ALWAYS 0
#define GGE_GUARD_NEVER UINT32_MAX

/* With an index: @a holds, and the index chooses @branch. Without: @a or @b holds. */
typedef struct
{
  GgeGuard a;
  GgeGuard b;
  const GgeStep *index;
  const GgeNode *select;
  int branch;
  bool holds; /* as last evaluated */
} GgeGuardTerm;

/* Guard n is term n - 1, and refers to lower guards only. All zeros is an empty set. */
typedef struct
{
  GgeGuardTerm *terms;
  size_t n_terms;
  size_t capacity;
} GgeGuards;

void gge_guards_clear (GgeGuards *guards);

/* Narrows *@guard to the runs in which @select takes @branch. */
bool gge_guards_narrow (GgeGuards *guards,
                        GgeGuard *guard,
                        const GgeNode *select,
                        const GgeStep *index,
                        int branch,
                        GgeError *error);

/* Widens *@guard to the runs in which @other holds. */
bool gge_guards_widen (GgeGuards *guards, GgeGuard *guard, GgeGuard other, GgeError *error);

/* Whether some one index, whatever its value, keeps @a and @b from both holding. */
bool gge_guards_exclude (GgeGuards *guards, GgeGuard a, GgeGuard b);

/* Reads the indices of a run. One that is missing counts as choosing no branch. */
bool gge_guards_evaluate (GgeGuards *guards, GgeError *error);

static inline bool
gge_guard_holds (const GgeGuards *guards, GgeGuard guard)
{
  return guard == GGE_GUARD_ALWAYS || guards->terms[guard - 1].holds;
}

/* Whether a value under @guard is sure to be there for one under @user. */
static inline bool
gge_guard_covers (GgeGuard guard, GgeGuard user)
{
  return guard == GGE_GUARD_ALWAYS || guard == user;
}
