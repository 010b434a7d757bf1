#include "ggml-gobject/formats/audio/ggo-audio-file.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/formats/audio/ggo-audio-reader-private.h"

/* Samples between two looks at the cancellable. */
#define STEP 8192

/**
 * GgoAudioFile:
 *
 * Decodes a WAV, FLAC, Ogg Vorbis, Ogg Opus or MP3 file, piece by piece.
 *
 * It needs libsndfile, and reads the other formats of that library too. A recording that was cut off
 * gives the samples that it has. Reads are served in order.
 *
 * Since: 0.2
 */

/* Reads hold a reference, so that it outlasts a release(). */
typedef struct
{
  GgoAudioReader *reader;
  gconstpointer resource;

  /* Frames that are decoded but not handed out, since their read was cancelled. */
  float *frames;
  gint64 n_frames;
  gint64 capacity;
} Decoding;

struct _GgoAudioFile
{
  GObject parent_instance;

  GgoAudioFormat format;
  GgoMutex lock;
  Decoding *decoding; /* NULL if released */
};

enum
{
  PROP_SAMPLE_RATE = 1,
  PROP_N_CHANNELS,
  PROP_N_FRAMES,
  N_PROPS
};

G_DEFINE_FINAL_TYPE (GgoAudioFile, ggo_audio_file, G_TYPE_OBJECT)

static void
decoding_clear (gpointer data)
{
  Decoding *decoding = data;

  ggo_audio_reader_free (decoding->reader);
  g_free (decoding->frames);
}

static void
decoding_unref (Decoding *decoding)
{
  g_atomic_rc_box_release_full (decoding, decoding_clear);
}

static void
ggo_audio_file_finalize (GObject *object)
{
  GgoAudioFile *self = GGO_AUDIO_FILE (object);

  g_clear_pointer (&self->decoding, decoding_unref);
  ggo_mutex_clear (&self->lock);
  G_OBJECT_CLASS (ggo_audio_file_parent_class)->finalize (object);
}

static void
ggo_audio_file_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoAudioFile *self = GGO_AUDIO_FILE (object);

  switch (id)
    {
    case PROP_SAMPLE_RATE:
      g_value_set_int (value, self->format.sample_rate);
      break;
    case PROP_N_CHANNELS:
      g_value_set_int (value, self->format.n_channels);
      break;
    case PROP_N_FRAMES:
      g_value_set_int64 (value, self->format.n_frames);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_audio_file_class_init (GgoAudioFileClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *props[N_PROPS] = { NULL };

  object_class->finalize = ggo_audio_file_finalize;
  object_class->get_property = ggo_audio_file_get_property;

  /**
   * GgoAudioFile:sample-rate:
   *
   * The frames in a second.
   *
   * Since: 0.2
   */
  props[PROP_SAMPLE_RATE] = g_param_spec_int ("sample-rate", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoAudioFile:n-channels:
   *
   * The samples in a frame.
   *
   * Since: 0.2
   */
  props[PROP_N_CHANNELS] = g_param_spec_int ("n-channels", NULL, NULL, 0, G_MAXINT, 0, flags);

  /**
   * GgoAudioFile:n-frames:
   *
   * The length that the file states, or -1. Reading may give more frames or fewer.
   *
   * Since: 0.2
   */
  props[PROP_N_FRAMES] = g_param_spec_int64 ("n-frames", NULL, NULL, -1, G_MAXINT64, -1, flags);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
ggo_audio_file_init (GgoAudioFile *self)
{
  ggo_mutex_init (&self->lock);
  self->format.n_frames = -1;
}

/**
 * ggo_audio_file_is_supported:
 *
 * Tells whether the module that decodes audio files is installed.
 *
 * Returns: whether files can be opened
 *
 * Since: 0.2
 */
gboolean
ggo_audio_file_is_supported (void)
{
  return ggo_audio_reader_is_installed ();
}

static gpointer
open_file (gpointer file, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoAudioFile) self = g_object_new (GGO_TYPE_AUDIO_FILE, NULL);
  GgoAudioReader *reader;

  if (file == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("No file was given"));
      return NULL;
    }

  reader = ggo_audio_reader_open (file, &self->format, cancellable, error);
  if (reader == NULL)
    return NULL;

  self->decoding = g_atomic_rc_box_new0 (Decoding);
  *self->decoding = (Decoding){ .reader = reader, .resource = reader };
  return g_steal_pointer (&self);
}

static GgoCallSpec
describe_open (GFile *file)
{
  return (GgoCallSpec){
    .source_tag = ggo_audio_file_open_async,
    .func = open_file,
    .data = G_IS_FILE (file) ? g_object_ref (file) : NULL,
    .data_free = G_IS_FILE (file) ? g_object_unref : NULL,
    .result_free = g_object_unref,
  };
}

/**
 * ggo_audio_file_open:
 * @file: an audio file, whose name does not matter
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Opens a file and reads its header.
 *
 * Returns: (transfer full): the file, or %NULL on error
 *
 * Since: 0.2
 */
GgoAudioFile *
ggo_audio_file_open (GFile *file, GCancellable *cancellable, GError **error)
{
  GgoCallSpec spec = describe_open (file);

  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_audio_file_open_async:
 * @file: an audio file
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [func@GGML.AudioFile.open] on another thread.
 *
 * Since: 0.2
 */
void
ggo_audio_file_open_async (GFile *file,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GgoCallSpec spec = describe_open (file);

  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_audio_file_open_finish:
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [func@GGML.AudioFile.open_async].
 *
 * Returns: (transfer full): the file, or %NULL on error
 *
 * Since: 0.2
 */
GgoAudioFile *
ggo_audio_file_open_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_audio_file_open_async, result, error);
}

/**
 * ggo_audio_file_get_sample_rate:
 * @self: an audio file
 *
 * Gets [property@GGML.AudioFile:sample-rate].
 *
 * Returns: the frames in a second
 *
 * Since: 0.2
 */
int
ggo_audio_file_get_sample_rate (GgoAudioFile *self)
{
  g_return_val_if_fail (GGO_IS_AUDIO_FILE (self), 0);

  return self->format.sample_rate;
}

/**
 * ggo_audio_file_get_n_channels:
 * @self: an audio file
 *
 * Gets [property@GGML.AudioFile:n-channels].
 *
 * Returns: the samples in a frame
 *
 * Since: 0.2
 */
int
ggo_audio_file_get_n_channels (GgoAudioFile *self)
{
  g_return_val_if_fail (GGO_IS_AUDIO_FILE (self), 0);

  return self->format.n_channels;
}

/**
 * ggo_audio_file_get_n_frames:
 * @self: an audio file
 *
 * Gets [property@GGML.AudioFile:n-frames].
 *
 * Returns: the length that the file states, or -1
 *
 * Since: 0.2
 */
gint64
ggo_audio_file_get_n_frames (GgoAudioFile *self)
{
  g_return_val_if_fail (GGO_IS_AUDIO_FILE (self), -1);

  return self->format.n_frames;
}

typedef struct
{
  Decoding *decoding;
  int n_channels;
  gint64 max_frames;
} Read;

static void
read_free (gpointer data)
{
  Read *read = data;

  g_clear_pointer (&read->decoding, decoding_unref);
  g_free (read);
}

static gboolean
make_room (Read *read, gint64 n_frames, GError **error)
{
  Decoding *decoding = read->decoding;
  gsize frame_size = read->n_channels * sizeof (float);
  gint64 capacity = MIN (2 * (decoding->n_frames + n_frames), read->max_frames);
  float *frames;

  if (decoding->n_frames + n_frames <= decoding->capacity)
    return TRUE;
  if (!ggo_memory_check ((capacity - decoding->capacity) * frame_size, N_ ("the samples"), error))
    return FALSE;

  frames = g_try_realloc_n (decoding->frames, capacity, frame_size);
  if (frames == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_NO_MEMORY,
                           _ ("Out of memory for the samples"));
      return FALSE;
    }
  decoding->frames = frames;
  decoding->capacity = capacity;
  return TRUE;
}

static gboolean
decode (Read *read, GCancellable *cancellable, GError **error)
{
  Decoding *decoding = read->decoding;
  gint64 count = 1;

  while (count > 0 && decoding->n_frames < read->max_frames)
    {
      count = MIN (STEP / read->n_channels + 1, read->max_frames - decoding->n_frames);
      if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
          !make_room (read, count, error))
        return FALSE;
      count = ggo_audio_reader_read (decoding->reader,
                                     decoding->frames + decoding->n_frames * read->n_channels,
                                     count, cancellable, error);
      decoding->n_frames += MAX (count, 0);
    }
  return count >= 0;
}

static GgoTensor *
hand_out (Read *read, GError **error)
{
  Decoding *decoding = read->decoding;
  gint64 shape[] = { MIN (decoding->n_frames, read->max_frames), read->n_channels };
  gsize frame_size = read->n_channels * sizeof (float), size = shape[0] * frame_size;
  float *frames = decoding->frames;
  g_autoptr (GBytes) bytes = NULL;

  decoding->n_frames -= shape[0];
  decoding->capacity = decoding->n_frames;
  decoding->frames = g_memdup2 ((char *) frames + size, decoding->n_frames * frame_size);

  bytes = ggo_memory_bytes_new_take (g_realloc (frames, size), size);
  return ggo_tensor_new_borrowing_bytes (GGO_DATA_TYPE_F32, shape, 2, bytes, error);
}

static gpointer
read_frames (gpointer data, GCancellable *cancellable, GError **error)
{
  Read *read = data;

  if (read->decoding == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The audio file was released, or was never opened"));
  else if (read->max_frames < 1)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                         _ ("The number of frames must be positive, or -1 for all"));
  else if (decode (read, cancellable, error))
    return hand_out (read, error);
  return NULL;
}

static GgoCallSpec
describe_read (GgoAudioFile *self, gint64 max_frames)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->lock);
  Read *read = g_new0 (Read, 1);

  read->decoding = self->decoding != NULL ? g_atomic_rc_box_acquire (self->decoding) : NULL;
  read->n_channels = self->format.n_channels;
  read->max_frames = max_frames == -1 ? G_MAXINT64 : max_frames;
  return (GgoCallSpec){
    .source = self,
    .source_tag = ggo_audio_file_read_async,
    .func = read_frames,
    .data = read,
    .data_free = read_free,
    .result_free = g_object_unref,
    .size = MAX (read->max_frames, 0) / STEP,
    .resources = read->decoding != NULL ? &read->decoding->resource : NULL,
    .n_resources = read->decoding != NULL,
  };
}

/**
 * ggo_audio_file_read:
 * @self: an audio file
 * @max_frames: how many frames to read, or -1 for all that are left
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Decodes the next frames. There are fewer than @max_frames only at the end, and none after it.
 *
 * A cancelled read loses no frames. But a file that is not local may have to be opened again.
 *
 * Returns: (transfer full): F32 of shape `[frames, channels]` on a scale of -1 to 1, or %NULL on
 *   error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_audio_file_read (GgoAudioFile *self,
                     gint64 max_frames,
                     GCancellable *cancellable,
                     GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_AUDIO_FILE (self), NULL);

  spec = describe_read (self, max_frames);
  return ggo_call_run (&spec, cancellable, error);
}

/**
 * ggo_audio_file_read_async:
 * @self: an audio file
 * @max_frames: how many frames to read, or -1 for all that are left
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called on the thread-default main context
 * @user_data: data for @callback
 *
 * Starts [method@GGML.AudioFile.read] on another thread.
 *
 * Since: 0.2
 */
void
ggo_audio_file_read_async (GgoAudioFile *self,
                           gint64 max_frames,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_AUDIO_FILE (self));

  spec = describe_read (self, max_frames);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_audio_file_read_finish:
 * @self: an audio file
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Finishes [method@GGML.AudioFile.read_async]. A read that ended before it was cancelled succeeds.
 *
 * Returns: (transfer full): the frames, or %NULL on error
 *
 * Since: 0.2
 */
GgoTensor *
ggo_audio_file_read_finish (GgoAudioFile *self, GAsyncResult *result, GError **error)
{
  if (g_task_is_valid (result, self) &&
      g_async_result_is_tagged (result, ggo_audio_file_read_async))
    g_task_set_check_cancellable (G_TASK (result), FALSE);
  return ggo_call_finish (self, ggo_audio_file_read_async, result, error);
}

/**
 * ggo_audio_file_release:
 * @self: an audio file
 *
 * Closes the file, once the reads that have begun are over. Later ones fail.
 *
 * Since: 0.2
 */
void
ggo_audio_file_release (GgoAudioFile *self)
{
  Decoding *decoding;

  g_return_if_fail (GGO_IS_AUDIO_FILE (self));

  ggo_mutex_lock (&self->lock);
  decoding = g_steal_pointer (&self->decoding);
  ggo_mutex_unlock (&self->lock);
  g_clear_pointer (&decoding, decoding_unref);
}
