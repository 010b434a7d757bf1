/* Samples that wait for a listener, as floats, in pieces that are quick to take in. */
#pragma once

#include "ggml-gobject/core/base/ggo-data-type.h"

/* Zeros but for the format are an empty queue. */
typedef struct
{
  int sample_rate;
  int n_channels;
  GQueue pieces; /* GByteArrays */
  gsize n_samples;
} GgoSampleQueue;

/* Copies whole frames of I16 or F32, which need not be aligned. */
void
ggo_sample_queue_push (GgoSampleQueue *self, GgoDataType type, const void *data, gsize n_samples);

/* NULL if it is empty. */
GBytes *ggo_sample_queue_pop (GgoSampleQueue *self);

void ggo_sample_queue_clear (GgoSampleQueue *self);

/* How long it would take to play, with @n_more samples. */
double ggo_sample_queue_get_seconds (const GgoSampleQueue *self, gsize n_more);
