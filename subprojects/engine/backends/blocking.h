/* Cuts a matmul step into calls of a library's matrix product, each under a millisecond.
 *
 * A block is some rows by some columns of one batch's result. One thread takes it through the
 * depth, slab by slab, and polls the abort callback in between. None of the sizes depends on the
 * number of threads, so the result does not either. */
#pragma once

#include "backends/loader.h"
#include "ops/matmul/matmul-shape.h"

/* How the part of an operand that one call needs, its panel, lies in memory. */
typedef struct
{
  bool in_place;    /* or else converted into scratch */
  bool along_depth; /* whether the depth is the contiguous axis, or the lines are */
  int64_t stride;   /* of the other axis */
  GgeType type;     /* that the library takes */
} GgePanelLayout;

/* A range of @total cut into parts of @length; only the last may be shorter. */
typedef struct
{
  int64_t total;
  int64_t length;
  int64_t n_parts;
} GgeCut;

/* One call: C = A B for the first slab, and C += A B for the others. */
typedef struct
{
  int64_t batch;
  int64_t first_row;
  int64_t first_column;
  int64_t first_depth;
  int64_t n_rows;
  int64_t n_columns;
  int64_t depth;
  const void *a;
  const void *b; /* NULL if B is packed */
  float *c;      /* its rows are shape.n apart */
  void *scratch; /* the back end's own, aligned to 64 */
} GgeBlockCall;

/* Called inside gge_loader_enter(). Returns NULL, or what went wrong. */
typedef const char *(*GgeBlockFunc) (const GgeStep *step, const GgeBlockCall *call);

typedef struct
{
  GgeMatmulShape shape;
  GgeCut rows;
  GgeCut columns;
  GgeCut slabs;
  GgePanelLayout a;
  GgePanelLayout b;
  bool b_is_packed;

  /*< private >*/
  int64_t tile_blocks;
  GgeLoader *loader;
  GgeBlockFunc multiply;
} GgeBlocking;

/* A library's speed, in nanoseconds on one core. */
typedef struct
{
  double call;
  double product; /* a multiplication with its addition */
  double a;       /* an element of A, in each call */
  double b;
  double streamed; /* an element of the matrix, where the other side is one line */
} GgeBlockSpeed;

static inline int64_t
gge_cut_get_length (const GgeCut *cut, int64_t part)
{
  return part + 1 < cut->n_parts ? cut->length : cut->total - part * cut->length;
}

/* Why no library takes @step as a product, or NULL. */
const char *gge_blocking_decline (const GgeStep *step);

/* What a library does about the layout of its operands. */
typedef enum
{
  /* It copies both panels in each call, so their strides do not matter. */
  GGE_BLOCKING_COPIES,
  /* It reads them where they lie. So scattered panels are gathered for it, and the back end packs
   * a constant B, in blocks that depend on B alone so that plans can share them. */
  GGE_BLOCKING_PACKS,
} GgeBlockingStyle;

/* The library takes B as @type: F32, BF16 or I8. So it does A, but bytes keep their own type. */
void
gge_blocking_init (GgeBlocking *self, const GgeStep *step, GgeBlockingStyle style, GgeType type);

double
gge_blocking_get_cost (const GgeBlocking *self, const GgeStep *step, const GgeBlockSpeed *speed);

/* Makes @self the step's data, and adds its tiles. They end with the step's epilogue. */
void gge_blocking_add_stage (GgeBlocking *self,
                             GgeStep *step,
                             GgeLoader *loader,
                             GgeBlockFunc multiply,
                             size_t scratch_size);

/* Whether a library can be handed pointers into @input. */
bool gge_step_is_aligned_f32 (const GgeStep *input);

/* For panels of @operand, which is @input, of @type and up to @n_lines by @depth. */
GgePanelLayout gge_panel_layout_choose (const GgeStep *input,
                                        const GgeMatmulOperand *operand,
                                        GgeType type,
                                        int64_t n_lines,
                                        int64_t depth);

/* The scratch that such a panel needs, a multiple of 64 bytes. */
size_t gge_panel_get_scratch_size (const GgePanelLayout *layout, int64_t n_lines, int64_t depth);

typedef struct
{
  int64_t batch;
  int64_t first_line;
  int64_t n_lines;
  int64_t first_depth;
  int64_t depth;
} GgePanel;

const void *gge_panel_read (const GgePanel *panel,
                            const GgePanelLayout *layout,
                            const GgeView *view,
                            const GgeMatmulOperand *operand,
                            void *scratch);
