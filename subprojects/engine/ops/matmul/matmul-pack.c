/* The packings that matmul asks for: B as panels, and A as 8-bit activations. */
#include "ops/matmul/matmul-private.h"
#include "ops/support/access.h"

/* A tile of a packing is a range of pieces. A piece is some lines of one matrix, through a
 * stretch of the depth. */
typedef struct
{
  int64_t piece_lines;
  int64_t piece_depth;
  int64_t n_stretches;
  int64_t pieces_per_matrix;
  int64_t n_pieces;
  int64_t tile_pieces;
} Tiling;

typedef struct
{
  int64_t matrix;
  int64_t first_line;
  int64_t n_lines;
  int64_t first_depth;
  int64_t depth;
  int64_t offset; /* of its first element in the source */
} Piece;

/* A source that is read along its lines is taken in long stretches; any other in wide ones. */
#define LONG_DEPTH 16384
#define WIDE_DEPTH 16
#define WIDE_LINES 256

/* A piece of a lazy source is read into scratch memory, and packed while it is in the cache. */
#define READ_SIZE ((int64_t) 128 << 10)

/* Packing writes fresh pages. */
#define PACK_BYTES_PER_NS 4.0
#define ACTIVATION_NS 0.2

static bool
add_tiles (GgeStep *step,
           GgeTileFunc run,
           int64_t piece_lines,
           int64_t piece_depth,
           double element_ns,
           GgeError *error)
{
  const GgeMatmulOperand *operand = step->params;
  Tiling *t = gge_step_alloc (step, sizeof *t, error);

  if (!t)
    return false;

  t->piece_lines = GGE_MIN (piece_lines, operand->n_lines);
  t->piece_depth = GGE_MIN (piece_depth, operand->depth);
  t->n_stretches = gge_div_ceil (operand->depth, t->piece_depth);
  t->pieces_per_matrix = gge_div_ceil (operand->n_lines, t->piece_lines) * t->n_stretches;
  t->n_pieces = gge_matmul_operand_count_batches (operand) * t->pieces_per_matrix;
  t->tile_pieces =
      gge_tile_length (t->n_pieces, 20 + (double) (t->piece_lines * t->piece_depth) * element_ns);

  step->data = t;
  gge_step_add_stage (step, run, gge_div_ceil (t->n_pieces, t->tile_pieces));
  return true;
}

static Piece
get_piece (const GgeStep *step, int64_t index)
{
  const GgeMatmulOperand *operand = step->params;
  const Tiling *t = step->data;
  Piece piece = {
    .matrix = index / t->pieces_per_matrix,
    .first_line = index % t->pieces_per_matrix / t->n_stretches * t->piece_lines,
    .first_depth = index % t->n_stretches * t->piece_depth,
  };

  piece.n_lines = GGE_MIN (t->piece_lines, operand->n_lines - piece.first_line);
  piece.depth = GGE_MIN (t->piece_depth, operand->depth - piece.first_depth);
  piece.offset = gge_matmul_operand_get_offset (operand, piece.matrix) +
                 piece.first_line * operand->line_stride +
                 piece.first_depth * operand->depth_stride;
  return piece;
}

/* Describes the first of a piece's columns, wherever they lie. */
static GgeColumns
find_columns (const GgeStep *step, const Piece *piece)
{
  const GgeMatmulOperand *b = step->params;
  const GgeView *source = gge_step_input (step, 0);

  return (GgeColumns){
    .data = gge_view_at (source, piece->offset),
    .type = source->type,
    .column_stride = gge_type_bytes (source->type, b->line_stride),
    .depth = piece->depth,
    .depth_stride = b->depth_stride * gge_types[source->type].block_size,
  };
}

/* The same for a lazy source, whose piece is some runs: its lines, or else its rows across them. */
static bool
read_columns (const GgeStep *step, const Piece *piece, GgeColumns *columns, GgeWorker *worker)
{
  const GgeMatmulOperand *b = step->params;
  GgeType type = gge_step_input (step, 0)->type;
  bool along_lines = b->depth_stride == 1;
  int64_t n_runs = along_lines ? piece->n_lines : piece->depth;
  int64_t run_size = gge_type_bytes (type, along_lines ? piece->depth : piece->n_lines);
  int64_t stride = gge_type_bytes (type, along_lines ? b->line_stride : b->depth_stride);
  int64_t n_joined = stride == run_size ? n_runs : 1;

  *columns = (GgeColumns){
    .data = worker->scratch,
    .type = type,
    .column_stride = along_lines ? run_size : gge_types[type].block_size,
    .depth = piece->depth,
    .depth_stride = along_lines ? gge_types[type].block_size : run_size,
  };

  for (int64_t i = 0; i < n_runs; i += n_joined)
    if (!gge_step_read_input (step, gge_type_bytes (type, piece->offset) + i * stride,
                              (size_t) (n_joined * run_size),
                              (char *) worker->scratch + i * run_size, worker))
      return false;
  return true;
}

static void
pack_piece (const GgeStep *step, const Piece *piece, GgeColumns columns)
{
  const GgeMatmulOperand *b = step->params;
  int64_t first = piece->matrix * gge_round_up (b->n_lines, GGE_PANEL) + piece->first_line;
  GgeRegroupFunc regroup = gge_kernels.matmul.regroup[columns.type];
  const char *data = columns.data;

  for (int64_t i = 0; i < piece->n_lines; i += GGE_PANEL)
    {
      int64_t to = (first + i) * b->depth + piece->first_depth * GGE_PANEL;
      char *panel = (char *) step->out.data + gge_type_bytes (columns.type, to);

      columns.data = data + i * columns.column_stride;
      columns.n_columns = (int) GGE_MIN (GGE_PANEL, piece->n_lines - i);
      gge_kernels.matmul.pack (panel, &columns);
      if (regroup)
        regroup (panel, piece->depth / gge_types[columns.type].block_length);
    }
}

static void
run_panels (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const Tiling *t = step->data;
  int64_t end = GGE_MIN ((tile + 1) * t->tile_pieces, t->n_pieces);

  for (int64_t i = tile * t->tile_pieces; i < end; i++)
    {
      Piece piece = get_piece (step, i);
      GgeColumns columns;

      if (!step->reads_lazy_input)
        columns = find_columns (step, &piece);
      else if (!read_columns (step, &piece, &columns, worker))
        return;
      pack_piece (step, &piece, columns);
    }
}

/* Pieces that take few and long reads. */
static bool
add_reading_tiles (GgeStep *step, double element_ns, GgeError *error)
{
  const GgeMatmulOperand *b = step->params;
  GgeType type = gge_step_input (step, 0)->type;
  int64_t n_lines, depth;

  if (b->depth_stride == 1)
    {
      depth = GGE_MIN (b->depth, LONG_DEPTH);
      n_lines = GGE_PANEL * GGE_MAX (READ_SIZE / gge_type_bytes (type, GGE_PANEL * depth), 1);
    }
  else
    {
      n_lines = GGE_MIN (b->n_lines, READ_SIZE / gge_type_bytes (type, WIDE_DEPTH));
      depth = WIDE_DEPTH * (READ_SIZE / gge_type_bytes (type, WIDE_DEPTH * n_lines));
    }

  step->reads_lazy_input = true;
  step->scratch_size = (size_t) gge_type_bytes (type, n_lines * depth);
  return add_tiles (step, run_panels, n_lines, depth, 2 * element_ns, error);
}

static bool
prepare_panels (GgeStep *step, GgeError *error)
{
  const GgeMatmulOperand *b = step->params;
  GgeType type = gge_step_input (step, 0)->type;
  const GgeTypeInfo *info = &gge_types[type];
  int64_t n_columns = gge_matmul_operand_count_batches (b) * gge_round_up (b->n_lines, GGE_PANEL);
  double element_ns = info->block_size / (info->block_length * PACK_BYTES_PER_NS);

  step->packed_size = (size_t) gge_type_bytes (type, n_columns * b->depth);
  if (gge_buffer_is_lazy (step->inputs[0]->constant) &&
      (b->depth_stride == 1 || b->line_stride == 1))
    return add_reading_tiles (step, element_ns, error);
  if (b->depth_stride == 1)
    return add_tiles (step, run_panels, GGE_PANEL, LONG_DEPTH, element_ns, error);
  return add_tiles (
      step, run_panels, WIDE_LINES, WIDE_DEPTH,
      b->line_stride == 1 ? element_ns : gge_matmul_get_load_ns (type, b->line_stride), error);
}

const GgeOp gge_packing_panels = {
  .name = "panels",
  .params_size = sizeof (GgeMatmulOperand),
  .needs = { GGE_ACCEPT_UNALIGNED },
  .prepare = prepare_panels,
};

static void
run_activations (const GgeStep *step, int64_t tile, GgeWorker *worker)
{
  const GgeMatmulOperand *a = step->params;
  const GgeView *source = gge_step_input (step, 0);
  const Tiling *t = step->data;
  int64_t end = GGE_MIN ((tile + 1) * t->tile_pieces, t->n_pieces);
  bool in_place = source->type == GGE_TYPE_F32 && a->depth_stride == 1 &&
                  (uintptr_t) source->data % sizeof (float) == 0;

  for (int64_t i = tile * t->tile_pieces; i < end; i++)
    {
      Piece piece = get_piece (step, i);
      char *row = (char *) step->out.data + (piece.matrix * a->n_lines + piece.first_line) *
                                                gge_activations_get_row_size (a->depth);

      if (!in_place)
        gge_load_f32 (source, piece.offset, a->depth_stride, piece.depth, worker->scratch);
      gge_kernels.matmul.quantize ((GgeActivations *) row + piece.first_depth / GGE_GROUP,
                                   in_place ? gge_view_at (source, piece.offset) : worker->scratch,
                                   piece.depth / GGE_GROUP);
    }
}

static bool
prepare_activations (GgeStep *step, GgeError *error)
{
  const GgeMatmulOperand *a = step->params;
  int64_t n_rows = gge_matmul_operand_count_batches (a) * a->n_lines;
  double load_ns = gge_matmul_get_load_ns (gge_step_input (step, 0)->type, a->depth_stride);

  step->packed_size = (size_t) (n_rows * gge_activations_get_row_size (a->depth));
  step->scratch_size = (size_t) GGE_MIN (a->depth, LONG_DEPTH) * sizeof (float);
  return add_tiles (step, run_activations, 1, LONG_DEPTH, ACTIVATION_NS + load_ns, error);
}

const GgeOp gge_packing_activations = {
  .name = "activations",
  .params_size = sizeof (GgeMatmulOperand),
  .needs = { GGE_ACCEPT_UNALIGNED },
  .prepare = prepare_activations,
};
