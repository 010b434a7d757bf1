engine_sources += files('backend.c', 'cpu/cpu.c', 'device.c', 'residence.c', 'space.c')

# Each library is reached through a module of its own, which is loaded on first use.
module_dir_name = 'ggml-gobject-1'
module_options = {
  'name_prefix': '',
  'name_suffix': 'so',
  'include_directories': engine_include,
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_dir': get_option('libdir') / module_dir_name,
}

openblas_dep = dependency('openblas', required: get_option('openblas'))
have_openblas = openblas_dep.found()
if have_openblas
  # The thread count of a shared OpenBLAS belongs to the host, so the module has a private copy.
  openblas_archive = cc.find_library(
    'openblas',
    static: true,
    dirs: openblas_dep.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib'),
    required: get_option('openblas'),
  )
  openblas_config = openblas_dep.get_variable(pkgconfig: 'openblas_config', default_value: '')
  have_openblas = openblas_archive.found() and get_option('openblas').require(
    not openblas_config.contains('USE_OPENMP=1'),
    error_message: 'the pthreads build of OpenBLAS is needed',
  ).allowed()
endif
if have_openblas
  engine_sources += files('blas/blas.c')
  shared_module(
    'gge-openblas',
    'blas/module.c',
    c_args: '-DGGE_OPENBLAS_VERSION="@0@"'.format(openblas_dep.version()),
    dependencies: [
      openblas_dep.partial_dependency(compile_args: true),
      openblas_archive,
      dependency('threads'),
      engine_deps,
    ],
    link_args: ['-Wl,--exclude-libs,ALL', '-Wl,--wrap=openblas_num_threads_env'],
    kwargs: module_options,
  )
endif

onednn_dep = cc.find_library('dnnl', has_headers: 'dnnl.h', required: get_option('onednn'))
have_onednn = onednn_dep.found() and get_option('onednn').require(
  cc.compiles(
    '''#include <dnnl.h>
    #include <dnnl_version.h>
    _Static_assert (DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR >= 206, "");
    _Static_assert (DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_OMP ||
                    DNNL_CPU_THREADING_RUNTIME == DNNL_RUNTIME_SEQ, "");''',
    name: 'oneDNN 2.6 or later, on OpenMP or without threads',
  ),
  error_message: 'oneDNN 2.6 or later is needed, built on OpenMP or without threads',
).allowed()
if have_onednn
  engine_sources += files(
    'onednn/conv.c',
    'onednn/filters.c',
    'onednn/integer.c',
    'onednn/matmul.c',
    'onednn/normalize.c',
    'onednn/onednn.c',
    'onednn/post-ops.c',
    'onednn/primitive.c',
    'onednn/weights.c',
  )
  shared_module('gge-onednn', 'onednn/module.c', dependencies: onednn_dep, kwargs: module_options)
endif

subdir('vulkan')

if have_openblas or have_onednn
  engine_sources += files('blocking.c')
endif
if have_openblas or have_onednn or have_vulkan
  engine_sources += files('loader.c')
  engine_deps += dependency('dl')
endif

configure_file(
  output: 'backends-config.h',
  configuration: {
    'GGE_HAVE_OPENBLAS': have_openblas.to_int(),
    'GGE_HAVE_ONEDNN': have_onednn.to_int(),
    'GGE_HAVE_VULKAN': have_vulkan.to_int(),
    'GGE_MODULE_DIR_NAME': '"@0@"'.format(module_dir_name),
  },
)
