#pragma once

#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"
#include "ggml-gobject/models/loader/ggo-model-loader.h"

struct _GgoModelLoader
{
  GObject parent_instance;

  GgoLoadSettings settings;
};
