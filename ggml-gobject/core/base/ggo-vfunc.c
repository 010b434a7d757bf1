#include "ggml-gobject/core/base/ggo-vfunc-private.h"

#include "ggml-gobject/core/base/ggo-error.h"

static _Thread_local GgoVfuncCall *innermost;

void
ggo_vfunc_begin (GgoVfuncCall *call)
{
  *call = (GgoVfuncCall){ .outer = innermost };
  innermost = call;
}

void
ggo_vfunc_end (GgoVfuncCall *call, GError **error)
{
  innermost = call->outer;
  if (call->failure == NULL)
    return;

  g_clear_error (error);
  g_propagate_error (error, call->failure);
}

void
ggo_vfunc_fail (const char *message)
{
  if (innermost != NULL && innermost->failure == NULL)
    g_set_error_literal (&innermost->failure, GGO_ERROR, GGO_ERROR_OPERATOR, message);
}
