engine_sources += files(
  'cpu.c',
  'kernels.c',
  'matmul-pack.c',
  'matmul-quantized.c',
  'matmul.c',
  'neural.c',
  'quant.c',
  'vector.c',
  'window.c',
  'portable/neural-attention.c',
  'portable/neural.c',
  'portable/quant-decode.c',
  'portable/quant-encode.c',
  'portable/vector.c',
  'portable/window.c',
)
avx2_sources = files(
  'x86/matmul-float.c',
  'x86/matmul-pack.c',
  'x86/matmul-quantized.c',
  'x86/neural-attention.c',
  'x86/neural.c',
  'x86/quant-decode.c',
  'x86/quant-encode.c',
  'x86/vector.c',
  'x86/window.c',
)
avxvnni_sources = files('x86/matmul-quantized-avxvnni.c')
avx512_sources = files('x86/matmul-float-avx512.c', 'x86/matmul-quantized-avx512.c')
neon_sources = files(
  'arm/matmul-float.c',
  'arm/matmul-quantized.c',
  'arm/matmul.c',
  'arm/neural-attention.c',
  'arm/neural.c',
  'arm/vector.c',
  'arm/window.c',
)
dotprod_sources = files('arm/matmul-dotprod.c')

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
      include_directories: engine_include,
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
    include_directories: engine_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endif
