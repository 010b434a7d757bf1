/* The progress bar: one line of standard error, redrawn in place. */
#include "ggml-gobject/cli/cli.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define INTERVAL (50 * G_TIME_SPAN_MILLISECOND)
#define BAR_WIDTH 24
#define USUAL_COLUMNS 80

gboolean cli_is_quiet;

static int n_drawn;
static gint64 drawn_at;

static gboolean
is_wanted (void)
{
  /* A job in the background keeps off the screen. The group is -1 without job control. */
  pid_t foreground = tcgetpgrp (STDERR_FILENO);

  return !cli_is_quiet && isatty (STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp ());
}

static int
get_columns (void)
{
  struct winsize size;

  return ioctl (STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                          : USUAL_COLUMNS;
}

void
cli_progress_show (const char *label, double fraction, const char *detail)
{
  g_autofree char *line = NULL;
  char bar[BAR_WIDTH + 1] = { 0 };
  int length;

  if ((n_drawn > 0 && g_get_monotonic_time () - drawn_at < INTERVAL) || !is_wanted ())
    return;

  for (int i = 0; i < BAR_WIDTH; i++)
    bar[i] = i + 1 <= fraction * BAR_WIDTH ? '#' : '-';
  line = g_strdup_printf ("%s [%s] %3.0f%% %s", label, bar, 100 * fraction, detail);

  /* Spaces and a carriage return are all that even a dumb terminal needs. */
  length = MIN ((int) strlen (line), get_columns () - 1);
  fprintf (stderr, "\r%-*.*s", MIN (n_drawn, get_columns () - 1), length, line);
  n_drawn = MAX (n_drawn, length);
  drawn_at = g_get_monotonic_time ();
}

void
cli_progress_clear (void)
{
  /* Two more, for the “^C” that the terminal may have echoed. */
  if (n_drawn > 0)
    fprintf (stderr, "\r%*s\r", MIN (n_drawn + 2, get_columns () - 1), "");
  n_drawn = 0;
}

static void
show_fraction (GObject *object, double fraction, gpointer label)
{
  if (fraction < 1)
    cli_progress_show (label, fraction, "");
  else
    cli_progress_clear ();
}

void
cli_progress_follow (gpointer object, const char *label)
{
  g_signal_connect (object, "progress", G_CALLBACK (show_fraction), (gpointer) label);
}
