/* The descriptor of an operator, and the step: one application of it inside a plan. */
#pragma once

#include "base/memory.h"
#include "graph/node.h"
#include "runtime/worker.h"

typedef struct GgeStep GgeStep;
typedef struct GgeProgram GgeProgram;

typedef enum
{
  /* The kernel writes F32 if the node has any float type; the plan adds the cast. */
  GGE_OP_F32_RESULT = 1 << 0,
  /* The kernel hands all of an F32 result to gge_epilogue_apply(), so elementwise
   * operators can be fused behind it. */
  GGE_OP_EPILOGUE = 1 << 1,
  /* Input 0 is a version of state, and the result is that same memory. */
  GGE_OP_WRITES_STATE = 1 << 2,
  /* Never folded, and never merged with an equal node. */
  GGE_OP_OPAQUE = 1 << 3,
  /* The result may be the very memory of a dense input of the same shape and type. */
  GGE_OP_IN_PLACE = 1 << 4,
} GgeOpFlags;

/* What a kernel asks of an input. The plan adds a copy or a cast where it is not so.
 * Without any flag an input has its own type and any strides, and is aligned. */
typedef enum
{
  GGE_NEED_F32 = 1 << 0,   /* real types arrive as F32; others stay as they are */
  GGE_NEED_ROWS = 1 << 1,  /* gge_view_has_rows() */
  GGE_NEED_DENSE = 1 << 2, /* gge_view_is_dense() */
  /* The kernel, or its packing, can read a constant at any address, as files hold them. */
  GGE_ACCEPT_UNALIGNED = 1 << 3,
} GgeNeeds;

#define GGE_MAX_NEEDS 6

struct GgeOp
{
  const char *name;
  /* Parameters are plain bytes, compared with memcmp() to find equal nodes. */
  size_t params_size;
  GgeOpFlags flags;
  int variant;                  /* tells apart operators that share their functions */
  uint8_t needs[GGE_MAX_NEEDS]; /* GgeNeeds by input; the last entry serves all later ones */

  /* The shape rule. Checks node->inputs and node->params, may normalise the latter, and
   * sets node->type and node->shape. node->block_axis is the last axis unless set here. */
  bool (*infer) (GgeNode *node, GgeError *error);

  /* Views only, in place of prepare. Sets out->strides, and @offset in elements from
   * in->data. Returns false if that takes a dense copy of the input first. */
  bool (*view) (const void *params, const GgeView *in, GgeView *out, int64_t *offset);

  /* Estimated nanoseconds on one core. If NULL, it follows from the bytes moved. */
  double (*cost) (const GgeStep *step);

  /* The CPU's tiling and kernels: calls gge_step_add_stage(). Data pointers are not valid
   * yet, and change from run to run. Not called if the result is empty. The tiling depends
   * on the step alone, never on threads, and the result's bits not even on the tiling. */
  bool (*prepare) (GgeStep *step, GgeError *error);

  /* Optional, for operators defined outside the engine. Finalize is called once for each
   * gge_node_new() that succeeded. */
  const char *(*get_name) (const void *params);
  void (*finalize) (void *params);
};

/* Computes one tile. Tiles of a stage run in any order, on any threads. Aim at no more than
 * GGE_TILE_NS; a tile that cannot be so short calls gge_worker_should_stop() that often. */
typedef void (*GgeTileFunc) (const GgeStep *step, int64_t tile, GgeWorker *worker);

#define GGE_TILE_NS 500000
/* Work shorter than this is not worth handing to another thread. */
#define GGE_MIN_TILE_NS 8000
#define GGE_MAX_STAGES 3

typedef struct
{
  GgeTileFunc run;
  int64_t n_tiles;
} GgeStage;

struct GgeStep
{
  GgeStep **inputs; /* read them with gge_step_input() */
  void *data;       /* the operator's own, from gge_step_alloc() */
  GgeView out;      /* dense, for all but views */
  const GgeOp *op;
  const void *params;
  int n_inputs;

  /* Fused elementwise work, or NULL. Its operands follow the step's own in @inputs. */
  const GgeProgram *epilogue;
  void *epilogue_data;

  /* Not NULL if @out is the same in every run: the memory that @out lies in, and at which
   * byte. If that is lazy, @out has data only for the steps that do not read it by themselves. */
  GgeBuffer *constant;
  int64_t constant_offset;

  /* How many threads the plan was prepared for, or 0 before prepare. A hint for the size of
   * tiles, on which neither the cost nor any bit of the result may depend. */
  int n_threads;

  /* Set by prepare, as needed. */
  size_t scratch_size;   /* of worker->scratch */
  size_t shared_size;    /* of @shared, which carries data from one stage to the next */
  size_t packed_size;    /* packings only: the bytes at out.data */
  bool on_caller;        /* run alone, on the thread that called gge_plan_run() */
  bool reads_lazy_input; /* input 0 is lazy, and tiles use gge_step_read_input() on it */
  void (*destroy) (GgeStep *step);

  void *shared;
  GgeStage stages[GGE_MAX_STAGES];
  int n_stages;

  /*< private >*/
  GgeRegion *region;
  struct GgePackRequest *pack_requests;
};

/* Asks that an input be replaced by its packed form. */
typedef struct GgePackRequest
{
  struct GgePackRequest *next;
  const GgeOp *packing;
  void *params;
  int input;
} GgePackRequest;

static inline const GgeView *
gge_step_input (const GgeStep *step, int index)
{
  return &step->inputs[index]->out;
}

/* Reads @size bytes of input 0 from its file, @start bytes from where its data would begin.
 * If that fails, so does the run. */
bool
gge_step_read_input (const GgeStep *step, int64_t start, size_t size, void *to, GgeWorker *worker);

/* Zeroed memory that lives as long as the plan. */
void *gge_step_alloc (GgeStep *step, size_t size, GgeError *error);

/* Adds tiles that start when all of the previous stage's have ended. */
void gge_step_add_stage (GgeStep *step, GgeTileFunc run, int64_t n_tiles);

/* How many of @n_items, at about @item_ns each, make a good tile; at least 1. */
int64_t gge_tile_length (int64_t n_items, double item_ns);

/* Has input @index rearranged for the kernel. A packing is an operator with one input and
 * no shape rule, whose prepare sets packed_size. Once the plan runs, the input's data
 * pointer leads to the packed bytes, aligned to 64; the rest of its view is as before.
 *
 * A constant is packed once, and shared by all plans that ask for the same packing with
 * equal @params. Anything else is packed in each run, once for all steps that ask. */
bool gge_step_pack_input (GgeStep *step,
                          int index,
                          const GgeOp *packing,
                          const void *params,
                          GgeError *error);

double gge_step_get_cost (const GgeStep *step);
const char *gge_step_get_op_name (const GgeStep *step);
