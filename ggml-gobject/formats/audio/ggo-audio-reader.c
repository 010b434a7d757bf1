#include "ggml-gobject/formats/audio/ggo-audio-reader-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/audio/ggo-audio-headers-private.h"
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

/* Where a WAV file has the size of all that follows, and an RF64 file that of its samples. */
#define RIFF_SIZE_OFFSET 4
#define RF64_DATA_SIZE_OFFSET 28
/* Up to this many bytes may follow the samples of a finished WAV file. */
#define WAV_PADDING 4096

/* The decoder reads a little-endian @value in place of the file's @size bytes at @offset. */
typedef struct
{
  gint64 offset;
  int size;
  guint64 value;
} Patch;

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
  gint64 body; /* where the decoder stood once it had read the headers */
  Patch patches[2];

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

  for (const Patch *patch = self->patches; patch < self->patches + G_N_ELEMENTS (self->patches);
       patch++)
    for (gint64 i = MAX (patch->offset, offset);
         i < MIN (patch->offset + patch->size, offset + done); i++)
      buffer[i - offset] = (guint8) (patch->value >> 8 * (i - patch->offset));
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

static gint64
read_size (GgoAudioReader *self, gint64 offset)
{
  guint32 size = 0;

  read_at (self, offset, (guint8 *) &size, sizeof size);
  return GUINT32_FROM_LE (size);
}

/* A recorder writes the sizes of a WAV file last, or now and then, and they cannot pass 4 GB. So more
 * samples may follow those that the header tells of. */
static gboolean
is_unfinished_wav (GgoAudioReader *self)
{
  guint8 next[GGO_WAV_CHUNK_HEADER_SIZE];
  gint64 riff_end, data_size, data_end;

  if (!has_bytes (self, 0, "RIFF", 4) || !has_bytes (self, self->body - 8, "data", 4))
    return FALSE;

  riff_end = read_size (self, RIFF_SIZE_OFFSET) + 8;
  data_size = read_size (self, self->body - 4);
  data_end = self->body + data_size;
  if (riff_end == self->size || self->size - data_end <= (data_size > 0 ? WAV_PADDING : 0))
    return FALSE;

  /* Not every writer pads an odd size, as it should. */
  for (gint64 at = data_end; at <= data_end + data_size % 2; at++)
    if (read_at (self, at, next, sizeof next) < (gint64) sizeof next ||
        ggo_wav_is_metadata (next, MAX (self->size, riff_end) - at))
      return FALSE;
  return TRUE;
}

static gboolean
is_unfinished_rf64 (GgoAudioReader *self, const GgoAudioFormat *format)
{
  return format->n_frames == 0 && has_bytes (self, 0, "RF64", 4) &&
         has_bytes (self, 12, "ds64", 4) &&
         read_size (self, RF64_DATA_SIZE_OFFSET - 8) + 8 != self->size;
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
      /* With these sizes, the decoder reads to the end of the file. */
      self->patches[0] = (Patch){ RIFF_SIZE_OFFSET, 4, 8 };
      self->patches[1] = (Patch){ self->body - 4, 4, 0 };
      return open_decoder (self, size, format, problem);
    }
  if (is_unfinished_rf64 (self, format))
    {
      self->patches[0] = (Patch){ RF64_DATA_SIZE_OFFSET, 8, (guint64) (self->size - self->body) };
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

/* The decoder wants a frame right at @offset or after the tags there. But taggers leave zeros, and a
 * recorded stream begins within a frame. */
static gboolean
start_untidy_mp3 (GgoAudioReader *self, gint64 offset, GgoAudioFormat *format, const char **problem)
{
  guint8 bytes[GGO_MP3_PROBE_SIZE];
  gssize start;

  while (read_at (self, offset, bytes, GGO_ID3_HEADER_SIZE) == GGO_ID3_HEADER_SIZE &&
         ggo_id3_measure (bytes) > 0)
    offset += ggo_id3_measure (bytes);
  for (gint64 end = offset + READ_AHEAD; offset < end && has_bytes (self, offset, "", 1);)
    offset++;

  start = ggo_mp3_find_frames (bytes, (gsize) read_at (self, offset, bytes, sizeof bytes));
  return start >= 0 && start_decoder (self, offset + start, format, problem);
}

static gboolean
start_part (GgoAudioReader *self, gint64 offset, GgoAudioFormat *format, const char **problem)
{
  return start_decoder (self, offset, format, problem) ||
         (*problem == NULL && start_untidy_mp3 (self, offset, format, problem));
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

  if (!start_part (self, 0, &self->format, &problem) && self->error == NULL)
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
    if (may_start_part (self, offset) && start_part (self, offset, &format, &problem))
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
