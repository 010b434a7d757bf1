#include "kernels/cpu.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

static const struct
{
  const char *name;
  const char *features;
} levels[GGE_N_CPU_LEVELS] = {
  [GGE_CPU_PORTABLE] = { "portable", "portable" },
#if defined(__x86_64__)
  [GGE_CPU_AVX2] = { "avx2", "AVX2 FMA F16C" },
#elif defined(__aarch64__)
  [GGE_CPU_NEON] = { "neon", "NEON" },
  [GGE_CPU_DOTPROD] = { "dotprod", "NEON DOTPROD" },
#endif
};

GgeCpuLevel
gge_cpu_detect (void)
{
#if defined(__x86_64__)
  unsigned eax, ebx, ecx, edx;

  /* The compiler's check includes the system's support for the wide registers. */
  __builtin_cpu_init ();
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma") &&
      __get_cpuid (1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C))
    return GGE_CPU_AVX2;
  return GGE_CPU_PORTABLE;
#elif defined(__aarch64__) && defined(__linux__)
  return getauxval (AT_HWCAP) & HWCAP_ASIMDDP ? GGE_CPU_DOTPROD : GGE_CPU_NEON;
#elif defined(__aarch64__)
  return GGE_CPU_NEON;
#else
  return GGE_CPU_PORTABLE;
#endif
}

static GgeCpuLevel level_in_use;

/* Runs before the constructor that fills the kernel table. */
__attribute__ ((constructor (101))) static void
choose_level (void)
{
  const char *cap = getenv ("GGML_GOBJECT_CPU");

  level_in_use = gge_cpu_detect ();
  for (GgeCpuLevel level = GGE_CPU_PORTABLE; cap && level < level_in_use; level++)
    if (strcmp (cap, levels[level].name) == 0)
      level_in_use = level;
}

GgeCpuLevel
gge_cpu_get_level (void)
{
  return level_in_use;
}

const char *
gge_cpu_level_get_name (GgeCpuLevel level)
{
  return levels[level].name;
}

const char *
gge_cpu_level_get_features (GgeCpuLevel level)
{
  return levels[level].features;
}
