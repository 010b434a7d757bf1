check_sources = files(
  'check-integer.c',
  'check-matmul.c',
  'check-neural.c',
  'check-quant.c',
  'check-scan.c',
  'check-vector.c',
  'check-window.c',
)

# `check-kernels --bench [FAMILY]` also times each kernel at each level.
check_kernels = executable('check-kernels', 'harness.c', check_sources, dependencies: engine_dep)
test('kernels', check_kernels, suite: 'engine', timeout: 300)
