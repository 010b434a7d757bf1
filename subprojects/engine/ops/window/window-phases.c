#include "ops/window/window-phases.h"

#include "kernels/kernels.h"

/* A window that is narrower than its stride never reads the last phases. */
static int64_t
count_phases (const GgeWindowAxis *axis)
{
  return GGE_MIN (axis->stride, gge_window_get_reach (axis) + 1);
}

static bool
is_small (const GgeWindowAxis *axis)
{
  return axis->stride <= GGE_PHASES_MAX_STRIDE &&
         gge_window_get_reach (axis) <= GGE_PHASES_MAX_REACH;
}

bool
gge_phases_support (const GgeWindow *window)
{
  return window->z.in == 1 && window->z.out == 1 && window->z.size == 1 && window->z.before == 0 &&
         is_small (&window->y) && is_small (&window->x);
}

void
gge_phases_init (GgePhases *phases, const GgeWindow *w, int64_t max_width, int64_t max_area)
{
  phases->window = w;
  phases->width = gge_even_length (w->x.out, max_width);
  phases->pitch = phases->width + gge_window_get_reach (&w->x) / w->x.stride;
  phases->height = gge_even_length (w->y.out, max_area / phases->pitch);
  phases->n_across = gge_div_ceil (w->x.out, phases->width);
  phases->n_down = gge_div_ceil (w->y.out, phases->height);
  phases->phase_length =
      (phases->height + gge_window_get_reach (&w->y) / w->y.stride) * phases->pitch;
  phases->length = phases->phase_length * count_phases (&w->y) * count_phases (&w->x);
}

int64_t
gge_phases_get_offset (const GgePhases *phases, int64_t tap)
{
  const GgeWindow *w = phases->window;
  int64_t y = tap / w->x.size * w->y.dilation;
  int64_t x = tap % w->x.size * w->x.dilation;
  int64_t phase = y % w->y.stride * count_phases (&w->x) + x % w->x.stride;

  return phase * phases->phase_length + y / w->y.stride * phases->pitch + x / w->x.stride;
}

void
gge_phases_find_block (const GgePhases *phases, int64_t index, GgePhasesBlock *block)
{
  const GgeWindow *w = phases->window;
  int64_t n_across = count_phases (&w->x);

  block->top = index / phases->n_across * phases->height;
  block->left = index % phases->n_across * phases->width;
  block->height = GGE_MIN (phases->height, w->y.out - block->top);
  block->width = GGE_MIN (phases->width, w->x.out - block->left);
  block->n_parts = 0;

  for (int64_t phase = 0; phase < count_phases (&w->y) * n_across; phase++)
    {
      int64_t y = block->top * w->y.stride + phase / n_across - w->y.before;
      int64_t x = block->left * w->x.stride + phase % n_across - w->x.before;
      GgeRange rows =
          gge_range_inside (y, w->y.stride, phases->phase_length / phases->pitch, w->y.in);
      GgeRange columns = gge_range_inside (x, w->x.stride, phases->pitch, w->x.in);

      if (rows.first < rows.end && columns.first < columns.end)
        block->parts[block->n_parts++] = (GgePhasePart){
          .to = phase * phases->phase_length + rows.first * phases->pitch + columns.first,
          .from = (y + rows.first * w->y.stride) * w->x.in + x + columns.first * w->x.stride,
          .height = rows.end - rows.first,
          .width = columns.end - columns.first,
        };
    }
}

void
gge_phases_stage (const GgePhases *phases,
                  const GgePhasesBlock *block,
                  float *staged,
                  const float *plane)
{
  const GgeWindow *w = phases->window;

  for (const GgePhasePart *part = block->parts; part < block->parts + block->n_parts; part++)
    gge_kernels.window.copy (staged + part->to, phases->pitch, plane + part->from,
                             w->y.stride * w->x.in, part->height, part->width, w->x.stride);
}
