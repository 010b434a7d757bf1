#pragma once

#include "ggo-model-loader.h"
#include "ggo-model-private.h"

struct _GgoModelLoader
{
  GObject parent_instance;

  GgoLoadSettings settings;
};
