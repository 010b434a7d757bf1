#pragma once

#include <ggml-gobject/ggml-gobject.h>

GgoTensor *app_negate (GgoTensor *tensor, GError **error);
