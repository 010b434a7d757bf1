/* For tiles that call back into the engine's embedder. */
#include "runtime/worker.h"

#include "runtime/team.h"

void *
gge_worker_get_owner (const GgeWorker *worker)
{
  return worker->job->control->owner;
}

void
gge_worker_set_away (GgeWorker *worker, bool away)
{
  if (worker->job->team)
    gge_team_set_away (worker->job->team, away);
}
