/* What the library needs of a decoder for audio files. A module provides it, and the library does
 * the reading and decides what a failure means. */
#pragma once

#include <glib.h>

/* Part of the symbol's name, so that a module of another layout is never called. */
#define GGO_CODECS_SYMBOL ggo_codecs_1

typedef struct _GgoAudioDecoder GgoAudioDecoder;

/* The bytes to decode. The decoder moves @position, and @read does not. */
typedef struct GgoAudioSource
{
  gint64 size;
  gint64 position;
  gint64 (*read) (struct GgoAudioSource *source, void *buffer, gint64 size);
} GgoAudioSource;

typedef enum
{
  GGO_CONTAINER_OTHER,
  GGO_CONTAINER_WAV,
  GGO_CONTAINER_OGG,
  GGO_CONTAINER_MPEG,
} GgoContainer;

typedef struct
{
  GgoContainer container;
  int sample_rate;
  int n_channels;
  gint64 n_frames; /* or -1 */
} GgoAudioFormat;

/* A @problem is a static text. It is NULL if the format is not known at all. */
typedef struct
{
  GgoAudioDecoder *(*open) (GgoAudioSource *source, GgoAudioFormat *format, const char **problem);
  void (*close) (GgoAudioDecoder *decoder);

  /* Returns the number of frames, which is 0 at the end. There may be some despite a problem. */
  gint64 (*decode) (GgoAudioDecoder *decoder, float *frames, gint64 n_frames, const char **problem);
} GgoCodecs;
