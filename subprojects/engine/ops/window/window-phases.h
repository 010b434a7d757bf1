/* Stages a block of a plane for small windows: copies it with its padding, and splits it into one
 * phase for each position within the strides. There, a tap is the same offset for all results,
 * across rows too, so a kernel can run through the block as through one long row. */
#pragma once

#include "ops/window/window.h"

#define GGE_PHASES_MAX_STRIDE 4
#define GGE_PHASES_MAX_REACH 64

typedef struct
{
  const GgeWindow *window;
  int64_t height, width;    /* of a block of results */
  int64_t n_down, n_across; /* blocks */
  int64_t pitch;            /* from row to row of a phase */
  int64_t phase_length;
  int64_t length; /* of all phases */
} GgePhases;

/* The part of a phase that is not padding. */
typedef struct
{
  int64_t to, from;
  int64_t height, width;
} GgePhasePart;

typedef struct
{
  int64_t top, left, height, width; /* of its results */
  int n_parts;
  GgePhasePart parts[GGE_PHASES_MAX_STRIDE * GGE_PHASES_MAX_STRIDE];
} GgePhasesBlock;

bool gge_phases_support (const GgeWindow *window);

/* Cuts the result into blocks of at most @max_width columns and, unless that leaves no row,
 * @max_area staged elements in a phase. */
void
gge_phases_init (GgePhases *phases, const GgeWindow *window, int64_t max_width, int64_t max_area);

/* Where the block's first result finds @tap. */
int64_t gge_phases_get_offset (const GgePhases *phases, int64_t tap);

void gge_phases_find_block (const GgePhases *phases, int64_t index, GgePhasesBlock *block);

/* Leaves the padding in @staged as it is. */
void gge_phases_stage (const GgePhases *phases,
                       const GgePhasesBlock *block,
                       float *staged,
                       const float *plane);
