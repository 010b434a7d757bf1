/* The numbers that the shaders and the engine agree on. Both GLSL and C include this. */
#ifndef GGE_VK_INTERFACE_H
#define GGE_VK_INTERFACE_H

#define GGE_VK_GROUP_SIZE 128

/* Each operand of a dispatch has a slot. A shader's own inputs count from 0. Only shaders without a
 * program use more than four. */
#define GGE_VK_SLOT_PROGRAM 4   /* the eight operands of an elementwise program */
#define GGE_VK_SLOT_POSITION 12 /* of a write to state */
#define GGE_VK_SLOT_EARLIER 13  /* the reports of earlier dispatches */
#define GGE_VK_N_INPUTS 14
#define GGE_VK_SLOT_OUT 14
#define GGE_VK_SLOT_SECOND_OUT 15
#define GGE_VK_SLOT_STATE 16 /* gets a copy of the result */
#define GGE_VK_SLOT_REPORT 17
#define GGE_VK_N_OUTPUTS 4
#define GGE_VK_N_SLOTS 18

/* Specialization constants. The first ones describe the slots, each as its number, its type shifted
 * by 8 and its flags. A slot that is not in use has 0. */
#define GGE_VK_CONSTANT_CODE 18 /* 16 instructions: function | first << 8 | second << 16 */
#define GGE_VK_CONSTANT_GROUP_SIZE 34
#define GGE_VK_CONSTANT_OPTIONS 35 /* six, with a meaning for each shader */
#define GGE_VK_CONSTANT_CODE_LENGTH 41
#define GGE_VK_N_CONSTANTS 42

/* Runs of four elements are dense, whole and aligned, so that one load reads them. */
#define GGE_VK_FLAG_VECTORS 0x10000

#define GGE_VK_TYPE_F32 1
#define GGE_VK_TYPE_F16 2
#define GGE_VK_TYPE_BF16 3
#define GGE_VK_TYPE_BOOL 4
#define GGE_VK_TYPE_U8 5
#define GGE_VK_TYPE_I8 6
#define GGE_VK_TYPE_U16 7
#define GGE_VK_TYPE_I16 8
#define GGE_VK_TYPE_U32 9
#define GGE_VK_TYPE_I32 10
#define GGE_VK_TYPE_U64 11
#define GGE_VK_TYPE_I64 12
/* Blocks of 32. */
#define GGE_VK_TYPE_Q4_0 13
#define GGE_VK_TYPE_Q4_1 14
#define GGE_VK_TYPE_Q5_0 15
#define GGE_VK_TYPE_Q5_1 16
#define GGE_VK_TYPE_Q8_0 17
#define GGE_VK_TYPE_IQ4_NL 18
#define GGE_VK_TYPE_MXFP4 19
/* Blocks of 256. */
#define GGE_VK_TYPE_Q2_K 20
#define GGE_VK_TYPE_Q3_K 21
#define GGE_VK_TYPE_Q4_K 22
#define GGE_VK_TYPE_Q5_K 23
#define GGE_VK_TYPE_Q6_K 24
#define GGE_VK_TYPE_IQ4_XS 25

#define GGE_VK_FN_NEGATIVE 1
#define GGE_VK_FN_ABS 2
#define GGE_VK_FN_SIGN 3
#define GGE_VK_FN_SQUARE 4
#define GGE_VK_FN_RELU 5
#define GGE_VK_FN_FLOOR 6
#define GGE_VK_FN_CEIL 7
#define GGE_VK_FN_ROUND 8
#define GGE_VK_FN_SQRT 9
#define GGE_VK_FN_RSQRT 10
#define GGE_VK_FN_RECIPROCAL 11
#define GGE_VK_FN_EXP 12
#define GGE_VK_FN_LOG 13
#define GGE_VK_FN_TANH 14
#define GGE_VK_FN_ERF 15
#define GGE_VK_FN_SIGMOID 16
#define GGE_VK_FN_SOFTPLUS 17
#define GGE_VK_FN_SILU 18
#define GGE_VK_FN_GELU 19
#define GGE_VK_FN_GELU_TANH 20
#define GGE_VK_FN_ISNAN 21
#define GGE_VK_FN_ISINF 22
#define GGE_VK_FN_ADD 23
#define GGE_VK_FN_SUBTRACT 24
#define GGE_VK_FN_MULTIPLY 25
#define GGE_VK_FN_DIVIDE 26
#define GGE_VK_FN_POWER 27
#define GGE_VK_FN_MAXIMUM 28
#define GGE_VK_FN_MINIMUM 29
#define GGE_VK_FN_EQUAL 30
#define GGE_VK_FN_NOT_EQUAL 31
#define GGE_VK_FN_LESS 32
#define GGE_VK_FN_LESS_EQUAL 33
#define GGE_VK_FN_GREATER 34
#define GGE_VK_FN_GREATER_EQUAL 35

/* What copy.comp does. */
#define GGE_VK_COPY_PLAIN 0
#define GGE_VK_COPY_TAKE 1
#define GGE_VK_COPY_WHERE 2
#define GGE_VK_COPY_WRITE 3

/* What normalize.comp does. */
#define GGE_VK_NORM_RMS 0
#define GGE_VK_NORM_LAYER 1
#define GGE_VK_NORM_SOFTMAX 2
#define GGE_VK_NORM_LOG_SOFTMAX 3

/* What reduce.comp does. */
#define GGE_VK_REDUCE_SUM 0
#define GGE_VK_REDUCE_MEAN 1
#define GGE_VK_REDUCE_PROD 2
#define GGE_VK_REDUCE_MAX 3
#define GGE_VK_REDUCE_MIN 4
#define GGE_VK_REDUCE_MAX_ABS 5

/* What top-k.comp looks for. */
#define GGE_VK_ORDER_LARGEST 0
#define GGE_VK_ORDER_SMALLEST 1
#define GGE_VK_ORDER_NAN_THEN_SMALLEST 2

#define GGE_VK_TILE_COLUMNS 128 /* of a matrix product's tile */
#define GGE_VK_SCAN_COLUMNS 16  /* of the state that a workgroup takes through the tokens */

#endif
