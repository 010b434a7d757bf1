check_sources = files(run_command('sh', '-c', 'ls check-*.c', check: true).stdout().split())

# `check-kernels --bench [FAMILY]` also times each kernel at each level.
check_kernels = executable('check-kernels', 'harness.c', check_sources, dependencies: engine_dep)
test('kernels', check_kernels, suite: 'engine', timeout: 300)
