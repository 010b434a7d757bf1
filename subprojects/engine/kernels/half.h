/* F16 and BF16 scalars, in portable C. Narrowing rounds to the nearest even. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline float
gge_f32_from_bits (uint32_t bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

static inline uint32_t
gge_f32_to_bits (float value)
{
  uint32_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

static inline float
gge_f16_to_f32 (uint16_t half)
{
  uint32_t sign = (uint32_t) (half & 0x8000) << 16;
  uint32_t magnitude = half & 0x7fff;

  if (magnitude >= 0x7c00)
    return gge_f32_from_bits (sign | 0x7f800000 | (magnitude & 0x3ff) << 13);
  if (magnitude < 0x400)
    return gge_f32_from_bits (sign | gge_f32_to_bits ((float) magnitude * 0x1p-24f));
  return gge_f32_from_bits (sign | ((magnitude << 13) + ((127 - 15) << 23)));
}

static inline uint16_t
gge_f16_from_f32 (float value)
{
  uint32_t bits = gge_f32_to_bits (value);
  uint32_t sign = bits >> 16 & 0x8000;
  uint32_t magnitude = bits & 0x7fffffff;

  if (magnitude > 0x7f800000)
    return (uint16_t) (sign | 0x7e00 | (magnitude >> 13 & 0x3ff));
  if (magnitude >= 0x477ff000) /* 65520, the first to round to infinity */
    return (uint16_t) (sign | 0x7c00);
  if (magnitude < 0x38800000) /* subnormal: next to 0.5, floats are 2^-24 apart too */
    return (uint16_t) (sign | (gge_f32_to_bits (gge_f32_from_bits (magnitude) + 0.5f) & 0x7ff));
  magnitude += 0xfff + (magnitude >> 13 & 1);
  return (uint16_t) (sign | (magnitude - ((127 - 15) << 23)) >> 13);
}

static inline float
gge_bf16_to_f32 (uint16_t half)
{
  return gge_f32_from_bits ((uint32_t) half << 16);
}

static inline uint16_t
gge_bf16_from_f32 (float value)
{
  uint32_t bits = gge_f32_to_bits (value);

  if ((bits & 0x7fffffff) > 0x7f800000)
    return (uint16_t) (bits >> 16 | 0x40);
  return (uint16_t) ((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
