#include "kernels/quant.h"
#include "kernels/types/all.h"

#define DEFINE_DECODER(TYPE, length, size, ...)                                                    \
  _Static_assert(sizeof (GgeBlock##TYPE) == (size), "the struct is the block");                    \
  static void decode_##TYPE (float *values, const void *blocks, int64_t n_blocks)                  \
  {                                                                                                \
    for (const GgeBlock##TYPE *block = blocks; n_blocks-- > 0; block++, values += (length))        \
      gge_decode_##TYPE (values, block);                                                           \
  }
#define SET_DECODER(TYPE, ...) kernels->decode[GGE_TYPE_##TYPE] = decode_##TYPE;

GGE_FOREACH_QUANTIZED_TYPE (DEFINE_DECODER)

void
gge_quant_decoders_init_portable (GgeQuantKernels *kernels)
{
  GGE_FOREACH_QUANTIZED_TYPE (SET_DECODER)
}
