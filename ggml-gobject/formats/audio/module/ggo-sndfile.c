#include "ggml-gobject/formats/audio/ggo-codecs-private.h"

#include <sndfile.h>

static sf_count_t
get_size (void *source)
{
  return ((GgoAudioSource *) source)->size;
}

static sf_count_t
tell (void *source)
{
  return ((GgoAudioSource *) source)->position;
}

static sf_count_t
seek (sf_count_t offset, int whence, void *data)
{
  GgoAudioSource *source = data;
  gint64 origin = whence == SEEK_END ? source->size : whence == SEEK_CUR ? source->position : 0;

  if (offset < -origin || offset > G_MAXINT64 - origin)
    return -1;
  source->position = origin + offset;
  return source->position;
}

static sf_count_t
read_bytes (void *buffer, sf_count_t size, void *data)
{
  GgoAudioSource *source = data;

  size = MIN (size, source->size - source->position);
  size = size > 0 ? source->read (source, buffer, size) : 0;
  source->position += size;
  return size;
}

static GgoContainer
get_container (const SF_INFO *info)
{
  switch (info->format & SF_FORMAT_TYPEMASK)
    {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX:
      return GGO_CONTAINER_WAV;
    case SF_FORMAT_OGG:
      return GGO_CONTAINER_OGG;
    case SF_FORMAT_MPEG:
      return GGO_CONTAINER_MPEG;
    default:
      return GGO_CONTAINER_OTHER;
    }
}

static GgoAudioDecoder *
open_decoder (GgoAudioSource *source, GgoAudioFormat *format, const char **problem)
{
  SF_VIRTUAL_IO io = { .get_filelen = get_size, .seek = seek, .read = read_bytes, .tell = tell };
  SF_INFO info = { 0 };
  SNDFILE *file = sf_open_virtual (&io, SFM_READ, &info, source);

  if (file == NULL)
    {
      int code = sf_error (NULL);

      *problem = code == SF_ERR_UNRECOGNISED_FORMAT ? NULL : sf_error_number (code);
      return NULL;
    }

  *format = (GgoAudioFormat){ get_container (&info), info.samplerate, info.channels,
                              info.frames == SF_COUNT_MAX ? -1 : info.frames };
  return (GgoAudioDecoder *) file;
}

static void
close_decoder (GgoAudioDecoder *decoder)
{
  sf_close ((SNDFILE *) decoder);
}

static gint64
decode (GgoAudioDecoder *decoder, float *frames, gint64 n_frames, const char **problem)
{
  gint64 count = sf_readf_float ((SNDFILE *) decoder, frames, n_frames);
  int code = sf_error ((SNDFILE *) decoder);

  *problem = code != SF_ERR_NO_ERROR ? sf_error_number (code) : NULL;
  return CLAMP (count, 0, n_frames);
}

__attribute__ ((visibility ("default"))) const GgoCodecs GGO_CODECS_SYMBOL = {
  .open = open_decoder,
  .close = close_decoder,
  .decode = decode,
};
