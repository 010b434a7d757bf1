vulkan_option = get_option('vulkan').require(get_option('threads'), error_message: 'Vulkan needs threads')
vulkan_dep = dependency('vulkan', version: '>= 1.3', required: vulkan_option)
glslc = find_program('glslc', required: vulkan_option)
have_vulkan = vulkan_dep.found() and glslc.found()
if not have_vulkan
  subdir_done()
endif

engine_sources += files(
  'cut.c',
  'launch.c',
  'lower-attention.c',
  'lower-copy.c',
  'lower-matmul.c',
  'lower.c',
  'merge.c',
  'record.c',
  'vulkan.c',
)

compile_shader = [glslc, '--target-env=vulkan1.2']
shaders = {'matmul-integer': ['matmul', '-DINTEGER_DOT']}
foreach name : [
  'attention',
  'attention-merge',
  'conv',
  'copy',
  'elementwise',
  'matmul',
  'matvec',
  'normalize',
  'quantize',
  'reduce',
  'rope',
  'route',
  'scan',
  'top-k',
]
  shaders += {name: [name, []]}
endforeach

have_cooperative_matrix = (
  cc.has_header_symbol('vulkan/vulkan.h', 'VK_KHR_cooperative_matrix', dependencies: vulkan_dep)
  and run_command(compile_shader, '-o', '/dev/null', files('shaders/matmul-cooperative.comp'), check: false).returncode() == 0
)
if have_cooperative_matrix
  shaders += {'matmul-cooperative': ['matmul-cooperative', []]}
endif

spirv = []
foreach name, source : shaders
  spirv += custom_target(
    input: 'shaders' / source[0] + '.comp',
    output: name + '.spirv',
    depfile: name + '.d',
    command: [compile_shader, source[1], '-mfmt=num', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

shared_module(
  'gge-vulkan',
  'module/adapter.c',
  'module/commands.c',
  'module/debug.c',
  'module/memory.c',
  'module/module.c',
  'module/pipeline-cache.c',
  'module/pipelines.c',
  'module/queue.c',
  'module/spirv.c',
  '../../base/error.c',
  spirv,
  c_args: '-DGGE_VK_COOPERATIVE_MATRIX=@0@'.format(have_cooperative_matrix.to_int()),
  dependencies: [vulkan_dep, dependency('threads')],
  kwargs: module_options,
)
