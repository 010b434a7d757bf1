/* What the command's optional modules export, each as the symbol “cli_module”. They are loaded on
 * first use, so the command starts where their libraries are missing. */
#pragma once

#include <gio/gio.h>

#define CLI_MODULE_EXPORT __attribute__ ((visibility ("default")))

/* ggo-cli-editor.so. It reads standard input and draws on standard error, which are a terminal.
 * Text is in the locale's encoding. */
typedef struct
{
  gboolean (*start) (const char *program, int history_length);
  void (*remember) (const char *line);

  /* Without its last line end; pasted text may hold others. NULL at the end of input. A cancel
   * gives what was typed so far. */
  char *(*read_line) (const char *prompt, GCancellable *cancellable);
} CliEditor;

/* Rows of RGB or RGBA, whose colours are not premultiplied. */
typedef struct
{
  GBytes *bytes;
  int width, height, row_stride;
  gboolean has_alpha;
} CliPixels;

/* ggo-cli-pixbuf.so */
typedef struct
{
  /* Turns the image upright. One of over @max_pixels fails with G_IO_ERROR_MESSAGE_TOO_LARGE. */
  gboolean (*decode) (GInputStream *stream,
                      gint64 max_pixels,
                      CliPixels *pixels,
                      GCancellable *cancellable,
                      GError **error);
} CliDecoder;
