#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"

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

static void
ignore_progress (GObject *loader, double fraction)
{
}

static void
free_default_settings (gpointer data)
{
  GgoLoadSettings *settings = data;

  g_object_unref (settings->file);
  g_free (settings);
}

GgoCallSpec
ggo_model_load_spec (GFile *file, GgoCallFunc load, gpointer source_tag)
{
  GgoLoadSettings settings = { .file = g_object_ref (file), .progress = ignore_progress };

  return (GgoCallSpec){
    .source_tag = source_tag,
    .func = load,
    .data = g_memdup2 (&settings, sizeof settings),
    .data_free = free_default_settings,
    .result_free = g_object_unref,
  };
}
