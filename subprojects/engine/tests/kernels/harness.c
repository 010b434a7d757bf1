/* Usage: check-kernels [--bench] [--seed=N] [FAMILY] */
#include "harness.h"

#include "base/macros.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void) 0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void) 0)
#endif

#define MAX_FAMILIES 32
#define GUARD_SIZE ((size_t) 256)
#define GUARD_BYTE 0xfe
#define BENCH_BATCH_NS 1e6
#define BENCH_BATCHES 5

typedef struct Allocation
{
  struct Allocation *next;
  unsigned char *memory; /* a guard, @size bytes, a guard */
  size_t size;
} Allocation;

static struct
{
  const char *name;
  CheckFunc func;
} families[MAX_FAMILIES];
static int n_families;

static bool benchmarking;
static uint64_t seed = 1;
static int n_checked, n_failed;

static struct
{
  const char *family;
  const char *level;
  char kernel[128];
  bool failed;
  uint64_t random;
  Allocation *allocations;
} current;

void
check_register (const char *family, CheckFunc func)
{
  if (n_families == MAX_FAMILIES)
    abort ();
  families[n_families].name = family;
  families[n_families++].func = func;
}

bool
check_fail (const char *format, ...)
{
  va_list args;

  if (current.failed)
    return false;
  current.failed = true;
  n_failed++;

  fprintf (stderr, "FAILED %s %s (%s): ", current.family, current.kernel, current.level);
  va_start (args, format);
  vfprintf (stderr, format, args);
  va_end (args);
  fputc ('\n', stderr);
  return false;
}

static void
end_kernel (void)
{
  while (current.allocations != NULL)
    {
      Allocation *allocation = current.allocations;
      unsigned char *memory = allocation->memory;

      ASAN_UNPOISON_MEMORY_REGION (memory, allocation->size + 2 * GUARD_SIZE);
      for (size_t i = 0; i < GUARD_SIZE; i++)
        if (memory[i] != GUARD_BYTE || memory[GUARD_SIZE + allocation->size + i] != GUARD_BYTE)
          check_fail ("wrote outside a buffer of %zu bytes", allocation->size);

      current.allocations = allocation->next;
      free (memory);
      free (allocation);
    }
}

bool
check_kernel (bool is_new, const char *format, ...)
{
  va_list args;

  end_kernel ();
  if (!is_new)
    return false;

  va_start (args, format);
  vsnprintf (current.kernel, sizeof current.kernel, format, args);
  va_end (args);
  current.failed = false;
  current.random = seed;
  n_checked++;
  return true;
}

/* The high half of a linear congruential generator, with Knuth's constants. */
uint32_t
check_random (void)
{
  current.random = current.random * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t) (current.random >> 32);
}

int64_t
check_random_range (int64_t low, int64_t high)
{
  return low + check_random () % (high - low + 1);
}

void *
check_alloc (size_t size)
{
  Allocation *allocation = malloc (sizeof *allocation);
  void *block;
  unsigned char *memory;

  if (allocation == NULL || posix_memalign (&block, GGE_CACHE_LINE, size + 2 * GUARD_SIZE) != 0)
    abort ();
  memory = block;
  *allocation = (Allocation){ current.allocations, memory, size };
  current.allocations = allocation;

  memset (memory, GUARD_BYTE, size + 2 * GUARD_SIZE);
  memset (memory + GUARD_SIZE, 0xff, size);
  ASAN_POISON_MEMORY_REGION (memory, GUARD_SIZE);
  ASAN_POISON_MEMORY_REGION (memory + GUARD_SIZE + size, GUARD_SIZE);
  return memory + GUARD_SIZE;
}

void *
check_bytes (size_t size)
{
  unsigned char *bytes = check_alloc (size);

  for (size_t i = 0; i < size; i++)
    bytes[i] = (unsigned char) (check_random () >> 24);
  return bytes;
}

float *
check_floats (int64_t n, float low, float high)
{
  float *values = check_alloc (n * sizeof (float));

  for (int64_t i = 0; i < n; i++)
    values[i] = (float) (low + ((double) high - low) * check_random () * 0x1p-32);
  return values;
}

bool
check_equal (const void *actual, const void *expected, size_t size)
{
  const unsigned char *a = actual;
  const unsigned char *b = expected;

  for (size_t i = 0; i < size; i++)
    if (a[i] != b[i])
      return check_fail ("byte %zu of %zu is 0x%02x, not 0x%02x", i, size, a[i], b[i]);
  return true;
}

bool
check_close (const float *actual,
             const float *expected,
             int64_t n,
             double relative,
             double absolute)
{
  for (int64_t i = 0; i < n; i++)
    {
      double a = actual[i];
      double b = expected[i];

      if (a == b || (isnan (a) && isnan (b)))
        continue;
      if (!isfinite (b) || !(fabs (a - b) <= absolute + relative * fabs (b)))
        return check_fail ("element %" PRId64 " of %" PRId64 " is %.9g, not %.9g", i, n, a, b);
    }
  return true;
}

static double
now_ns (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec * 1e9 + (double) time.tv_nsec;
}

/* Doubles the batch until it is long enough to time, then reports the best of a few. */
int64_t
check_bench_next (double count, const char *unit)
{
  static int64_t batch;
  static int n_timed;
  static double start, best;
  double elapsed;

  if (!benchmarking)
    return 0;

  elapsed = now_ns () - start;
  if (batch == 0)
    {
      batch = 1;
      n_timed = 0;
      best = INFINITY;
    }
  else if (n_timed == 0 && elapsed < BENCH_BATCH_NS)
    batch *= 2;
  else
    {
      best = fmin (best, elapsed / (double) batch);
      if (++n_timed == BENCH_BATCHES)
        {
          printf ("%-8s %-32s %-9s %10.3f ns/%s %9.2f G/s\n", current.family, current.kernel,
                  current.level, best / count, unit, count / best);
          batch = 0;
        }
    }
  start = now_ns ();
  return batch;
}

static void
check_levels (CheckFunc func)
{
  GgeKernels previous = { 0 };
  GgeKernels portable = { 0 };

  gge_kernels_init (&portable, GGE_CPU_PORTABLE);
  for (GgeCpuLevel level = GGE_CPU_PORTABLE; level <= gge_cpu_detect (); level++)
    {
      if (!gge_cpu_supports (level))
        continue;

      current.level = gge_cpu_level_get_name (level);
      gge_kernels_init (&gge_kernels, level);
      func (&gge_kernels, &previous, &portable);
      end_kernel ();
      previous = gge_kernels;
    }
}

int
main (int argc, char **argv)
{
  const char *wanted = NULL;

  for (int i = 1; i < argc; i++)
    {
      if (strcmp (argv[i], "--bench") == 0)
        benchmarking = true;
      else if (strncmp (argv[i], "--seed=", strlen ("--seed=")) == 0)
        seed = strtoull (argv[i] + strlen ("--seed="), NULL, 10);
      else
        wanted = argv[i];
    }

  for (int i = 0; i < n_families; i++)
    if (wanted == NULL || strcmp (wanted, families[i].name) == 0)
      {
        current.family = families[i].name;
        check_levels (families[i].func);
      }

  if (n_checked == 0)
    {
      fprintf (stderr, "Usage: %s [--bench] [--seed=N] [FAMILY]\n", argv[0]);
      return EXIT_FAILURE;
    }
  printf ("%d of %d kernels passed, with seed %" PRIu64 "\n", n_checked - n_failed, n_checked,
          seed);
  return n_failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
