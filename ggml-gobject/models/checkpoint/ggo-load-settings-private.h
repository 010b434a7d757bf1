#pragma once

#include "ggml-gobject/core/base/ggo-data-type.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/formats/table/ggo-weight-types.h"

#include <gio/gio.h>

/* The properties of a GgoModelLoader, and the way to its progress signal. */
typedef struct
{
  GFile *file;
  int context_length;
  int n_threads;
  GgoDataType weight_type;
  GgoDataType cache_type;
  GgoWeightFileFlags file_flags;
  char **backends;

  /* Takes a fraction of the whole load. May be called on any thread of the call. */
  void (*progress) (GObject *loader, double fraction);
  GObject *loader;
} GgoLoadSettings;

/* A call that gives @load the default GgoLoadSettings for @file, and returns the model. */
GgoCallSpec ggo_model_load_spec (GFile *file, GgoCallFunc load, gpointer source_tag);

/* Emits "progress" on @instance, on the caller's thread or main context. */
void ggo_model_post_progress (GObject *instance, double fraction);
