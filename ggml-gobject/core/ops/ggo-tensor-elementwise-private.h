#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor-private.h"
#include "ops/registry.h"

static inline GgoTensor *
ggo_tensor_apply_unary (GgeFn fn, GgoTensor *x, GError **error)
{
  return ggo_tensor_apply (&gge_ops_elementwise[fn], &x, 1, NULL, error);
}

static inline GgoTensor *
ggo_tensor_apply_binary (GgeFn fn, GgoTensor *a, GgoTensor *b, GError **error)
{
  return ggo_tensor_apply (&gge_ops_elementwise[fn], (GgoTensor *[]){ a, b }, 2, NULL, error);
}
