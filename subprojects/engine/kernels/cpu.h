/* What the CPU can do. */
#pragma once

#include <stdbool.h>

/* On each architecture, a level includes those before it, except that AVX-512 came before
 * AVX-VNNI and so does not imply it. */
typedef enum
{
  GGE_CPU_PORTABLE,
#if defined(__x86_64__)
  GGE_CPU_AVX2, /* with FMA and F16C */
  GGE_CPU_AVXVNNI,
  GGE_CPU_AVX512BW, /* F, BW and VL */
  GGE_CPU_AVX512,   /* and VNNI */
#elif defined(__aarch64__)
  GGE_CPU_NEON,
  GGE_CPU_DOTPROD,
#endif
  GGE_N_CPU_LEVELS
} GgeCpuLevel;

/* Whether this CPU, its operating system and this build support @level. */
bool gge_cpu_supports (GgeCpuLevel level);

/* The highest such level. */
GgeCpuLevel gge_cpu_detect (void);

/* The level in use: the detected one, unless GGML_GOBJECT_CPU names a lower. */
GgeCpuLevel gge_cpu_get_level (void);

const char *gge_cpu_level_get_name (GgeCpuLevel level);
const char *gge_cpu_level_get_features (GgeCpuLevel level);

/* How one core best reads from memory: so many distant ranges side by side, each fetched so many
 * bytes ahead. It changes no result. */
#define GGE_MAX_STREAMS 4

typedef struct
{
  int count;
  int distance;
} GgeStreams;

extern GgeStreams gge_cpu_streams;
