project(
  'engine',
  'c',
  version: '0.2.0',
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

engine_sources = []
subdir('base')
subdir('runtime')
subdir('graph')
subdir('kernels')
subdir('ops')
subdir('backends')
subdir('plan')

engine_lib = static_library(
  'engine',
  engine_sources,
  dependencies: engine_deps,
  link_whole: kernel_libs,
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
