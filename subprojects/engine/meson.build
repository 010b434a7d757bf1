project(
  'engine',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    # Results must not depend on where the compiler chose to fuse a multiply and an add.
    '-ffp-contract=off',
    '-fno-math-errno',
  ),
  '-D_GNU_SOURCE',
  '-DGGE_VERSION="@0@"'.format(meson.project_version()),
  '-DGGE_THREADS=@0@'.format(get_option('threads').to_int()),
  language: 'c',
)

engine_include = include_directories('.')
engine_deps = [cc.find_library('m', required: false)]
if get_option('threads')
  engine_deps += dependency('threads')
endif

engine_sources = files(
  'base/buffer.c',
  'base/error.c',
  'base/lock.c',
  'base/memory.c',
  'graph/graph.c',
  'graph/node.c',
  'graph/op.c',
  'graph/shape.c',
  'graph/type.c',
  'kernels/cpu.c',
  'kernels/kernels.c',
  'kernels/matmul-pack.c',
  'kernels/matmul-quantized.c',
  'kernels/matmul.c',
  'kernels/neural.c',
  'kernels/portable/neural-attention.c',
  'kernels/portable/neural.c',
  'kernels/portable/quant-decode.c',
  'kernels/portable/quant-encode.c',
  'kernels/portable/vector.c',
  'kernels/portable/window.c',
  'kernels/quant.c',
  'kernels/vector.c',
  'kernels/window.c',
  'ops/access.c',
  'ops/along-axis.c',
  'ops/attention-block.c',
  'ops/attention.c',
  'ops/blocks.c',
  'ops/concat.c',
  'ops/conv-direct.c',
  'ops/conv-pack.c',
  'ops/conv-rows.c',
  'ops/conv-spread.c',
  'ops/conv-transposed.c',
  'ops/conv-winograd.c',
  'ops/conv.c',
  'ops/copy.c',
  'ops/cumsum.c',
  'ops/cursor.c',
  'ops/elementwise.c',
  'ops/integer.c',
  'ops/lanes.c',
  'ops/matmul-integer.c',
  'ops/matmul-pack.c',
  'ops/matmul-real.c',
  'ops/matmul-shape.c',
  'ops/matmul-tiling.c',
  'ops/matmul.c',
  'ops/normalize.c',
  'ops/pool.c',
  'ops/program.c',
  'ops/reduce-fold.c',
  'ops/reduce.c',
  'ops/resize.c',
  'ops/rope.c',
  'ops/select.c',
  'ops/take.c',
  'ops/top-k.c',
  'ops/transfer.c',
  'ops/views.c',
  'ops/where.c',
  'ops/window-phases.c',
  'ops/window-planes.c',
  'ops/window.c',
  'ops/write.c',
  'plan/alone.c',
  'plan/arena.c',
  'plan/assign.c',
  'plan/elide.c',
  'plan/fold.c',
  'plan/fuse.c',
  'plan/guards.c',
  'plan/import.c',
  'plan/legalize.c',
  'plan/merge.c',
  'plan/order.c',
  'plan/pack-cache.c',
  'plan/pack.c',
  'plan/plan.c',
  'plan/prune.c',
  'plan/report.c',
  'plan/run.c',
  'plan/schedule.c',
  'plan/state.c',
  'plan/value.c',
  'runtime/cores.c',
  'runtime/crew.c',
  'runtime/fork.c',
  'runtime/job.c',
  'runtime/worker.c',
)
avx2_sources = files(
  'kernels/x86/matmul-float.c',
  'kernels/x86/matmul-pack.c',
  'kernels/x86/matmul-quantized.c',
  'kernels/x86/neural-attention.c',
  'kernels/x86/neural.c',
  'kernels/x86/quant-decode.c',
  'kernels/x86/quant-encode.c',
  'kernels/x86/vector.c',
  'kernels/x86/window.c',
)
avxvnni_sources = files('kernels/x86/matmul-quantized-avxvnni.c')
avx512_sources = files('kernels/x86/matmul-float-avx512.c', 'kernels/x86/matmul-quantized-avx512.c')
neon_sources = files(
  'kernels/arm/matmul-float.c',
  'kernels/arm/matmul-quantized.c',
  'kernels/arm/matmul.c',
  'kernels/arm/neural-attention.c',
  'kernels/arm/neural.c',
  'kernels/arm/vector.c',
  'kernels/arm/window.c',
)
dotprod_sources = files('kernels/arm/matmul-dotprod.c')

subdir('backends')

# Only these files may hold instructions beyond the architecture's baseline.
simd_libs = []
if host_machine.cpu_family() == 'x86_64'
  levels = {
    'avx2': [avx2_sources, []],
    'avxvnni': [avxvnni_sources, ['-mavxvnni']],
    'avx512': [avx512_sources, ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mavx512vnni']],
  }
  foreach name, level : levels
    simd_libs += static_library(
      'engine-' + name,
      level[0],
      c_args: ['-mavx2', '-mfma', '-mf16c', level[1]],
      gnu_symbol_visibility: 'hidden',
      pic: true,
    )
  endforeach
elif host_machine.cpu_family() == 'aarch64'
  engine_sources += neon_sources
  simd_libs += static_library(
    'engine-dotprod',
    dotprod_sources,
    # gcc's first scheduling pass is slow on these long blocks, and runs out of registers.
    c_args: ['-march=armv8.2-a+dotprod', cc.get_supported_arguments('-fno-schedule-insns')],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif

engine_lib = static_library(
  'engine',
  engine_sources,
  dependencies: engine_deps,
  link_whole: simd_libs,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

engine_dep = declare_dependency(
  include_directories: engine_include,
  link_with: engine_lib,
  dependencies: engine_deps,
)

if get_option('tests')
  subdir('tests')
endif
