#pragma once

#include "ggml-gobject/models/loader/ggo-model-loader.h"
#include "ggml-gobject/models/loader/ggo-model-private.h"

struct _GgoModelLoader
{
  GObject parent_instance;

  GgoLoadSettings settings;
};
