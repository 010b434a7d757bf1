/* For tiles that call back into the engine's embedder. */
#include "runtime/worker.h"

#include "runtime/crew.h"

void *
gge_worker_get_owner (const GgeWorker *worker)
{
  return worker->job->control->owner;
}

void
gge_worker_set_away (GgeWorker *worker, bool away)
{
  if (worker->job->crew)
    gge_crew_set_away (worker->job->crew, away);
}
