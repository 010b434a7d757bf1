/* The arithmetic of reductions: how elements of any type are folded into running results. */
#pragma once

#include "graph/shape.h"

/* The most elements that one call takes. */
#define GGE_REDUCER_SPAN 1024
/* Shorter runs than this are slow, and give the same bits along as across. */
#define GGE_REDUCER_SHORT_RUN 16

typedef enum
{
  GGE_REDUCER_FLOAT_SUM,
  GGE_REDUCER_FLOAT_PRODUCT,
  GGE_REDUCER_FLOAT_MAX,
  GGE_REDUCER_INTEGER_SUM, /* wraps, as does the product */
  GGE_REDUCER_INTEGER_PRODUCT,
  GGE_REDUCER_INTEGER_MAX,
  GGE_REDUCER_INTEGER_MEAN, /* sums in double, so it does not wrap */
} GgeReducerKind;

typedef struct
{
  GgeReducerKind kind;
  bool reversed;    /* a maximum in the reverse order: a minimum */
  bool wants_index; /* the result is where the maximum first occurs */
  double divisor;   /* of sums: 1, or the count for a mean */
} GgeReducer;

typedef union
{
  double real;
  int64_t integer;
} GgeTotal;

/* Running results. A maximum keeps the position of its element at the same place in @indices. */
typedef struct
{
  GgeTotal *totals;
  int64_t *indices;
} GgeTotals;

/* @n elements of a view. */
typedef struct
{
  const GgeView *view;
  int64_t offset;
  int64_t stride;
  int64_t n;
} GgeReducerRun;

void gge_reducer_start (const GgeReducer *reducer, GgeTotals totals, int64_t n);

/* Folds all of @run, which starts at position @index, into the first of @totals. */
void gge_reducer_along (const GgeReducer *reducer,
                        GgeTotals totals,
                        const GgeReducerRun *run,
                        int64_t index);

/* Folds each element of @run, all at position @index, into a total of its own. */
void gge_reducer_across (const GgeReducer *reducer,
                         GgeTotals totals,
                         const GgeReducerRun *run,
                         int64_t index);

/* Folds @n totals of later elements into @totals. */
void gge_reducer_merge (const GgeReducer *reducer, GgeTotals totals, GgeTotals later, int64_t n);

/* Stores @n totals as the elements of the dense @out from @offset on. */
void gge_reducer_finish (const GgeReducer *reducer,
                         GgeTotals totals,
                         int64_t n,
                         const GgeView *out,
                         int64_t offset);
