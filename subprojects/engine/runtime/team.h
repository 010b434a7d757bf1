/* A team is the threads that work on one job: the caller, and helpers from the process's pool
 * or from an embedder. */
#pragma once

#include "runtime/job.h"

typedef struct GgeTeam GgeTeam;

#if GGE_THREADS

/* Works on @job, whose first tasks are queued, until it is over and all helpers have left. */
void gge_team_run (GgeJob *job, int64_t n_ready_tiles);

/* Says that @n_tiles were queued which the calling thread will not get to at once. */
void gge_team_offer (GgeTeam *team, int64_t n_tiles);

/* Whether a more urgent job needs this thread's core, or other processes are due a turn.
 * Waits here while another thread forks. */
bool gge_team_must_yield (GgeTeam *team, const GgeWorker *worker);

/* Brackets a callback on a member, which may block and must not hold up other jobs. */
void gge_team_set_away (GgeTeam *team, bool away);

#else

static inline void
gge_team_run (GgeJob *job, int64_t n_ready_tiles)
{
  GgeWorker worker = gge_job_get_worker (job, 0);

  gge_job_work (job, &worker, &(uint32_t){ 0 });
}

static inline void
gge_team_offer (GgeTeam *team, int64_t n_tiles)
{
}

static inline bool
gge_team_must_yield (GgeTeam *team, const GgeWorker *worker)
{
  return false;
}

static inline void
gge_team_set_away (GgeTeam *team, bool away)
{
}

#endif
