test_sources = [
  'test-arena.c',
  'test-backends.c',
  'test-device-faults.c',
  'test-failed-plan.c',
  'test-faults.c',
  'test-job.c',
  'test-lazy.c',
  'test-operators.c',
  'test-pack-cache.c',
  'test-passes.c',
  'test-random-graphs.c',
  'test-spaces.c',
  'test-take.c',
]

foreach source : test_sources
  name = fs.stem(source)
  test(
    name.substring(5),
    executable(name, source, dependencies: engine_dep),
    suite: 'engine',
    timeout: 300,
  )
endforeach

subdir('kernels')
