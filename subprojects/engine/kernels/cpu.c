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
  [GGE_CPU_AVXVNNI] = { "avxvnni", "AVX2 FMA F16C AVX-VNNI" },
  [GGE_CPU_AVX512BW] = { "avx512bw", "AVX2 FMA F16C AVX-512" },
  [GGE_CPU_AVX512] = { "avx512", "AVX2 FMA F16C AVX-512 VNNI" },
#elif defined(__aarch64__)
  [GGE_CPU_NEON] = { "neon", "NEON" },
  [GGE_CPU_DOTPROD] = { "dotprod", "NEON DOTPROD" },
#endif
};

bool
gge_cpu_supports (GgeCpuLevel level)
{
#if defined(__x86_64__)
  unsigned eax, ebx, ecx, edx;

  /* The compiler's checks include the system's support for the wide registers. */
  __builtin_cpu_init ();
  if (!__builtin_cpu_supports ("avx2") || !__builtin_cpu_supports ("fma") ||
      !__get_cpuid (1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_F16C))
    return level == GGE_CPU_PORTABLE;
#if GGE_HAVE_AVXVNNI
  if (level == GGE_CPU_AVXVNNI)
    return __get_cpuid_count (7, 1, &eax, &ebx, &ecx, &edx) && (eax & bit_AVXVNNI);
#endif
#if GGE_HAVE_AVX512
  if (level >= GGE_CPU_AVX512BW)
    return __builtin_cpu_supports ("avx512f") && __builtin_cpu_supports ("avx512bw") &&
           __builtin_cpu_supports ("avx512vl") &&
           (level == GGE_CPU_AVX512BW || __builtin_cpu_supports ("avx512vnni"));
#endif
  if (level > GGE_CPU_AVX2)
    return false; /* the compiler could not build its kernels */
#elif defined(__aarch64__) && defined(__linux__)
  if (level == GGE_CPU_DOTPROD)
    return getauxval (AT_HWCAP) & HWCAP_ASIMDDP;
#elif defined(__aarch64__)
  if (level == GGE_CPU_DOTPROD)
    return false;
#endif
  return true;
}

GgeCpuLevel
gge_cpu_detect (void)
{
  GgeCpuLevel level = GGE_N_CPU_LEVELS - 1;

  while (!gge_cpu_supports (level))
    level--;
  return level;
}

static GgeCpuLevel level_in_use;

/* Most memory systems deliver a quarter more to several streams than to one. */
GgeStreams gge_cpu_streams = { GGE_MAX_STREAMS, 256 };

/* Zen 5's delivers a third more to one. */
static void
choose_streams (void)
{
#if defined(__x86_64__)
  unsigned eax, ebx, ecx, edx;

  __builtin_cpu_init ();
  if (__builtin_cpu_is ("amd") && __get_cpuid (1, &eax, &ebx, &ecx, &edx) &&
      (eax >> 8 & 0xf) + (eax >> 20 & 0xff) >= 0x1a)
    gge_cpu_streams = (GgeStreams){ 1, 3072 };
#endif
}

/* Runs before the constructor that fills the kernel table. */
__attribute__ ((constructor (101))) static void
choose_level (void)
{
  const char *cap = getenv ("GGML_GOBJECT_CPU");

  choose_streams ();
  level_in_use = gge_cpu_detect ();
  for (GgeCpuLevel level = GGE_CPU_PORTABLE; cap && level < level_in_use; level++)
    if (strcmp (cap, levels[level].name) == 0 && gge_cpu_supports (level))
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
