/* Errors out of virtual functions, for bindings that cannot hand a GError back. */
#pragma once

#include <glib.h>

typedef struct GgoVfuncCall
{
  GError *failure;
  struct GgoVfuncCall *outer;
} GgoVfuncCall;

/* These bracket a virtual function. If that has called ggo_vfunc_fail(), the second puts the
 * failure in place of what @error holds. */
void ggo_vfunc_begin (GgoVfuncCall *call);
void ggo_vfunc_end (GgoVfuncCall *call, GError **error);

/* Fails the innermost virtual function of this thread, if any. The first message counts. */
void ggo_vfunc_fail (const char *message);
