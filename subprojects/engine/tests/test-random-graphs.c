/* Random graphs with views, selects and state, under random schedules, against plain loops. Plans
 * on the CPU and on a device, which lacks a kernel or memory, take turns at the same state. */
#include "device.h"

#include <math.h>

#define N_TERMS 48
#define N_OUTPUTS 3
#define N_INDICES 2
#define N_BRANCHES 3

typedef enum
{
  INPUT,
  CONSTANT,
  STATE,
  ADD,
  SUBTRACT,
  MAXIMUM,
  HALVE,
  TRANSPOSE,
  FLIP,
  CHOOSE,
  OVERWRITE,
  N_KINDS
} Kind;

typedef struct
{
  Kind kind;
  int args[N_BRANCHES];
  int index; /* of CHOOSE */
  GgeNode *node;
  float *values;
  bool live;
  int n_observations;
} Term;

typedef struct
{
  int64_t side;
  Term terms[N_TERMS];
  GgeNode *indices[N_INDICES];
  int32_t choices[N_INDICES];
  int outputs[N_OUTPUTS];
  uint64_t last_observed;
} Case;

static size_t
get_size (const Case *c)
{
  return sizeof (float) * (size_t) (c->side * c->side);
}

static void
fill (const Case *c, float *values, uint64_t *seed)
{
  for (int64_t i = 0; i < c->side * c->side; i++)
    values[i] = (float) random_below (seed, 2001) - 1000.5f;
}

static GgeNode *
build_node (Case *c, const Term *term)
{
  GgeNode *a = c->terms[term->args[0]].node;
  GgeNode *b = c->terms[term->args[1]].node;

  switch (term->kind)
    {
    case INPUT:
      return new_matrix ("x", c->side);
    case CONSTANT:
      return new_constant (GGE_TYPE_F32, (GgeShape){ 2, { c->side, c->side } }, term->values);
    case STATE:
      return new_state (c->side);
    case ADD:
      return FN (ADD, a, b);
    case SUBTRACT:
      return FN (SUBTRACT, a, b);
    case MAXIMUM:
      return FN (MAXIMUM, a, b);
    case HALVE:
      return FN (MULTIPLY, a, new_number (0.5f));
    case TRANSPOSE:
      return transpose (a);
    case FLIP:
      return apply (&gge_op_slice, &(GgeSliceParams){ 0, INT64_MAX, INT64_MIN, -1 }, NODES (a));
    case CHOOSE:
      return SELECT (c->indices[term->index], a, b, c->terms[term->args[2]].node);
    default:
      return WRITE (a, b, new_position (0));
    }
}

static void
build (Case *c, uint64_t *seed)
{
  int version = STATE;

  c->indices[0] = new_index ("0");
  c->indices[1] = new_index ("1");
  for (int i = 0; i < N_TERMS; i++)
    {
      Term *term = &c->terms[i];

      term->kind = i < ADD ? (Kind) i : (Kind) (ADD + random_below (seed, N_KINDS - ADD));
      for (int j = 0; i > 0 && j < N_BRANCHES; j++)
        term->args[j] =
            i - 1 - (int) random_below (seed, random_below (seed, 3) ? GGE_MIN (i, 5) : i);
      term->index = (int) random_below (seed, N_INDICES);
      if (term->kind == OVERWRITE)
        {
          term->args[0] = version;
          version = i;
        }

      term->values = calloc (1, get_size (c));
      CHECK (term->values);
      if (term->kind == CONSTANT)
        fill (c, term->values, seed);
      term->node = build_node (c, term);
    }

  for (int i = 0; i < N_OUTPUTS; i++)
    c->outputs[i] = N_TERMS - 1 - (int) random_below (seed, 12);
}

static float
evaluate_element (const Case *c, const Term *term, int64_t row, int64_t column)
{
  const float *a = c->terms[term->args[0]].values;
  const float *b = c->terms[term->args[1]].values;
  int64_t at = row * c->side + column;

  switch (term->kind)
    {
    case ADD:
      return a[at] + b[at];
    case SUBTRACT:
      return a[at] - b[at];
    case MAXIMUM:
      return fmaxf (a[at], b[at]);
    case HALVE:
      return a[at] * 0.5f;
    case TRANSPOSE:
      return a[column * c->side + row];
    case FLIP:
      return a[(c->side - 1 - row) * c->side + column];
    case CHOOSE:
      return c->terms[term->args[c->choices[term->index]]].values[at];
    default:
      return b[at];
    }
}

static void
evaluate (Case *c)
{
  for (Term *term = c->terms; term < c->terms + N_TERMS; term++)
    {
      term->live = false;
      term->n_observations = 0;
      for (int64_t i = 0; term->kind >= ADD && i < c->side * c->side; i++)
        term->values[i] = evaluate_element (c, term, i / c->side, i % c->side);
    }

  for (int i = 0; i < N_OUTPUTS; i++)
    c->terms[c->outputs[i]].live = true;
  for (int i = N_TERMS - 1; i >= ADD; i--)
    {
      const Term *term = &c->terms[i];

      if (!term->live)
        continue;
      c->terms[term->args[term->kind == CHOOSE ? c->choices[term->index] : 0]].live = true;
      if (term->kind <= MAXIMUM || term->kind == OVERWRITE)
        c->terms[term->args[1]].live = true;
    }
}

static void
check_values (const Case *c, const float *actual, const float *expected)
{
  for (int64_t i = 0; i < c->side * c->side; i++)
    CHECK (actual[i] == expected[i]);
}

static bool
wants (const GgeNode *node, void *data)
{
  return node->shape.rank == 2 && node->serial % 5 == 0;
}

static bool
observe (const GgeNode *node, GgeType type, GgeBuffer *value, void *data)
{
  Case *c = data;
  Term *term = c->terms;

  while (term->node != node)
    term++;
  check_values (c, value->data, term->values);
  term->n_observations++;

  CHECK (node->serial > c->last_observed);
  c->last_observed = node->serial;
  return true;
}

static void
check_state (const Case *c)
{
  GgePlan *reader = try_plan ((GgePlanOptions){ 0 }, NODES (c->terms[STATE].node));
  GgeBuffer *copy;

  CHECK (reader && gge_plan_run (reader, NULL, &copy, &(GgeControl){ 0 }, NULL, &failure));
  check_values (c, copy->data, c->terms[STATE].values);
  gge_buffer_unref (copy);
  gge_plan_free (reader);
}

static void
run_and_check (Case *c, GgeGraph *graph, GgePlan *plan, bool observed, uint64_t *seed)
{
  GgeControl control = { .n_threads = 1 + (int) random_below (seed, 4), .data = c };
  const void *inputs[N_INDICES + 1];
  GgeBuffer *outputs[N_OUTPUTS];
  const Term *last_write = NULL;

  control.shuffle = random_below (seed, 4) ? *seed : 0;
  for (int i = 0; i < N_INDICES; i++)
    c->choices[i] = (int32_t) random_below (seed, N_BRANCHES);
  fill (c, c->terms[INPUT].values, seed);
  evaluate (c);

  for (size_t i = 0; i < graph->n_inputs; i++)
    if (graph->inputs[i] == c->terms[INPUT].node)
      inputs[i] = c->terms[INPUT].live ? c->terms[INPUT].values : NULL;
    else
      inputs[i] = &c->choices[graph->inputs[i] == c->indices[1]];

  c->last_observed = 0;
  CHECK (gge_plan_run (plan, inputs, outputs, &control, observe, &failure));

  for (int i = 0; i < N_OUTPUTS; i++)
    {
      check_values (c, outputs[i]->data, c->terms[c->outputs[i]].values);
      gge_buffer_unref (outputs[i]);
    }
  for (const Term *term = c->terms; term < c->terms + N_TERMS; term++)
    {
      CHECK (term->n_observations == (observed && term->live && wants (term->node, NULL)));
      if (term->kind == OVERWRITE && term->live)
        last_write = term;
    }

  if (last_write)
    memcpy (c->terms[STATE].values, last_write->values, get_size (c));
  if (!summarize (plan).device)
    check_state (c);
}

static void
test_case (uint64_t seed, int64_t side)
{
  Case c = { .side = side };
  GgeNode *outputs[N_OUTPUTS];
  GgeGraph *graph;

  build (&c, &seed);
  for (int i = 0; i < N_OUTPUTS; i++)
    outputs[i] = c.terms[c.outputs[i]].node;
  graph = gge_graph_new (outputs, N_OUTPUTS, &failure);
  CHECK (graph);

  for (int variant = 0; variant < 6; variant++)
    {
      const GgeOp *lacks[] = { NULL, &gge_ops_elementwise[GGE_FN_MAXIMUM], &gge_op_fused,
                               &gge_op_copy, &gge_op_write };
      GgePlanOptions options = {
        ON_TEST_DEVICE,
        .no_fusion = variant / 2 == 1,
        .no_folding = variant / 2 == 1,
        .wants = variant / 2 == 2 ? wants : NULL,
      };
      GgePlan *plan;

      if (variant % 2 == 1)
        options.backends = NULL;
      bench.declined = lacks[random_below (&seed, GGE_N_ELEMENTS (lacks))];
      bench.memory_size = gge_round_up ((int64_t) get_size (&c), GGE_DEVICE_ALIGNMENT)
                          << (3 + random_below (&seed, 4));
      plan = gge_plan_new (graph, &options, &(GgeControl){ 0 }, &failure);
      CHECK (plan);
      for (int run = 0; run < 3; run++)
        run_and_check (&c, graph, plan, options.wants, &seed);
      gge_plan_free (plan);
    }

  gge_graph_unref (graph);
  for (int i = 0; i < N_TERMS; i++)
    free (c.terms[i].values);
  drop_nodes ();
}

int
main (void)
{
  /* Steps that share tasks, steps with a task each, and steps of many tiles. */
  for (uint64_t seed = 0; seed < 400; seed++)
    test_case (seed, 3);
  for (uint64_t seed = 400; seed < 460; seed++)
    test_case (seed, 64);
  for (uint64_t seed = 460; seed < 463; seed++)
    test_case (seed, 400);

  CHECK (gge_buffer_get_total_size () == 0);
  return 0;
}
