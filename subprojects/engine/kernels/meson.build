# This folder has the kernels' contracts and fills their table. The kernels are in portable/, x86/
# and arm/, which build on the loops in generic/ and the quantized types in types/.
table_sources = files(
  'cpu.c',
  'integer.c',
  'kernels.c',
  'matmul.c',
  'neural.c',
  'quant.c',
  'scan.c',
  'vector.c',
  'window.c',
)

# Only a level's own files may hold instructions beyond the architecture's baseline.
levels = {
  'portable': {
    'args': [],
    'quantized': 'portable/matmul-quantized.c',
    'sources': [
      'portable/integer.c',
      'portable/matmul-float.c',
      'portable/matmul-pack.c',
      'portable/neural-attention.c',
      'portable/neural.c',
      'portable/quant-decode.c',
      'portable/quant-encode.c',
      'portable/scan.c',
      'portable/vector.c',
      'portable/window.c',
      'types/codebooks.c',
    ],
  },
}
table_args = []

if host_machine.cpu_family() == 'x86_64'
  avx2_args = ['-mavx2', '-mfma', '-mf16c']
  levels += {
    'avx2': {
      'args': avx2_args,
      'quantized': 'x86/matmul-quantized.c',
      # On Zen 3, the loop of Q4_0 takes a tenth longer if it starts late in a cache line. gcc
      # takes it for too rare to align.
      'quantized_args': cc.get_supported_arguments(
        '-falign-loops=64',
        '--param=align-threshold=65536',
      ),
      'sources': [
        'x86/integer-small.c',
        'x86/integer.c',
        'x86/matmul-float.c',
        'x86/matmul-pack.c',
        'x86/neural-attention.c',
        'x86/neural.c',
        'x86/quant-decode.c',
        'x86/quant-encode.c',
        'x86/scan.c',
        'x86/vector.c',
        'x86/window.c',
      ],
    },
  }

  avx512bw_args = avx2_args + ['-mavx512f', '-mavx512bw', '-mavx512vl']
  optional_levels = {
    'avxvnni': {
      'args': avx2_args + ['-mavxvnni'],
      'quantized': 'x86/matmul-quantized-avxvnni.c',
      'sources': ['x86/integer-avxvnni.c'],
    },
    'avx512': {
      'args': avx512bw_args + ['-mavx512vnni'],
      'quantized': 'x86/matmul-quantized-avx512.c',
      'sources': ['x86/integer-avx512.c'],
    },
  }
  foreach name, level : optional_levels
    supported = cc.has_multi_arguments(level['args'])
    table_args += '-DGGE_HAVE_@0@=@1@'.format(name.to_upper(), supported.to_int())
    if supported
      levels += {name: level}
    endif
  endforeach

  if 'avx512' in levels
    levels += {
      'avx512bw': {
        'args': avx512bw_args,
        'sources': [
          'x86/integer-avx512bw-small.c',
          'x86/integer-avx512bw.c',
          'x86/matmul-float-avx512.c',
          'x86/neural-attention-avx512.c',
          'x86/neural-avx512.c',
          'x86/vector-avx512.c',
          'x86/window-avx512bw.c',
        ],
      },
    }
  endif
elif host_machine.cpu_family() == 'aarch64'
  levels += {
    'neon': {
      'args': [],
      'quantized': 'arm/matmul-quantized.c',
      'sources': [
        'arm/integer.c',
        'arm/matmul-float.c',
        'arm/matmul.c',
        'arm/neural-attention.c',
        'arm/neural.c',
        'arm/scan.c',
        'arm/vector.c',
        'arm/window.c',
      ],
    },
    'dotprod': {
      # gcc's first scheduling pass is slow on these long blocks, and runs out of registers.
      'args': ['-march=armv8.2-a+dotprod', cc.get_supported_arguments('-fno-schedule-insns')],
      'quantized': 'arm/matmul-dotprod.c',
      'sources': ['arm/integer-dotprod.c'],
    },
  }
endif

# Tracking the variables of unrolled loops takes up to two thirds of the time to compile them.
# Line numbers are what backtraces and profiles need.
debug_args = get_option('debug') ? ['-g1'] : []

# Without constant folding, each type's kernel would hold the code of all types, many times over.
part_args = get_option('optimization') in ['plain', '0', 'g'] ? ['-O2'] : []

# These two checks keep vectors out of registers, which triples the time to compile SIMD kernels. Their
# accesses to memory are still checked, and their generic loops also run at the portable level.
simd_args = []
if get_option('b_sanitize').contains('address')
  simd_args = ['-fno-sanitize=undefined', '-fno-sanitize-address-use-after-scope']
endif

# Each is a name, sources and arguments. The number of parts is GGE_N_PARTS.
units = [['table', table_sources, table_args]]
foreach name, level : levels
  level_args = [level['args'], name == 'portable' ? [] : simd_args]
  foreach part : 'quantized' in level ? ['0', '1', '2'] : []
    args = [level_args, level.get('quantized_args', []), part_args, '-DGGE_PART=' + part]
    units += [[name + '-' + part, level['quantized'], args]]
  endforeach
  if 'sources' in level
    units += [[name, level['sources'], level_args]]
  endif
endforeach

kernel_libs = []
foreach unit : units
  kernel_libs += static_library(
    'engine-' + unit[0],
    unit[1],
    c_args: [unit[2], debug_args],
    include_directories: engine_include,
    implicit_include_directories: false,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
