/* The shaders, as the build has compiled them. */
#include "backends/vulkan/module/private.h"

static const uint32_t attention[] = {
#include <attention.spirv>
};
static const uint32_t attention_merge[] = {
#include <attention-merge.spirv>
};
static const uint32_t conv[] = {
#include <conv.spirv>
};
static const uint32_t copy[] = {
#include <copy.spirv>
};
static const uint32_t elementwise[] = {
#include <elementwise.spirv>
};
static const uint32_t matmul[] = {
#include <matmul.spirv>
};
#if GGE_VK_COOPERATIVE_MATRIX
static const uint32_t matmul_cooperative[] = {
#include <matmul-cooperative.spirv>
};
#endif
static const uint32_t matmul_integer[] = {
#include <matmul-integer.spirv>
};
static const uint32_t matvec[] = {
#include <matvec.spirv>
};
static const uint32_t normalize[] = {
#include <normalize.spirv>
};
static const uint32_t quantize[] = {
#include <quantize.spirv>
};
static const uint32_t reduce[] = {
#include <reduce.spirv>
};
static const uint32_t rope[] = {
#include <rope.spirv>
};
static const uint32_t route[] = {
#include <route.spirv>
};
static const uint32_t scan[] = {
#include <scan.spirv>
};
static const uint32_t top_k[] = {
#include <top-k.spirv>
};

#define SHADER(name, code) [GGE_VK_SHADER_##name] = { (code), sizeof (code) }

const Spirv gge_vk_spirv[GGE_VK_N_SHADERS] = {
  SHADER (ATTENTION, attention),
  SHADER (ATTENTION_MERGE, attention_merge),
  SHADER (CONV, conv),
  SHADER (COPY, copy),
  SHADER (ELEMENTWISE, elementwise),
  SHADER (MATMUL, matmul),
#if GGE_VK_COOPERATIVE_MATRIX
  SHADER (MATMUL_COOPERATIVE, matmul_cooperative),
#endif
  SHADER (MATMUL_INTEGER, matmul_integer),
  SHADER (MATVEC, matvec),
  SHADER (NORMALIZE, normalize),
  SHADER (QUANTIZE, quantize),
  SHADER (REDUCE, reduce),
  SHADER (ROPE, rope),
  SHADER (ROUTE, route),
  SHADER (SCAN, scan),
  SHADER (TOP_K, top_k),
};
