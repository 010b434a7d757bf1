/* Reads every quantized type from the blocks as files hold them; kernels/types/ has the layouts. */

/* 16 elements, each of which is scale * level + offset. A level is a byte. */
struct Run
{
  uvec4 levels;
  float scale;
  float offset;
};

#define NIBBLES 0x0f0f0f0fu

/* These are no macros, because an older glslc miscompiles nested || of specialization constants. */
bool
has_codebook (uint operand)
{
  uint type = TYPE_OF (operand);

  return type == GGE_VK_TYPE_IQ4_NL || type == GGE_VK_TYPE_IQ4_XS || type == GGE_VK_TYPE_MXFP4;
}

/* Levels of the other types are below 64, so they may be read with or without a sign. */
bool
has_signed_levels (uint operand)
{
  return TYPE_OF (operand) == GGE_VK_TYPE_Q8_0 || has_codebook (operand);
}

/* Whether the two runs of 32 elements differ in scale and offset. */
bool
has_short_groups (uint operand)
{
  uint type = TYPE_OF (operand);

  return type == GGE_VK_TYPE_Q2_K || type == GGE_VK_TYPE_Q3_K || type == GGE_VK_TYPE_Q6_K;
}

shared uint codebook[16];

/* All threads of the workgroup call this before they decode @operand. */
void
load_codebook (uint operand)
{
  uvec4 levels = TYPE_OF (operand) == GGE_VK_TYPE_MXFP4 ? uvec4 (0x03020100u, 0x0c080604u, 0xfdfeff00u, 0xf4f8fafcu)
                                                        : uvec4 (0xbfad9881u, 0xf6eaddcfu, 0x26190d01u, 0x71594535u);

  if (!has_codebook (operand))
    return;
  if (THREAD < 16)
    codebook[THREAD] = levels[THREAD / 4] >> THREAD % 4 * 8 & 255u;
  barrier ();
}

uvec4
look_up (uvec4 nibbles)
{
  uvec4 levels = uvec4 (0);

  [[unroll]] for (int shift = 0; shift < 32; shift += 8)
    {
      uvec4 i = nibbles >> shift & 15u;

      levels |= uvec4 (codebook[i.x], codebook[i.y], codebook[i.z], codebook[i.w]) << shift;
    }
  return levels;
}

/* Addresses are in bytes. The field must not cross a word. */
uint
read_field (uint operand, uint address, int n_bits)
{
  return bitfieldExtract (words[SLOT_OF (operand)].at[address / 4], int (address % 4 * 8), n_bits);
}

float
read_f16 (uint operand, uint address)
{
  return unpack_scale (read_field (operand, address, 16));
}

/* Most blocks are not aligned, and whole words load much faster than their bytes would. */
uvec4
read_16_bytes (uint operand, uint address)
{
  uint slot = SLOT_OF (operand), i = address / 4, shift = address % 4 * 8;
  uvec4 low = uvec4 (words[slot].at[i], words[slot].at[i + 1], words[slot].at[i + 2], words[slot].at[i + 3]);
  uvec4 high = uvec4 (low.yzw, words[slot].at[(address + 15) / 4]);

  return low >> shift | high << 31 - shift << 1;
}

uvec4
spread_fifth_bits (uint bits)
{
  return ((uvec4 (bits) >> uvec4 (0, 4, 8, 12) & 15u) * 0x00204081u & 0x01010101u) << 4;
}

uint
block_size_of (uint type)
{
  switch (type)
    {
    case GGE_VK_TYPE_MXFP4: return 17;
    case GGE_VK_TYPE_Q4_1: return 20;
    case GGE_VK_TYPE_Q5_0: return 22;
    case GGE_VK_TYPE_Q5_1: return 24;
    case GGE_VK_TYPE_Q8_0: return 34;
    case GGE_VK_TYPE_Q2_K: return 84;
    case GGE_VK_TYPE_Q3_K: return 110;
    case GGE_VK_TYPE_Q4_K: return 144;
    case GGE_VK_TYPE_Q5_K: return 176;
    case GGE_VK_TYPE_Q6_K: return 210;
    case GGE_VK_TYPE_IQ4_XS: return 136;
    default: return 18;
    }
}

/* Q4_0, Q4_1, Q5_0, Q5_1, IQ4_NL and MXFP4: each ends with 16 bytes of nibbles. */
void
decode_nibbles (uint operand, uint block, out Run a, out Run b)
{
  uint type = TYPE_OF (operand), nibbles = block + block_size_of (type) - 16;
  uvec4 bytes = read_16_bytes (operand, nibbles);

  if (type == GGE_VK_TYPE_MXFP4)
    {
      uint exponent = read_field (operand, block, 8);

      a.scale = uintBitsToFloat (exponent < 2 ? exponent + 1 << 21 : exponent - 1 << 23);
    }
  else
    a.scale = read_f16 (operand, block);

  if (type == GGE_VK_TYPE_Q4_1 || type == GGE_VK_TYPE_Q5_1)
    a.offset = read_f16 (operand, block + 2);
  else
    a.offset = type == GGE_VK_TYPE_Q4_0 ? -8 * a.scale : type == GGE_VK_TYPE_Q5_0 ? -16 * a.scale : 0;

  a.levels = bytes & NIBBLES;
  b = Run (bytes >> 4 & NIBBLES, a.scale, a.offset);
  if (type == GGE_VK_TYPE_Q5_0 || type == GGE_VK_TYPE_Q5_1)
    {
      a.levels |= spread_fifth_bits (read_field (operand, nibbles - 4, 16));
      b.levels |= spread_fifth_bits (read_field (operand, nibbles - 2, 16));
    }
}

/* Q4_K and Q5_K, whose blocks are aligned to 16 bytes. */
void
decode_k_with_minimum (uint operand, uint block, uint group, out Run a, out Run b)
{
  uint slot = SLOT_OF (operand), start = block / 16;
  uint nibbles = start + (TYPE_OF (operand) == GGE_VK_TYPE_Q5_K ? 3 : 1) + group / 2 * 2;
  uvec4 header = quads[slot].at[start];
  uvec3 bytes = header.yzw >> group % 4 * 8;
  uvec2 factors = group < 4 ? bytes.xy & 63u : bytes.zz >> uvec2 (0, 4) & 15u | bytes.xy >> 2 & 48u;
  vec2 scales = vec2 (unpack_scale (header.x), unpack_scale (header.x >> 16)) * vec2 (factors);

  a = Run (quads[slot].at[nibbles] >> group % 2 * 4 & NIBBLES, scales.x, -scales.y);
  b = Run (quads[slot].at[nibbles + 1] >> group % 2 * 4 & NIBBLES, scales.x, -scales.y);
  if (TYPE_OF (operand) == GGE_VK_TYPE_Q5_K)
    {
      a.levels |= (quads[slot].at[start + 1] >> group & 0x01010101u) << 4;
      b.levels |= (quads[slot].at[start + 2] >> group & 0x01010101u) << 4;
    }
}

/* Q2_K, Q3_K and Q6_K, which have a scale for each of a block's 16 runs. */
Run
decode_short_group (uint operand, uint block, uint run)
{
  uint group = run / 2, start = block + run % 2 * 16, factor;
  uint two_bits = TYPE_OF (operand) == GGE_VK_TYPE_Q2_K ? 16 : TYPE_OF (operand) == GGE_VK_TYPE_Q3_K ? 32 : 128;
  uvec4 levels = read_16_bytes (operand, start + two_bits + group / 4 * 32) >> group % 4 * 2 & 0x03030303u;
  float scale;

  if (TYPE_OF (operand) == GGE_VK_TYPE_Q2_K)
    {
      factor = read_field (operand, block + run, 8);
      return Run (levels, read_f16 (operand, block + 80) * float (factor & 15u), -read_f16 (operand, block + 82) * float (factor >> 4));
    }
  if (TYPE_OF (operand) == GGE_VK_TYPE_Q3_K)
    {
      factor = read_field (operand, block + 96 + run % 8, 8) >> run / 8 * 4 & 15u;
      factor |= (read_field (operand, block + 104 + run % 4, 8) >> run / 4 * 2 & 3u) << 4;
      scale = read_f16 (operand, block + 108) * float (int (factor) - 32);
      return Run (levels | (read_16_bytes (operand, start) >> group & 0x01010101u) << 2, scale, -4 * scale);
    }

  levels = levels << 4 | read_16_bytes (operand, start + group / 4 * 64 + group % 2 * 32) >> group / 2 % 2 * 4 & NIBBLES;
  scale = read_f16 (operand, block + 208) * float (bitfieldExtract (int (read_field (operand, block + 192 + run, 8)), 0, 8));
  return Run (levels, scale, -32 * scale);
}

/* The 32 elements from @index on, which is a multiple of 32. */
void
decode (uint operand, int index, out Run a, out Run b)
{
  uint type = TYPE_OF (operand), group = uint (index) / 32 % 8;
  uint block = LAYOUT_OF (operand).block_offset + (uint (index) >> (type >= GGE_VK_TYPE_Q2_K ? 8 : 5)) * block_size_of (type);

  if (type == GGE_VK_TYPE_Q8_0)
    {
      a = Run (read_16_bytes (operand, block + 2), read_f16 (operand, block), 0);
      b = Run (read_16_bytes (operand, block + 18), a.scale, 0);
    }
  else if (type == GGE_VK_TYPE_Q4_K || type == GGE_VK_TYPE_Q5_K)
    decode_k_with_minimum (operand, block, group, a, b);
  else if (has_short_groups (operand))
    {
      a = decode_short_group (operand, block, 2 * group);
      b = decode_short_group (operand, block, 2 * group + 1);
    }
  else if (type == GGE_VK_TYPE_IQ4_XS)
    {
      uvec4 bytes = read_16_bytes (operand, block + 8 + 16 * group);
      uint factor = words[SLOT_OF (operand)].at[block / 4 + 1] >> 4 * group & 15u;

      factor |= (read_field (operand, block + 2, 16) >> 2 * group & 3u) << 4;
      a = Run (bytes, read_f16 (operand, block) * float (int (factor) - 32), 0);
      b = Run (bytes >> 4, a.scale, 0);
    }
  else
    decode_nibbles (operand, block, a, b);

  if (has_codebook (operand))
    {
      a.levels = look_up (a.levels);
      b.levels = look_up (b.levels);
    }
}

vec4
unpack_levels (uint operand, uint levels)
{
  return has_signed_levels (operand) ? vec4 (ivec4 (levels) << ivec4 (24, 16, 8, 0) >> 24)
                                     : vec4 (uvec4 (levels) >> uvec4 (0, 8, 16, 24) & 255u);
}

/* The elements of @run from 4 * @i on. */
vec4
expand (uint operand, Run run, int i)
{
  return fma (unpack_levels (operand, run.levels[i]), vec4 (run.scale), vec4 (run.offset));
}
