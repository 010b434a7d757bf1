/* Image files. */
#include "ggml-gobject/cli/cli.h"
#include "ggml-gobject/cli/module/cli-module.h"

#define MAX_PIXELS ((gint64) 1 << 28)

/* Rows are padded, and the library takes bytes as they are where F32 would need four times as many. */
static GgoTensor *
make_tensor (const CliPixels *pixels, GError **error)
{
  const gint64 shape[] = { pixels->height, pixels->width, pixels->has_alpha ? 4 : 3 };
  const gsize row_size = (gsize) (shape[1] * shape[2]);
  const guint8 *rows = g_bytes_get_data (pixels->bytes, NULL);
  guint8 *packed = g_try_malloc_n ((gsize) pixels->height, row_size);
  g_autoptr (GBytes) bytes = NULL;

  if (packed == NULL)
    {
      cli_fail (error, CLI_TOO_LARGE, "The image does not fit in memory");
      return NULL;
    }

  for (gsize y = 0; y < (gsize) pixels->height; y++)
    memcpy (packed + y * row_size, rows + y * (gsize) pixels->row_stride, row_size);
  bytes = g_bytes_new_take (packed, (gsize) pixels->height * row_size);
  return ggo_tensor_new_from_bytes (GGO_DATA_TYPE_U8, shape, G_N_ELEMENTS (shape), bytes, error);
}

GgoTensor *
cli_load_image (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *shown = g_filename_display_name (path);
  const CliDecoder *decoder = cli_load_module ("ggo-cli-pixbuf.so", error);
  g_autoptr (GFileInputStream) stream = NULL;
  g_autoptr (GError) failure = NULL;
  GgoTensor *image = NULL;
  CliPixels pixels;

  if (decoder == NULL)
    {
      g_prefix_error (error, "Reading images needs GdkPixbuf, and a command built with it: ");
      return NULL;
    }
  if ((stream = g_file_read (file, cli_cancellable, error)) == NULL)
    return NULL;

  if (decoder->decode (G_INPUT_STREAM (stream), MAX_PIXELS, &pixels, cli_cancellable, &failure))
    {
      image = make_tensor (&pixels, error);
      g_bytes_unref (pixels.bytes);
    }
  else if (!g_cancellable_set_error_if_cancelled (cli_cancellable, error))
    cli_fail (error,
              g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE) ? CLI_TOO_LARGE
              : failure != NULL && failure->domain == G_IO_ERROR                  ? CLI_IO
                                                                                  : CLI_USAGE,
              "%s: %s", shown, failure != NULL ? failure->message : "The image is damaged");
  return image;
}
