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

engine_sources = files(run_command('sh', '-c', 'find base graph ops plan runtime kernels -name "*.c" -not -path "kernels/x86/*" -not -path "kernels/arm/*" | sort', check: true).stdout().split())
avx2_sources = files(run_command('sh', '-c', 'find kernels -path "kernels/x86/*.c" | sort', check: true).stdout().split())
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
if host_machine.cpu_family() == 'x86_64' and avx2_sources.length() > 0
  simd_libs += static_library(
    'engine-avx2',
    avx2_sources,
    c_args: ['-mavx2', '-mfma', '-mf16c'],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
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
