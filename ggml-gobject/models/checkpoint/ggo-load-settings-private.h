#pragma once

#include "ggml-gobject/core/base/ggo-data-type.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/formats/table/ggo-weight-types.h"
#include "ggml-gobject/models/checkpoint/ggo-weight-mix.h"

#include <gio/gio.h>

/* The properties of a GgoModelLoader, and the way to its progress signal. */
typedef struct
{
  GFile *file;
  GFile *projector_file;
  int context_length;
  int n_threads;
  GgoDataType weight_type;
  GgoWeightMix weight_mix;
  GgoDataType fp8_type; /* if valid, FP8 weights are handed out as lazy casts to it */
  GgoDataType cache_type;
  GgoWeightFileFlags file_flags;
  char **backends;

  /* Takes a fraction of the whole load. May be called on any thread of the call. */
  void (*progress) (GObject *loader, double fraction);
  GObject *loader;
} GgoLoadSettings;

static inline gboolean
ggo_load_settings_convert_weights (const GgoLoadSettings *self)
{
  return self->weight_type != GGO_DATA_TYPE_INVALID || self->weight_mix != GGO_WEIGHT_MIX_NONE;
}

/* A call that gives @load the default GgoLoadSettings for @file, and returns the model. */
GgoCallSpec ggo_model_load_spec (GFile *file, GgoCallFunc load, gpointer source_tag);

/* Emits "progress" on @instance, on the caller's thread or main context. */
void ggo_model_post_progress (GObject *instance, double fraction);
