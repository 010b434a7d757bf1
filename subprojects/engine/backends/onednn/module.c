/* Primitives of oneDNN 2.6 and 3, through its C API. */
#include "backends/onednn/module.h"

#include "base/macros.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <dnnl_version.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Weights get the layout that suits a product of this many rows, whatever the plan's is, so that
 * all plans can share them. */
#define TYPICAL_ROWS 256

#define TRY(call)                                                                                  \
  do                                                                                               \
    {                                                                                              \
      dnnl_status_t tried = (call);                                                                \
      if (tried != dnnl_success)                                                                   \
        return tried;                                                                              \
    }                                                                                              \
  while (0)

enum
{
  SOURCE,
  WEIGHTS,
  BIAS,
  RESULT,
  SCRATCH,
  N_ARGUMENTS
};

typedef struct
{
  GgeDnnlPrimitive public;
  dnnl_primitive_t primitive;
  dnnl_primitive_desc_t description;
  const void *layouts[N_ARGUMENTS]; /* memory descriptors, which @description owns */
} Primitive;

static dnnl_engine_t engine;
static char version[48];

#if DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP

/* These resolve to whichever OpenMP runtime oneDNN itself uses. */
int omp_get_max_threads (void);
void omp_set_num_threads (int n_threads);

/* The setting belongs to the current thread, which may be the host's: callers put it back. */
static int
swap_n_threads (int n_threads)
{
  int previous = omp_get_max_threads ();

  omp_set_num_threads (n_threads);
  return previous;
}

#else

static int
swap_n_threads (int n_threads)
{
  return 1;
}

#endif

/* The arguments that describe a convolution: strides, gaps between taps, and no padding. */
#define CONV_ARGUMENTS(conv, layouts)                                                              \
  dnnl_forward_inference, dnnl_convolution_direct, (layouts)[SOURCE], (layouts)[WEIGHTS], NULL,    \
      (layouts)[RESULT], (dnnl_dims_t){ (conv).stride[0], (conv).stride[1] },                      \
      (dnnl_dims_t){ (conv).dilation[0] - 1, (conv).dilation[1] - 1 }, (dnnl_dims_t){ 0 },         \
      (dnnl_dims_t)                                                                                \
  {                                                                                                \
    0                                                                                              \
  }

/* A layout is a structure in version 2, and a handle in version 3. Both start as all zeros. */
#if DNNL_VERSION_MAJOR < 3

typedef const dnnl_memory_desc_t *Layout;
#define LAYOUT(storage) ((storage).ndims > 0 ? &(storage) : NULL)

#define INIT_BY_TAG dnnl_memory_desc_init_by_tag
#define INIT_BY_STRIDES dnnl_memory_desc_init_by_strides

static void
layout_clear (dnnl_memory_desc_t *layout)
{
}

static dnnl_status_t
describe (dnnl_primitive_desc_t *description,
          const GgeDnnlSpec *spec,
          const Layout *layouts,
          dnnl_primitive_attr_t attributes)
{
  union
  {
    dnnl_matmul_desc_t matmul;
    dnnl_convolution_desc_t conv;
    dnnl_softmax_desc_t softmax;
    dnnl_layer_normalization_desc_t norm;
  } op;

  if (spec->kind == GGE_DNNL_MATMUL)
    TRY (dnnl_matmul_desc_init (&op.matmul, layouts[SOURCE], layouts[WEIGHTS], layouts[BIAS],
                                layouts[RESULT]));
  else if (spec->kind == GGE_DNNL_CONV)
    TRY (dnnl_dilated_convolution_forward_desc_init (&op.conv,
                                                     CONV_ARGUMENTS (spec->conv, layouts)));
  else if (spec->kind == GGE_DNNL_SOFTMAX)
    TRY (dnnl_softmax_forward_desc_init (&op.softmax, dnnl_forward_inference, layouts[SOURCE], 1));
  else
    TRY (dnnl_layer_normalization_forward_desc_init (&op.norm, dnnl_forward_inference,
                                                     layouts[SOURCE], NULL, spec->epsilon, 0));
  return dnnl_primitive_desc_create (description, &op, attributes, engine, NULL);
}

#define APPEND_SUM(post_ops) dnnl_post_ops_append_sum (post_ops, 1)
#define APPEND_ELTWISE(post_ops, kind, alpha)                                                      \
  dnnl_post_ops_append_eltwise (post_ops, 1, kind, alpha, 0)

#else

typedef const_dnnl_memory_desc_t Layout;
#define LAYOUT(storage) (storage)

#define INIT_BY_TAG dnnl_memory_desc_create_with_tag
#define INIT_BY_STRIDES dnnl_memory_desc_create_with_strides

static void
layout_clear (dnnl_memory_desc_t *layout)
{
  dnnl_memory_desc_destroy (*layout);
}

static dnnl_status_t
describe (dnnl_primitive_desc_t *description,
          const GgeDnnlSpec *spec,
          const Layout *layouts,
          dnnl_primitive_attr_t attributes)
{
  if (spec->kind == GGE_DNNL_MATMUL)
    return dnnl_matmul_primitive_desc_create (description, engine, layouts[SOURCE],
                                              layouts[WEIGHTS], layouts[BIAS], layouts[RESULT],
                                              attributes);
  if (spec->kind == GGE_DNNL_CONV)
    return dnnl_convolution_forward_primitive_desc_create (
        description, engine, CONV_ARGUMENTS (spec->conv, layouts), attributes);
  if (spec->kind == GGE_DNNL_SOFTMAX)
    return dnnl_softmax_forward_primitive_desc_create (description, engine, dnnl_forward_inference,
                                                       dnnl_softmax_accurate, layouts[SOURCE],
                                                       layouts[RESULT], 1, attributes);
  return dnnl_layer_normalization_forward_primitive_desc_create (
      description, engine, dnnl_forward_inference, layouts[SOURCE], layouts[RESULT], NULL,
      spec->epsilon, 0, attributes);
}

#define APPEND_SUM(post_ops) dnnl_post_ops_append_sum (post_ops, 1, 0, dnnl_data_type_undef)
#define APPEND_ELTWISE(post_ops, kind, alpha)                                                      \
  dnnl_post_ops_append_eltwise (post_ops, kind, alpha, 0)

#endif

/* Without @strides, the layout is left to the primitive. */
static dnnl_status_t
layout_init (dnnl_memory_desc_t *layout,
             dnnl_data_type_t type,
             int64_t n_rows,
             int64_t n_columns,
             const int64_t *strides)
{
  dnnl_dims_t dims = { n_rows, n_columns };

  if (!strides)
    return INIT_BY_TAG (layout, 2, dims, type, dnnl_format_tag_any);
  return INIT_BY_STRIDES (layout, 2, dims, type, (dnnl_dims_t){ strides[0], strides[1] });
}

static dnnl_status_t
layout_init_pixels (dnnl_memory_desc_t *layout, int64_t n_channels, int64_t height, int64_t width)
{
  return INIT_BY_TAG (layout, 4, (dnnl_dims_t){ 1, n_channels, height, width }, dnnl_f32,
                      dnnl_nhwc);
}

/* Unless @plain, the layout is left to the primitive. */
static dnnl_status_t
layout_init_filters (dnnl_memory_desc_t *layout, const GgeDnnlConv *conv, bool plain)
{
  dnnl_dims_t grouped = { conv->groups, conv->n_filters, conv->n_channels, conv->size[0],
                          conv->size[1] };
  dnnl_dims_t single = { conv->n_filters, conv->n_channels, conv->size[0], conv->size[1] };

  if (conv->groups > 1)
    return INIT_BY_TAG (layout, 5, grouped, dnnl_f32, plain ? dnnl_goihw : dnnl_format_tag_any);
  return INIT_BY_TAG (layout, 4, single, dnnl_f32, plain ? dnnl_oihw : dnnl_format_tag_any);
}

static bool
is_reorder (const GgeDnnlSpec *spec)
{
  return spec->kind == GGE_DNNL_REORDER || spec->kind == GGE_DNNL_REORDER_FILTERS;
}

/* What it takes to describe a primitive, and is not needed afterwards. */
typedef struct
{
  dnnl_memory_desc_t layouts[SCRATCH];
  dnnl_primitive_attr_t attributes;
  dnnl_post_ops_t post_ops;
  dnnl_primitive_desc_t description;
} Draft;

static void
draft_clear (Draft *draft)
{
  for (size_t i = 0; i < GGE_N_ELEMENTS (draft->layouts); i++)
    layout_clear (&draft->layouts[i]);
  dnnl_primitive_attr_destroy (draft->attributes);
  dnnl_post_ops_destroy (draft->post_ops);
  dnnl_primitive_desc_destroy (draft->description);
}

static dnnl_status_t
draft_attributes (Draft *draft, const GgeDnnlSpec *spec)
{
  static const dnnl_alg_kind_t kinds[] = {
    [GGE_DNNL_GELU] = dnnl_eltwise_gelu_erf, [GGE_DNNL_GELU_TANH] = dnnl_eltwise_gelu_tanh,
    [GGE_DNNL_SILU] = dnnl_eltwise_swish,    [GGE_DNNL_SIGMOID] = dnnl_eltwise_logistic,
    [GGE_DNNL_TANH] = dnnl_eltwise_tanh,
  };

  TRY (dnnl_primitive_attr_create (&draft->attributes));
  TRY (dnnl_primitive_attr_set_scratchpad_mode (draft->attributes, dnnl_scratchpad_mode_user));
  /* Or else ONEDNN_DEFAULT_FPMATH_MODE, or the host, could have F32 computed in BF16. */
  TRY (dnnl_primitive_attr_set_fpmath_mode (draft->attributes, dnnl_fpmath_mode_strict));
  TRY (dnnl_post_ops_create (&draft->post_ops));
  if (spec->accumulate)
    TRY (APPEND_SUM (draft->post_ops));
  if (spec->activation != GGE_DNNL_NO_ACTIVATION)
    TRY (APPEND_ELTWISE (draft->post_ops, kinds[spec->activation],
                         spec->activation == GGE_DNNL_SILU ? 1 : 0));
  return dnnl_primitive_attr_set_post_ops (draft->attributes, draft->post_ops);
}

static dnnl_status_t
draft_conv_layouts (Draft *draft, const GgeDnnlConv *conv)
{
  dnnl_memory_desc_t *own = draft->layouts;

  TRY (layout_init_pixels (&own[SOURCE], conv->groups * conv->n_channels,
                           gge_dnnl_conv_get_span (conv, 0), gge_dnnl_conv_get_span (conv, 1)));
  TRY (layout_init_pixels (&own[RESULT], conv->groups * conv->n_filters, conv->patch[0],
                           conv->patch[1]));
  return layout_init_filters (&own[WEIGHTS], conv, false);
}

static dnnl_status_t
draft_layouts (Draft *draft, const GgeDnnlSpec *spec)
{
  static const dnnl_data_type_t all_types[][SCRATCH] = {
    [GGE_DNNL_F32] = { dnnl_f32, dnnl_f32, dnnl_f32, dnnl_f32 },
    [GGE_DNNL_BF16] = { dnnl_bf16, dnnl_bf16, dnnl_f32, dnnl_f32 },
    [GGE_DNNL_BYTES] = { dnnl_u8, dnnl_s8, dnnl_s32, dnnl_s32 },
  };
  const dnnl_data_type_t *types = all_types[spec->operands];
  bool is_matmul = spec->kind == GGE_DNNL_MATMUL;
  dnnl_memory_desc_t *own = draft->layouts;

  if (spec->kind == GGE_DNNL_REORDER)
    return layout_init (&own[SOURCE], types[WEIGHTS], spec->k, spec->n, spec->source_strides);
  if (spec->kind == GGE_DNNL_REORDER_FILTERS)
    return layout_init_filters (&own[SOURCE], &spec->conv, true);
  if (spec->kind == GGE_DNNL_CONV)
    return draft_conv_layouts (draft, &spec->conv);

  TRY (layout_init (&own[SOURCE], types[SOURCE], spec->m, is_matmul ? spec->k : spec->n,
                    spec->source_strides));
  if (is_matmul)
    TRY (layout_init (&own[WEIGHTS], types[WEIGHTS], spec->k, spec->n,
                      spec->packed ? NULL : spec->weight_strides));
  if (spec->bias)
    TRY (layout_init (&own[BIAS], types[BIAS], 1, spec->n, (int64_t[]){ spec->n, 1 }));
  return layout_init (&own[RESULT], types[RESULT], spec->m, spec->n,
                      (int64_t[]){ spec->result_stride, 1 });
}

/* Sets draft->description. If spec->packed, the weights get the layout @packed, or if that is
 * NULL, the one that oneDNN chooses. */
static dnnl_status_t
draft_describe (Draft *draft, const GgeDnnlSpec *spec, Layout packed)
{
  dnnl_memory_desc_t *own = draft->layouts;

  TRY (draft_attributes (draft, spec));
  TRY (draft_layouts (draft, spec));
  if (is_reorder (spec))
    return dnnl_reorder_primitive_desc_create (&draft->description, LAYOUT (own[SOURCE]), engine,
                                               packed, engine, draft->attributes);
  return describe (&draft->description, spec,
                   (Layout[]){ LAYOUT (own[SOURCE]), packed ? packed : LAYOUT (own[WEIGHTS]),
                               LAYOUT (own[BIAS]), LAYOUT (own[RESULT]) },
                   draft->attributes);
}

/* The primitive that chooses the layout of the packed weights of @spec. Its matrices are parts of
 * wider ones, as most blocks are: for dense ones, oneDNN 2 on AVX-512 chooses a layout that only
 * its reference kernel can use with the others. */
static GgeDnnlSpec
get_typical_user (const GgeDnnlSpec *spec)
{
  GgeDnnlSpec conv = { .kind = GGE_DNNL_CONV, .conv = spec->conv };
  GgeDnnlSpec product = {
    .kind = GGE_DNNL_MATMUL,
    .operands = spec->operands,
    .m = TYPICAL_ROWS,
    .n = spec->n,
    .k = spec->k,
    .source_strides = { 2 * spec->k, 1 },
    .result_stride = 2 * spec->n,
    .packed = true,
  };

  memcpy (conv.conv.patch, spec->typical_patch, sizeof conv.conv.patch);
  return spec->kind == GGE_DNNL_MATMUL || spec->kind == GGE_DNNL_REORDER ? product : conv;
}

static dnnl_status_t
primitive_init (Primitive *self, const GgeDnnlSpec *spec, Draft *draft, Draft *typical)
{
  static const struct
  {
    dnnl_query_t what;
    int index;
  } queries[N_ARGUMENTS] = {
    [SOURCE] = { dnnl_query_src_md, 0 },         [WEIGHTS] = { dnnl_query_weights_md, 0 },
    [BIAS] = { dnnl_query_weights_md, 1 },       [RESULT] = { dnnl_query_dst_md, 0 },
    [SCRATCH] = { dnnl_query_scratchpad_md, 0 },
  };
  Layout packed = NULL;

  if (spec->packed)
    {
      GgeDnnlSpec user = get_typical_user (spec);

      TRY (draft_describe (typical, &user, NULL));
      packed = dnnl_primitive_desc_query_md (typical->description, dnnl_query_weights_md, 0);
    }

  TRY (draft_describe (draft, spec, packed));
  self->description = draft->description;
  draft->description = NULL;

  for (int i = 0; i < N_ARGUMENTS; i++)
    self->layouts[i] =
        dnnl_primitive_desc_query_md (self->description, queries[i].what, queries[i].index);
  self->public.scratch_size = dnnl_memory_desc_get_size (self->layouts[SCRATCH]);
  self->public.result_size = dnnl_memory_desc_get_size (self->layouts[RESULT]);
  return dnnl_primitive_create (&self->primitive, self->description);
}

/* Those are hundreds of times slower, so a call would not end within a tile's time. */
static bool
is_reference (const Primitive *self)
{
  const char *name = "";

  dnnl_primitive_desc_query (self->description, dnnl_query_impl_info_str, 0, (void *) &name);
  return strncmp (name, "ref", 3) == 0;
}

static void
destroy (GgeDnnlPrimitive *primitive)
{
  Primitive *self = (Primitive *) primitive;

  dnnl_primitive_destroy (self->primitive);
  dnnl_primitive_desc_destroy (self->description);
  free (self);
}

static const char *
get_problem (dnnl_status_t status)
{
  return status == dnnl_success ? NULL : dnnl_status2str (status);
}

/* The CPU may have instructions that ONEDNN_MAX_CPU_ISA, or the host, keeps oneDNN from using. */
static bool
may_use (dnnl_cpu_isa_t isa)
{
  return (dnnl_get_effective_cpu_isa () & isa) == isa;
}

static const char *
create (const GgeDnnlSpec *spec, GgeDnnlPrimitive **primitive)
{
  Draft draft = { 0 }, typical = { 0 };
  const char *problem;
  Primitive *self;
  int n_threads;

  if (spec->operands == GGE_DNNL_BYTES && !may_use (dnnl_cpu_isa_avx512_core_vnni) &&
      !may_use (dnnl_cpu_isa_avx2_vnni))
    return "without VNNI, its sums of bytes saturate";
  if (spec->operands == GGE_DNNL_BF16 && !may_use (dnnl_cpu_isa_avx512_core_bf16))
    return "it may not use the CPU's instructions for BF16";

  self = calloc (1, sizeof *self);
  if (!self)
    return get_problem (dnnl_out_of_memory);

  /* A primitive is laid out for the thread count at its creation. */
  n_threads = swap_n_threads (1);
  problem = get_problem (primitive_init (self, spec, &draft, &typical));
  swap_n_threads (n_threads);
  draft_clear (&draft);
  draft_clear (&typical);

  if (!problem && !is_reorder (spec) && is_reference (self))
    problem = "it has only a reference kernel for this CPU";
  if (problem)
    destroy (&self->public);
  else
    *primitive = &self->public;
  return problem;
}

/* Streams and memory objects are not thread-safe, and cheap enough to make for each call. */
typedef struct
{
  dnnl_stream_t stream;
  dnnl_exec_arg_t arguments[N_ARGUMENTS];
  int n_arguments;
} Call;

static dnnl_status_t
call_run (Call *call, const Primitive *self, const void *const *data)
{
  static const int names[N_ARGUMENTS] = {
    DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD,
  };

  for (int i = 0; i < N_ARGUMENTS; i++)
    if (data[i])
      {
        dnnl_exec_arg_t *argument = &call->arguments[call->n_arguments];

        argument->arg = names[i];
        TRY (dnnl_memory_create (&argument->memory, self->layouts[i], engine, (void *) data[i]));
        call->n_arguments++;
      }

  TRY (dnnl_stream_create (&call->stream, engine, dnnl_stream_default_flags));
  TRY (dnnl_primitive_execute (self->primitive, call->stream, call->n_arguments, call->arguments));
  return dnnl_stream_wait (call->stream);
}

static const char *
run (const GgeDnnlPrimitive *primitive, const GgeDnnlArguments *arguments)
{
  const void *data[N_ARGUMENTS] = {
    [SOURCE] = arguments->source,
    [WEIGHTS] = arguments->weights,
    [BIAS] = arguments->bias,
    [RESULT] = arguments->result,
    [SCRATCH] = primitive->scratch_size > 0 ? arguments->scratch : NULL,
  };
  Call call = { 0 };
  int n_threads = swap_n_threads (1);
  dnnl_status_t status = call_run (&call, (const Primitive *) primitive, data);

  swap_n_threads (n_threads);
  for (int i = 0; i < call.n_arguments; i++)
    dnnl_memory_destroy (call.arguments[i].memory);
  dnnl_stream_destroy (call.stream);
  return get_problem (status);
}

static const char *
get_version (void)
{
  return version;
}

static const char *
get_features (void)
{
  static const char prefix[] = "cpu_isa_";
  const char *name = dnnl_cpu_isa2str (dnnl_get_effective_cpu_isa ());

  return strncmp (name, prefix, sizeof prefix - 1) == 0 ? name + sizeof prefix - 1 : name;
}

/* The dynamic loader runs this once, whichever threads ask for the module. */
__attribute__ ((constructor)) static void
start (void)
{
  const dnnl_version_t *found = dnnl_version ();

  snprintf (version, sizeof version, "%d.%d.%d", found->major, found->minor, found->patch);
  if (found->major == DNNL_VERSION_MAJOR)
    dnnl_engine_create (&engine, dnnl_cpu, 0);
}

/* oneDNN generates the code of its two kinds of sgemm when it first runs each, which would hold up
 * a tile. It also registers their destructors then, and those must precede the engine's own exit
 * handler. The sizes lead to one kind and to the other. */
static bool
warm_up (void)
{
  enum
  {
    SMALL = 8,
    LARGE = 512
  };
  float *zeros = calloc (2L * LARGE * LARGE, sizeof (float));
  int n_threads = swap_n_threads (1);
  bool ok = zeros != NULL;

  for (int64_t n = SMALL; ok && n <= LARGE; n += LARGE - SMALL)
    ok = dnnl_sgemm ('N', 'N', n, n, n, 1, zeros, n, zeros, n, 0, zeros + n * n, n) == dnnl_success;
  swap_n_threads (n_threads);
  free (zeros);
  return ok;
}

const GgeModule *
gge_module_open (const char **problem)
{
  static const GgeDnnlModule table = {
    { GGE_VERSION, get_version, get_features, INT_MAX },
    create,
    run,
    destroy,
  };

  if (!engine)
    *problem = "this process has another major version of oneDNN, or one without a CPU engine";
  else if (!warm_up ())
    *problem = "oneDNN cannot generate its kernels";
  else
    return &table.module;
  return NULL;
}
