#include "ggml-gobject/core/plan/ggo-plan-settings-private.h"

static GgoPlanOptions *
options_new (void)
{
  GgoPlanOptions *options = g_atomic_rc_box_new0 (GgoPlanOptions);

  options->backends = g_new0 (char *, 1);
  options->fusion = TRUE;
  options->folding = TRUE;
  options->globs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return options;
}

GgoPlanOptions *
ggo_plan_options_ref (GgoPlanOptions *options)
{
  return g_atomic_rc_box_acquire (options);
}

static void
options_clear (gpointer data)
{
  GgoPlanOptions *options = data;

  g_strfreev (options->backends);
  g_hash_table_unref (options->globs);
}

void
ggo_plan_options_unref (GgoPlanOptions *options)
{
  g_atomic_rc_box_release_full (options, options_clear);
}

static void
add_glob (gpointer glob, gpointer unused, gpointer globs)
{
  g_hash_table_add (globs, g_strdup (glob));
}

/* Returns the options, to change. Calls that share the old ones keep those. */
static GgoPlanOptions *
edit_options (GgoPlanSettings *settings)
{
  GgoPlanOptions *old = settings->options;
  GgoPlanOptions *options;

  if (!old->shared)
    return old;

  options = options_new ();
  g_strfreev (options->backends);
  options->backends = g_strdupv (old->backends);
  options->fusion = old->fusion;
  options->folding = old->folding;
  g_hash_table_foreach (old->globs, add_glob, options->globs);

  ggo_plan_options_unref (old);
  settings->options = options;
  return options;
}

static void
hook_clear (gpointer data)
{
  GgoHook *hook = data;

  if (hook->destroy != NULL)
    hook->destroy (hook->data);
}

void
ggo_hook_unref (GgoHook *hook)
{
  if (hook != NULL)
    g_atomic_rc_box_release_full (hook, hook_clear);
}

void
ggo_plan_settings_init (GgoPlanSettings *settings)
{
  *settings = (GgoPlanSettings){ .priority = G_PRIORITY_DEFAULT, .options = options_new () };
}

void
ggo_plan_settings_copy (const GgoPlanSettings *settings, GgoPlanSettings *copy)
{
  *copy = *settings;
  copy->options->shared = TRUE;
  ggo_plan_options_ref (copy->options);
  if (copy->abort != NULL)
    g_atomic_rc_box_acquire (copy->abort);
  if (copy->executor != NULL)
    g_atomic_rc_box_acquire (copy->executor);
}

void
ggo_plan_settings_clear (GgoPlanSettings *settings)
{
  ggo_plan_options_unref (settings->options);
  ggo_hook_unref (settings->abort);
  ggo_hook_unref (settings->executor);
}

gboolean
ggo_plan_settings_set_backends (GgoPlanSettings *settings, const char *const *backends)
{
  static const char *const none[] = { NULL };
  GgoPlanOptions *options;

  if (backends == NULL)
    backends = none;
  if (g_strv_equal (backends, (const char *const *) settings->options->backends))
    return FALSE;

  options = edit_options (settings);
  g_strfreev (options->backends);
  options->backends = g_strdupv ((char **) backends);
  return TRUE;
}

gboolean
ggo_plan_settings_set_fusion (GgoPlanSettings *settings, gboolean fusion)
{
  if (settings->options->fusion == fusion)
    return FALSE;

  edit_options (settings)->fusion = fusion;
  return TRUE;
}

gboolean
ggo_plan_settings_set_folding (GgoPlanSettings *settings, gboolean folding)
{
  if (settings->options->folding == folding)
    return FALSE;

  edit_options (settings)->folding = folding;
  return TRUE;
}

void
ggo_plan_settings_set_observed (GgoPlanSettings *settings, const char *glob, gboolean observed)
{
  if (g_hash_table_contains (settings->options->globs, glob) == observed)
    return;

  if (observed)
    g_hash_table_add (edit_options (settings)->globs, g_strdup (glob));
  else
    g_hash_table_remove (edit_options (settings)->globs, glob);
}
