#include "ggml-gobject/models/loader/ggo-model-private.h"

typedef struct
{
  GObject *instance; /* the call that posted keeps it alive */
  double fraction;
} Progress;

static void
emit_progress (gpointer data)
{
  const Progress *progress = data;

  g_signal_emit_by_name (progress->instance, "progress", progress->fraction);
}

void
ggo_model_post_progress (GObject *instance, double fraction)
{
  Progress progress = { instance, fraction };

  ggo_call_post (emit_progress, g_memdup2 (&progress, sizeof progress), g_free);
}
