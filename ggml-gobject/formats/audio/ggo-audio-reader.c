#include "ggml-gobject/formats/audio/ggo-audio-reader-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/io/ggo-module-private.h"

#include <string.h>

#define MODULE_NAME "ggo-sndfile.so"
#define BUILD_FOLDER "formats/audio/module"

#define WINDOW_SIZE 65536

/* How far a decoder may have read ahead when it ends: a page of Ogg, and a buffer. */
#define READ_AHEAD (2 * 65536)

/* The start of the first page of an Ogg stream. */
#define OGG_START "OggS\0\2"
#define OGG_START_SIZE 6

/* Holds the first frames of an MP3 file, of which the very first may state the length. */
#define MP3_START_SIZE 4096
/* More than the ratio of the highest bit rate to the lowest. */
#define MP3_RANGE 64
/* Fewer frames than an encoder adds as padding. */
#define MP3_STEP 288

struct _GgoAudioReader
{
  GgoAudioSource source; /* first, as the decoder hands it back; the file from @base on */
  const GgoCodecs *codecs;
  GgoAudioDecoder *decoder; /* NULL at the end */
  GgoAudioFormat format;

  GFile *file;
  GFileInputStream *stream;
  gint64 size;
  gint64 base;
  gint64 body;       /* where the decoder stood once it had read the headers */
  gint64 wrong_size; /* where a WAV file has a size of 0 that is to be read as unknown, or 0 */

  /* Decoders read a few bytes at a time. */
  guint8 window[WINDOW_SIZE];
  gint64 window_start;
  gsize window_size;

  GCancellable *cancellable; /* that of the present call */
  GError *error;
};

gboolean
ggo_audio_reader_is_installed (void)
{
  g_autofree char *path = ggo_module_find (MODULE_NAME, BUILD_FOLDER);

  return path != NULL;
}

static const GgoCodecs *
load_codecs (GError **error)
{
  g_autofree char *path = ggo_module_find (MODULE_NAME, BUILD_FOLDER);
  const GgoCodecs *codecs = NULL;
  const char *problem;

  if (path == NULL)
    g_set_error (
        error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
        _ ("Audio files cannot be read: ggml-gobject was built without libsndfile, or %s is "
           "not installed"),
        MODULE_NAME);
  else if ((codecs = ggo_module_load (path, G_STRINGIFY (GGO_CODECS_SYMBOL), &problem)) == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED, _ ("Audio files cannot be read: %s"),
                 problem);
  return codecs;
}

/* Brings the byte at @offset into the window. */
static gboolean
fetch (GgoAudioReader *self, gint64 offset)
{
  if (self->error != NULL || offset >= self->size)
    return FALSE;
  if (offset >= self->window_start && offset - self->window_start < (gint64) self->window_size)
    return TRUE;

  self->window_start = offset;
  self->window_size = 0;
  if (!g_seekable_seek (G_SEEKABLE (self->stream), offset, G_SEEK_SET, self->cancellable,
                        &self->error) ||
      !g_input_stream_read_all (G_INPUT_STREAM (self->stream), self->window, WINDOW_SIZE,
                                &self->window_size, self->cancellable, &self->error))
    return FALSE;
  if (self->window_size > 0)
    return TRUE;

  g_autofree char *name = g_file_get_parse_name (self->file);
  g_set_error (&self->error, GGO_ERROR, GGO_ERROR_FILE_CHANGED,
               _ ("“%s” was cut short while it was being read"), name);
  return FALSE;
}

static gint64
read_at (GgoAudioReader *self, gint64 offset, guint8 *buffer, gint64 size)
{
  gint64 done = 0;

  while (done < size && fetch (self, offset + done))
    {
      gint64 skip = offset + done - self->window_start;
      gint64 n = MIN (size - done, (gint64) self->window_size - skip);

      memcpy (buffer + done, self->window + skip, n);
      done += n;
    }

  for (gint64 i = self->wrong_size; self->wrong_size > 0 && i < self->wrong_size + 4; i++)
    if (i >= offset && i < offset + done)
      buffer[i - offset] = 0xff;
  return done;
}

static gint64
read_source (GgoAudioSource *source, void *buffer, gint64 size)
{
  GgoAudioReader *self = (GgoAudioReader *) source;

  /* The decoder looks for a tag at the end that it was told. */
  if (self->base + source->position > self->size)
    {
      memset (buffer, 0, size);
      return size;
    }
  return read_at (self, self->base + source->position, buffer, size);
}

static gboolean
has_bytes (GgoAudioReader *self, gint64 offset, const char *expected, gint64 size)
{
  guint8 found[8];

  return offset >= 0 && read_at (self, offset, found, size) == size &&
         memcmp (found, expected, size) == 0;
}

static void
stop_decoder (GgoAudioReader *self)
{
  if (self->decoder != NULL)
    self->codecs->close (g_steal_pointer (&self->decoder));
}

static gboolean
open_decoder (GgoAudioReader *self, gint64 size, GgoAudioFormat *format, const char **problem)
{
  stop_decoder (self);
  self->source = (GgoAudioSource){ .size = size, .read = read_source };
  self->decoder = self->codecs->open (&self->source, format, problem);
  self->body = self->base + self->source.position;
  return self->decoder != NULL;
}

static gboolean
mp3_states_length (GgoAudioReader *self)
{
  for (gint64 offset = MAX (self->body - MP3_START_SIZE, self->base); offset < self->body; offset++)
    if (has_bytes (self, offset, "Xing", 4) || has_bytes (self, offset, "Info", 4))
      return TRUE;
  return FALSE;
}

/* A recorder writes the sizes of a WAV file last, so one that was interrupted leaves the data without
 * a size, and the whole with that of a header. */
static gboolean
is_unfinished_wav (GgoAudioReader *self)
{
  guint32 riff_size = 0;

  read_at (self, 4, (guint8 *) &riff_size, sizeof riff_size);
  return GUINT32_FROM_LE (riff_size) + (gint64) 8 != self->size && self->body < self->size &&
         has_bytes (self, self->body - 8, "data\0\0\0\0", 8);
}

static gboolean
start_decoder (GgoAudioReader *self, gint64 base, GgoAudioFormat *format, const char **problem)
{
  gint64 size = self->size - base;

  self->base = base;
  if (!open_decoder (self, size, format, problem))
    return FALSE;

  if (format->container == GGO_CONTAINER_WAV && is_unfinished_wav (self))
    {
      self->wrong_size = self->body - 4;
      return open_decoder (self, size, format, problem);
    }

  /* The decoder would stop at an estimate that it makes of the size and the first bit rate. */
  if (format->container == GGO_CONTAINER_MPEG && !mp3_states_length (self))
    {
      open_decoder (self, size * MP3_RANGE, format, problem);
      format->n_frames = -1;
    }
  return self->decoder != NULL;
}

static gboolean
open_stream (GgoAudioReader *self, GError **error)
{
  g_autoptr (GFileInfo) info = NULL;

  if (!ggo_model_file_check_name (self->file, error))
    return FALSE;
  info = g_file_query_info (self->file, "standard::type,standard::size", G_FILE_QUERY_INFO_NONE,
                            self->cancellable, error);
  if (info == NULL)
    return FALSE;

  /* Opening a pipe can wait for ever, and decoders seek. */
  if (g_file_info_get_file_type (info) == G_FILE_TYPE_SPECIAL)
    {
      g_autofree char *name = g_file_get_parse_name (self->file);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                   _ ("“%s” is a pipe or a device, not a file"), name);
      return FALSE;
    }

  self->size = g_file_info_get_size (info);
  self->stream = g_file_read (self->file, self->cancellable, error);
  return self->stream != NULL;
}

static void
set_damaged (GgoAudioReader *self, const char *problem)
{
  g_set_error (&self->error, GGO_ERROR, GGO_ERROR_MALFORMED,
               _ ("The audio is damaged or of an unusual kind; libsndfile says “%s”"), problem);
}

static void
explain_refusal (GgoAudioReader *self, const char *problem)
{
  if (self->size == 0)
    g_set_error_literal (&self->error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("The file is empty"));
  else if (problem != NULL)
    set_damaged (self, problem);
  else
    g_set_error_literal (
        &self->error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
        _ ("This is not a WAV, FLAC, Ogg or MP3 file; a video or an M4A file must be "
           "converted first"));
}

static void
copy_error (GgoAudioReader *self, GError **error)
{
  g_propagate_error (error, g_error_copy (self->error));
  ggo_model_file_prefix_error (error, self->file);
}

GgoAudioReader *
ggo_audio_reader_open (GFile *file,
                       GgoAudioFormat *format,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GgoAudioReader) self = g_new0 (GgoAudioReader, 1);
  const char *problem = NULL;

  self->file = g_file_dup (file);
  self->cancellable = cancellable;
  if (!open_stream (self, error) || (self->codecs = load_codecs (error)) == NULL)
    return NULL;

  if (!start_decoder (self, 0, &self->format, &problem) && self->error == NULL)
    explain_refusal (self, problem);
  if (self->error != NULL)
    {
      copy_error (self, error);
      return NULL;
    }

  *format = self->format;
  return g_steal_pointer (&self);
}

void
ggo_audio_reader_free (GgoAudioReader *self)
{
  self->cancellable = NULL;
  stop_decoder (self);
  g_clear_object (&self->stream);
  g_clear_object (&self->file);
  g_clear_error (&self->error);
  g_free (self);
}

static gboolean
may_start_part (GgoAudioReader *self, gint64 offset)
{
  guint8 start[2];

  if (self->format.container == GGO_CONTAINER_OGG)
    return has_bytes (self, offset, OGG_START, OGG_START_SIZE);
  return has_bytes (self, offset, "ID3", 3) ||
         (read_at (self, offset, start, 2) == 2 && start[0] == 0xff && start[1] >= 0xe0);
}

/* The decoder ends with the first of several recordings that were joined, which Ogg and MP3 allow. */
static void
start_next_part (GgoAudioReader *self)
{
  gboolean is_ogg = self->format.container == GGO_CONTAINER_OGG;
  gint64 position = self->base + MIN (self->source.position, self->size);
  gint64 offset = MAX (is_ogg ? position - READ_AHEAD : position, self->base + 1);
  GgoAudioFormat format = self->format;
  const char *problem;

  stop_decoder (self);
  if (!is_ogg && self->format.container != GGO_CONTAINER_MPEG)
    return;

  for (; offset < MIN (position + READ_AHEAD, self->size) && self->error == NULL; offset++)
    if (may_start_part (self, offset) && start_decoder (self, offset, &format, &problem))
      break;

  if (self->error == NULL && (format.sample_rate != self->format.sample_rate ||
                              format.n_channels != self->format.n_channels))
    g_set_error_literal (&self->error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                         _ ("The sample rate or the number of channels changes within the file"));
}

/* A problem there only means that the recording was cut off, or that tags follow an MP3 file. */
static gboolean
is_at_end (GgoAudioReader *self)
{
  gint64 slack = self->format.container == GGO_CONTAINER_MPEG ? READ_AHEAD : 0;

  return self->source.position >= self->size - self->base - slack;
}

gint64
ggo_audio_reader_read (GgoAudioReader *self,
                       float *frames,
                       gint64 n_frames,
                       GCancellable *cancellable,
                       GError **error)
{
  gint64 count = 0;

  /* A call that runs into something else after the last MP3 frame gives no samples at all. */
  if (self->format.container == GGO_CONTAINER_MPEG)
    n_frames = MIN (n_frames, MP3_STEP);

  self->cancellable = g_file_is_native (self->file) ? NULL : cancellable;
  while (count == 0 && self->decoder != NULL && self->error == NULL)
    {
      const char *problem;

      count = self->codecs->decode (self->decoder, frames, n_frames, &problem);

      if (problem != NULL && !is_at_end (self) && self->error == NULL)
        set_damaged (self, problem);
      else if (count == 0)
        start_next_part (self);
    }

  if (self->error == NULL)
    return count;

  copy_error (self, error);
  if (g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_clear_error (&self->error);
      g_set_error_literal (&self->error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                           _ ("Reading was cancelled, so the file must be opened again"));
    }
  return -1;
}
