/* Results must not depend on the rounding or flushing that a host has set on its threads, and
 * the host must not see our exception flags. */
#pragma once

#if defined(__x86_64__)

#include <xmmintrin.h>

typedef unsigned GgeFloatMode;

static inline GgeFloatMode
gge_float_mode_enter (void)
{
  GgeFloatMode saved = _mm_getcsr ();

  _mm_setcsr (_MM_MASK_MASK);
  return saved;
}

static inline void
gge_float_mode_leave (GgeFloatMode saved)
{
  _mm_setcsr (saved);
}

#else

#include <fenv.h>

typedef fenv_t GgeFloatMode;

static inline GgeFloatMode
gge_float_mode_enter (void)
{
  GgeFloatMode saved;

  fegetenv (&saved);
  fesetenv (FE_DFL_ENV);
  return saved;
}

static inline void
gge_float_mode_leave (GgeFloatMode saved)
{
  fesetenv (&saved);
}

#endif
