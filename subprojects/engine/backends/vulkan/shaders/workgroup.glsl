/* Reductions over a workgroup, for subgroups of any size. All its threads call them together. */

shared int partial_results[gl_WorkGroupSize.x];

#define DEFINE_REDUCTION(Type, name, in_subgroup, to_bits, from_bits, combined) \
  Type \
  name (Type a) \
  { \
    a = in_subgroup (a); \
    barrier (); \
    if (subgroupElect ()) \
      partial_results[gl_SubgroupID] = to_bits (a); \
    barrier (); \
    a = from_bits (partial_results[0]); \
    for (uint i = 1; i < gl_NumSubgroups; i++) \
      { \
        Type b = from_bits (partial_results[i]); \
        a = combined; \
      } \
    return a; \
  }

DEFINE_REDUCTION (float, workgroup_sum, subgroupAdd, floatBitsToInt, intBitsToFloat, a + b)
DEFINE_REDUCTION (float, workgroup_product, subgroupMul, floatBitsToInt, intBitsToFloat, a * b)
DEFINE_REDUCTION (int, workgroup_count, subgroupAdd, int, int, a + b)
DEFINE_REDUCTION (int, workgroup_max, subgroupMax, int, int, max (a, b))
