/* What a tile sees of the thread and the run that it is part of. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct
{
  void *scratch; /* aligned to 64; its contents last for one tile */
  int index;     /* 0 for the caller; no two threads in a run have the same */

  /*< private >*/
  struct GgeJob *job;
  int64_t slice_end_ns; /* 0 for a thread that is not the pool's */
} GgeWorker;

/* Polls the abort callback. If true, the tile may return with its work undone. */
bool gge_worker_should_stop (GgeWorker *worker);

/* What the run's GgeControl names as its owner. */
void *gge_worker_get_owner (const GgeWorker *worker);

/* Brackets a wait inside a tile, during which less urgent jobs may have the thread's core. */
void gge_worker_set_away (GgeWorker *worker, bool away);

/* Fails the run. The first failure is the one reported. */
void gge_worker_fail (GgeWorker *worker, GgeStatus status, const char *format, ...)
    GGE_PRINTF (3, 4);
