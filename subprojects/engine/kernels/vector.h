/* Kernels over runs of F32 elements: conversions and the elementwise functions. */
#pragma once

#include "kernels/cpu.h"
#include "kernels/functions.h"

#include <stdint.h>

/* Both convert @n elements. @halves may lie at any address. Narrowing rounds to the nearest even. */
typedef void (*GgeWidenFunc) (float *values, const void *halves, int64_t n);
typedef void (*GgeNarrowFunc) (void *halves, const float *values, int64_t n);

/* Which arguments of a row kernel are one value for the whole run. */
typedef enum
{
  GGE_FORM_VECTORS,
  GGE_FORM_SCALAR_A,
  GGE_FORM_SCALAR_B,
  GGE_N_FORMS
} GgeForm;

/* Sets out[i] to the function of a[i] and b[i], for @n >= 1 elements; a function of one operand
 * ignores @b. @out may be @a or @b, even a scalar one, but overlaps them in no other way.
 * Truth is 1 or 0.
 *
 * An element's bits depend neither on its position nor on the form, except for which of two NaNs
 * is passed on. */
typedef void (*GgeRowFunc) (float *out, const float *a, const float *b, int64_t n);

typedef struct
{
  /* Functions of one operand have only the first form, and bitwise functions have none. */
  GgeRowFunc forms[GGE_N_FORMS];
  float cost; /* nanoseconds an element, from cache */
} GgeRowKernel;

typedef struct
{
  GgeWidenFunc f16_to_f32;
  GgeWidenFunc bf16_to_f32;
  GgeNarrowFunc f16_from_f32;
  GgeNarrowFunc bf16_from_f32;
  GgeRowKernel rows[GGE_N_FNS];
} GgeVectorKernels;

void gge_vector_kernels_init (GgeVectorKernels *kernels, GgeCpuLevel level);

void gge_vector_kernels_init_portable (GgeVectorKernels *kernels);
void gge_vector_kernels_init_avx2 (GgeVectorKernels *kernels);
void gge_vector_kernels_init_avx512 (GgeVectorKernels *kernels);
void gge_vector_kernels_init_neon (GgeVectorKernels *kernels);
