#include "ops/support/transfer.h"

#include "base/i18n.h"
#include "graph/op.h"
#include "kernels/kernels.h"

#include <stdlib.h>

enum
{
  COLUMNS,
  ROWS
};

/* A patch has at most this many elements, which is whole blocks of every type. */
#define PATCH_SIZE 1024
#define TRANSPOSED_PATCH_SIZE 4096
#define TRANSPOSED_PATCH_SIDE 64

/* Runs shorter than this cost more in calls than in elements. */
#define SHORT_RUN 16

#define PATCH_NS 15.0

typedef struct
{
  int64_t length;
  int64_t to_stride;
  int64_t from_stride;
} Axis;

/* As gge_layout_init(), for two views at once, and padded with axes of length 1. */
static int
merge_axes (Axis *axes, const GgeView *to, const GgeView *from)
{
  int rank = 0;

  for (int i = 0; i < GGE_MAX_RANK; i++)
    axes[i] = (Axis){ 1, 1, 1 };

  for (int i = to->shape.rank - 1; i >= 0; i--)
    {
      Axis axis = { to->shape.dims[i], to->strides[i], from->strides[i] };
      Axis *inner = &axes[GGE_MAX (rank - 1, 0)];

      if (axis.length == 1)
        continue;
      if (rank > 0 && axis.to_stride == inner->length * inner->to_stride &&
          axis.from_stride == inner->length * inner->from_stride)
        inner->length *= axis.length;
      else
        axes[rank++] = axis;
    }
  return rank;
}

static void
swapaxes (Axis *axes, int a, int b)
{
  Axis axis = axes[a];

  axes[a] = axes[b];
  axes[b] = axis;
}

/* The axis along which the source has its closest distinct elements. */
static int
find_source_order (const Axis *axes, int rank)
{
  int best = COLUMNS;

  for (int i = ROWS; i < rank; i++)
    if (axes[i].from_stride != 0 && llabs (axes[i].from_stride) < llabs (axes[best].from_stride))
      best = i;
  return best;
}

/* Picks the columns and rows among @axes, and the size of a patch. */
static void
choose_patches (GgeTransfer *transfer, Axis *axes, int rank)
{
  int source_order = find_source_order (axes, rank);
  int to_block = gge_types[transfer->to.type].block_length;
  int from_block = gge_types[transfer->from.type].block_length;
  int64_t size = PATCH_SIZE;
  int64_t width = PATCH_SIZE;

  if (source_order != COLUMNS)
    swapaxes (axes, ROWS, source_order);

  if (to_block == 1 && from_block == 1 && axes[COLUMNS].length < SHORT_RUN &&
      axes[ROWS].length > axes[COLUMNS].length * 2)
    {
      /* A few channels of many pixels: go along the pixels, while they are in the cache. */
      swapaxes (axes, COLUMNS, ROWS);
      width = PATCH_SIZE / SHORT_RUN;
    }
  else if (source_order != COLUMNS && (from_block > 1 || axes[ROWS].length >= SHORT_RUN))
    {
      transfer->transposes = true;
      size = TRANSPOSED_PATCH_SIZE;
      width = size / GGE_MAX (TRANSPOSED_PATCH_SIDE, from_block);
      width = gge_round_up (width, to_block);
    }

  width = GGE_MIN (width, axes[COLUMNS].length);
  transfer->patch_lengths[COLUMNS] = width;
  transfer->patch_lengths[ROWS] = GGE_MIN (size / width, axes[ROWS].length);
}

/* What a transposed patch is held in: the target's own type, unless that has blocks. */
static GgeType
get_buffer_type (const GgeTransfer *transfer)
{
  return gge_type_is_quantized (transfer->to.type) ? GGE_TYPE_F32 : transfer->to.type;
}

static double
get_patch_cost (const GgeTransfer *transfer)
{
  const GgeTransferSide *to = &transfer->to;
  const GgeTransferSide *from = &transfer->from;
  double width = (double) transfer->patch_lengths[COLUMNS];
  double height = (double) transfer->patch_lengths[ROWS];
  /* Each run may start with a cache miss on both sides. */
  double run_ns = transfer->n_patches > 16 ? 4 * GGE_CONVERT_CALL_NS : GGE_CONVERT_CALL_NS;
  GgeType between = get_buffer_type (transfer);
  double read_length;

  if (!transfer->transposes)
    {
      double element_ns = gge_convert_get_cost (to->type, from->type, from->strides[COLUMNS]);

      if (to->strides[COLUMNS] != 1)
        element_ns += gge_convert_get_cost (to->type, to->type, to->strides[COLUMNS]);
      return PATCH_NS + height * (run_ns + width * element_ns);
    }

  read_length = GGE_MAX (height, gge_types[from->type].block_length);
  return PATCH_NS +
         width * (run_ns +
                  read_length * gge_convert_get_cost (between, from->type, from->strides[ROWS])) +
         height * (run_ns + width * gge_convert_get_cost (to->type, between, 2));
}

void
gge_transfer_init (GgeTransfer *transfer, const GgeView *to, const GgeView *from)
{
  Axis axes[GGE_MAX_RANK];
  int rank;
  double patch_ns;

  *transfer = (GgeTransfer){ .to.type = to->type, .from.type = from->type };
  if (gge_shape_count (&to->shape) == 0)
    return;

  rank = GGE_MAX (merge_axes (axes, to, from), ROWS + 1);
  choose_patches (transfer, axes, rank);

  transfer->n_patches = 1;
  transfer->to.patches.rank = transfer->from.patches.rank = rank;
  for (int i = 0; i < rank; i++)
    {
      int64_t step = i <= ROWS ? transfer->patch_lengths[i] : 1;
      int64_t n = gge_div_ceil (axes[i].length, step);

      transfer->to.patches.axes[i].length = transfer->from.patches.axes[i].length = n;
      transfer->to.patches.axes[i].stride = step * axes[i].to_stride;
      transfer->from.patches.axes[i].stride = step * axes[i].from_stride;
      transfer->n_patches *= n;
    }
  for (int i = COLUMNS; i <= ROWS; i++)
    {
      transfer->lengths[i] = axes[i].length;
      transfer->to.strides[i] = axes[i].to_stride;
      transfer->from.strides[i] = axes[i].from_stride;
    }

  patch_ns = get_patch_cost (transfer);
  transfer->cost = patch_ns * (double) transfer->n_patches;
  transfer->patches_per_tile = gge_tile_length (transfer->n_patches, patch_ns);
  transfer->n_tiles = gge_div_ceil (transfer->n_patches, transfer->patches_per_tile);
}

double
gge_transfer_get_cost (const GgeView *to, const GgeView *from)
{
  GgeTransfer transfer;

  gge_transfer_init (&transfer, to, from);
  return transfer.cost;
}

static void
convert_runs (GgeRun to, int64_t to_step, GgeRun from, int64_t from_step, int64_t n_runs, int64_t n)
{
  for (; n_runs > 0; n_runs--, to.offset += to_step, from.offset += from_step)
    gge_convert (&to, &from, n);
}

/* Through a buffer, so that both sides are swept in their own order. Walking either across it
 * would, at a stride that is a power of two, keep evicting its own cache lines. */
static void
transpose_patch (const GgeTransfer *transfer, GgeRun to, GgeRun from, const int64_t *lengths)
{
  _Alignas(GGE_CACHE_LINE) uint64_t buffer[TRANSPOSED_PATCH_SIZE];
  GgeType type = get_buffer_type (transfer);

  from.stride = transfer->from.strides[ROWS];
  convert_runs ((GgeRun){ buffer, type, 0, 1 }, lengths[ROWS], from,
                transfer->from.strides[COLUMNS], lengths[COLUMNS], lengths[ROWS]);
  convert_runs (to, transfer->to.strides[ROWS], (GgeRun){ buffer, type, 0, lengths[ROWS] }, 1,
                lengths[ROWS], lengths[COLUMNS]);
}

void
gge_transfer_run (const GgeTransfer *transfer, int64_t tile, void *to, void *from)
{
  int64_t patch = tile * transfer->patches_per_tile;
  int64_t end = GGE_MIN (patch + transfer->patches_per_tile, transfer->n_patches);
  GgeCursor target, source;

  gge_cursor_init (&target, &transfer->to.patches, patch);
  gge_cursor_init (&source, &transfer->from.patches, patch);
  for (; patch < end; patch++)
    {
      GgeRun to_run = { to, transfer->to.type, target.offset, transfer->to.strides[COLUMNS] };
      GgeRun from_run = { from, transfer->from.type, source.offset,
                          transfer->from.strides[COLUMNS] };
      int64_t lengths[2];

      for (int i = COLUMNS; i <= ROWS; i++)
        lengths[i] = GGE_MIN (transfer->patch_lengths[i],
                              transfer->lengths[i] - target.index[i] * transfer->patch_lengths[i]);

      if (transfer->transposes)
        transpose_patch (transfer, to_run, from_run, lengths);
      else
        convert_runs (to_run, transfer->to.strides[ROWS], from_run, transfer->from.strides[ROWS],
                      lengths[ROWS], lengths[COLUMNS]);
      gge_cursor_advance (&target, 1);
      gge_cursor_advance (&source, 1);
    }
}

bool
gge_transfer_check (const GgeNode *node, GgeType type, const GgeNode *from, GgeError *error)
{
  if (!gge_type_is_quantized (type))
    return true;

  if (type == from->type && from->block_axis != from->shape.rank - 1)
    return gge_node_fail (node, error, GGE_ERROR_TYPE,
                          _ ("the blocks of %s do not run along the last axis; cast to F32 first"),
                          gge_types[type].name);
  if (type != from->type && !gge_kernels.quant.encode[type])
    return gge_node_fail (node, error, GGE_ERROR_TYPE, _ ("%s can be read, but not written"),
                          gge_types[type].name);
  return true;
}
