#include "ops/support/access.h"

#include "base/macros.h"
#include "kernels/half.h"
#include "kernels/kernels.h"

#include <math.h>
#include <stdlib.h>

/* Elements that pass through the stack at a time: whole blocks of every type. */
#define CHUNK GGE_MAX_BLOCK_LENGTH

#define INTEGER_TYPES(F)                                                                           \
  F (I8, int8_t, INT8_MIN, INT8_MAX)                                                               \
  F (I16, int16_t, INT16_MIN, INT16_MAX)                                                           \
  F (I32, int32_t, INT32_MIN, INT32_MAX)                                                           \
  F (I64, int64_t, INT64_MIN, INT64_MAX)                                                           \
  F (U8, uint8_t, 0, UINT8_MAX)                                                                    \
  F (U16, uint16_t, 0, UINT16_MAX)                                                                 \
  F (U32, uint32_t, 0, UINT32_MAX)                                                                 \
  F (U64, uint64_t, 0, UINT64_MAX)

/* Both loop over `run` and `values`, with x as the element on its way. */
#define LOAD(Type, value)                                                                          \
  for (int64_t i = 0; i < n; i++)                                                                  \
    {                                                                                              \
      Type x;                                                                                      \
      memcpy (&x, start + i * run.stride * (int64_t) sizeof x, sizeof x);                          \
      values[i] = (value);                                                                         \
    }
#define STORE(Type, value)                                                                         \
  for (int64_t i = 0; i < n; i++)                                                                  \
    {                                                                                              \
      Type x = (value);                                                                            \
      memcpy (start + i * run.stride * (int64_t) sizeof x, &x, sizeof x);                          \
    }

static inline char *
run_start (const GgeRun *run)
{
  return (char *) run->data + gge_type_bytes (run->type, run->offset);
}

static inline GgeRun
run_skip (const GgeRun *run, int64_t n)
{
  return (GgeRun){ run->data, run->type, run->offset + n * run->stride, run->stride };
}

static void
load_quantized (GgeRun run, int64_t n, float *values)
{
  GgeDecodeFunc decode = gge_kernels.quant.decode[run.type];
  int64_t length = gge_types[run.type].block_length;
  float block[GGE_MAX_BLOCK_LENGTH];

  while (n > 0)
    {
      int64_t within = run.offset % length;
      int64_t done = 0;

      if (run.stride == 1 && within == 0 && n >= length)
        {
          decode (values, run_start (&run), n / length);
          done = n - n % length;
        }
      else
        {
          decode (block, run_start (&run), 1);
          for (; done < n && within >= 0 && within < length; within += run.stride)
            values[done++] = block[within];
        }
      run = run_skip (&run, done);
      values += done;
      n -= done;
    }
}

static void
load_f32 (GgeRun run, int64_t n, float *values)
{
  const char *start = run_start (&run);

  switch (run.type)
    {
    case GGE_TYPE_F32:
      LOAD (float, x);
      break;
    case GGE_TYPE_F16:
      if (run.stride == 1)
        gge_kernels.vector.f16_to_f32 (values, start, n);
      else
        LOAD (uint16_t, gge_f16_to_f32 (x));
      break;
    case GGE_TYPE_BF16:
      if (run.stride == 1)
        gge_kernels.vector.bf16_to_f32 (values, start, n);
      else
        LOAD (uint16_t, gge_bf16_to_f32 (x));
      break;
    case GGE_TYPE_BOOL:
      LOAD (uint8_t, x != 0);
      break;
#define CASE(name, Type, low, high)                                                                \
  case GGE_TYPE_##name:                                                                            \
    LOAD (Type, (float) x);                                                                        \
    break;
      INTEGER_TYPES (CASE)
#undef CASE
    default:
      load_quantized (run, n, values);
    }
}

static void
load_i64 (GgeRun run, int64_t n, int64_t *values)
{
  const char *start = run_start (&run);

  switch (run.type)
    {
#define CASE(name, Type, low, high)                                                                \
  case GGE_TYPE_##name:                                                                            \
    LOAD (Type, (int64_t) x);                                                                      \
    break;
      INTEGER_TYPES (CASE)
#undef CASE
    default:
      LOAD (uint8_t, x != 0);
    }
}

/* As a float, @high may have been rounded up to the first value that does not fit. */
#define SATURATE(x, Type, low, high)                                                               \
  (isnan (x) ? 0 : (x) <= (float) (low) ? (low) : (x) >= (float) (high) ? (high) : (Type) (x))

static void
store_f32 (GgeRun run, int64_t n, const float *values)
{
  char *start = run_start (&run);

  switch (run.type)
    {
    case GGE_TYPE_F32:
      STORE (float, values[i]);
      break;
    case GGE_TYPE_F16:
      if (run.stride == 1)
        gge_kernels.vector.f16_from_f32 (start, values, n);
      else
        STORE (uint16_t, gge_f16_from_f32 (values[i]));
      break;
    case GGE_TYPE_BF16:
      if (run.stride == 1)
        gge_kernels.vector.bf16_from_f32 (start, values, n);
      else
        STORE (uint16_t, gge_bf16_from_f32 (values[i]));
      break;
    case GGE_TYPE_BOOL:
      STORE (uint8_t, values[i] != 0);
      break;
#define CASE(name, Type, low, high)                                                                \
  case GGE_TYPE_##name:                                                                            \
    STORE (Type, SATURATE (values[i], Type, low, high));                                           \
    break;
      INTEGER_TYPES (CASE)
#undef CASE
    default:
      gge_kernels.quant.encode[run.type](start, values, n / gge_types[run.type].block_length);
    }
}

static void
store_i64 (GgeRun run, int64_t n, const int64_t *values)
{
  char *start = run_start (&run);

  switch (run.type)
    {
#define CASE(name, Type, low, high)                                                                \
  case GGE_TYPE_##name:                                                                            \
    STORE (Type, (Type) values[i]);                                                                \
    break;
      INTEGER_TYPES (CASE)
#undef CASE
    default:
      STORE (uint8_t, values[i] != 0);
    }
}

GGE_INLINE void
move_elements (const GgeRun *to, const GgeRun *from, int64_t n, int64_t size)
{
  char *target = (char *) to->data + to->offset * size;
  const char *source = (const char *) from->data + from->offset * size;
  int64_t target_step = to->stride * size;
  int64_t source_step = from->stride * size;

#pragma GCC unroll 4
  for (int64_t i = 0; i < n; i++)
    memcpy (target + i * target_step, source + i * source_step, size);
}

static void
move (const GgeRun *to, const GgeRun *from, int64_t n)
{
  if (to->stride == 1 && from->stride == 1)
    memcpy (run_start (to), run_start (from), gge_type_bytes (to->type, n));
  else
    GGE_WITH_ELEMENT_SIZE (to->type, move_elements, to, from, n);
}

/* The run as a C array of @type, or NULL if it is none. */
static inline void *
run_as_array (const GgeRun *run, GgeType type, size_t size)
{
  if (run->type != type || run->stride != 1 || (uintptr_t) run->data % size != 0)
    return NULL;
  return (char *) run->data + run->offset * (int64_t) size;
}

#define DEFINE_CONVERT_THROUGH(suffix, type, Type)                                                 \
  static void convert_through_##suffix (const GgeRun *to, const GgeRun *from, int64_t n)           \
  {                                                                                                \
    void *target = run_as_array (to, type, sizeof (Type));                                         \
    const void *source = run_as_array (from, type, sizeof (Type));                                 \
    Type values[CHUNK];                                                                            \
                                                                                                   \
    if (target)                                                                                    \
      load_##suffix (*from, n, target);                                                            \
    else if (source)                                                                               \
      store_##suffix (*to, n, source);                                                             \
    else                                                                                           \
      for (int64_t done = 0; done < n; done += CHUNK)                                              \
        {                                                                                          \
          load_##suffix (run_skip (from, done), GGE_MIN (CHUNK, n - done), values);                \
          store_##suffix (run_skip (to, done), GGE_MIN (CHUNK, n - done), values);                 \
        }                                                                                          \
  }

DEFINE_CONVERT_THROUGH (f32, GGE_TYPE_F32, float)
DEFINE_CONVERT_THROUGH (i64, GGE_TYPE_I64, int64_t)

void
gge_convert (const GgeRun *to, const GgeRun *from, int64_t n)
{
  if (to->type == from->type)
    move (to, from, n);
  else if (gge_type_is_real (to->type) || gge_type_is_real (from->type))
    convert_through_f32 (to, from, n);
  else
    convert_through_i64 (to, from, n);
}

/* What it takes to bring an element of @type to or from the type that it is computed in. */
static double
get_conversion_cost (GgeType type, bool encoding, bool in_order)
{
  const GgeTypeInfo *info = &gge_types[type];
  bool simd = in_order && gge_cpu_get_level () > GGE_CPU_PORTABLE;

  if (type == GGE_TYPE_F32)
    return 0;
  if (info->kind == GGE_KIND_FLOAT)
    return simd ? 0.05 : 1.2;
  if (info->kind != GGE_KIND_QUANTIZED)
    return encoding ? 1 : 0.5;
  /* The encoders of these types search for their scales. */
  if (encoding)
    return info->block_length == GGE_MAX_BLOCK_LENGTH ? 20 : 2;
  return in_order ? 0.5 : 0.5 * info->block_length;
}

double
gge_convert_get_cost (GgeType to, GgeType from, int64_t from_stride)
{
  double to_size = (double) gge_types[to].block_size / gge_types[to].block_length;
  double from_size = (double) gge_types[from].block_size / gge_types[from].block_length;
  /* A long stride wastes a whole cache line on each element, and then misses the TLB too. */
  double cost = to_size / 32 + fmin (from_size * (double) llabs (from_stride) / 24, 10);

  if (from_stride != 1)
    cost += 0.3;
  if (to != from)
    cost +=
        get_conversion_cost (from, false, from_stride == 1) + get_conversion_cost (to, true, true);
  return cost;
}

void
gge_load_f32 (const GgeView *view, int64_t offset, int64_t stride, int64_t n, float *values)
{
  gge_convert (&(GgeRun){ values, GGE_TYPE_F32, 0, 1 },
               &(GgeRun){ view->data, view->type, offset, stride }, n);
}

void
gge_load_i64 (const GgeView *view, int64_t offset, int64_t stride, int64_t n, int64_t *values)
{
  load_i64 ((GgeRun){ view->data, view->type, offset, stride }, n, values);
}

void
gge_store_f32 (const GgeView *view, int64_t offset, int64_t stride, int64_t n, const float *values)
{
  gge_convert (&(GgeRun){ view->data, view->type, offset, stride },
               &(GgeRun){ (float *) values, GGE_TYPE_F32, 0, 1 }, n);
}

void
gge_store_i64 (const GgeView *view,
               int64_t offset,
               int64_t stride,
               int64_t n,
               const int64_t *values)
{
  store_i64 ((GgeRun){ view->data, view->type, offset, stride }, n, values);
}
