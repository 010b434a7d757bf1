/* The frequencies of rotary position embeddings, with the scalings that models use. */
#pragma once

#include "ggml-gobject/models/checkpoint/ggo-checkpoint-private.h"

typedef struct
{
  gint64 n_pairs; /* 0 for a model without */
  double base;
  double factor; /* that positions are divided by */

  /* Llama 3 divides only the waves that are long next to the context it was first trained on. */
  gboolean by_wavelength;
  double low_factor;
  double high_factor;
  double first_context;
} GgoRotary;

/* @section is where transformers 5 keeps the settings in config.json. */
void ggo_rotary_read (GgoRotary *self,
                      GgoCheckpoint *checkpoint,
                      const char *section,
                      gint64 head_size,
                      double default_base,
                      double default_share);

GgoTensor *ggo_rotary_build (const GgoRotary *self, GgoCheckpoint *checkpoint, GgoBuilder *builder);
