#pragma once

#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/formats/table/ggo-weight-types.h"
#include "ggml-gobject/onnx/ggo-onnx-model.h"
#include "ggml-gobject/onnx/ggo-onnx-plans-private.h"

struct _GgoOnnxModel
{
  GObject parent_instance;

  GgoMutex mutex;
  GgoOnnxPlans *plans; /* NULL if bare or released */
  int n_threads;
  int priority;
  int max_plans;
  GStrv backends;
  gboolean exposed; /* a plan was asked for, so it may have handlers */
};

/* Fails if there are no plans. The mutex must be held. */
gboolean ggo_onnx_model_check (GgoOnnxModel *self, GError **error);

/* The work of ggo_onnx_model_load(), on the current thread. */
GgoOnnxModel *ggo_onnx_model_open (GFile *path,
                                   GgoWeightFileFlags flags,
                                   GCancellable *cancellable,
                                   GError **error);
