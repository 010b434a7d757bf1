c_test_deps = [gio_dep, cc.find_library('m', required: false)]

# The slice allocator would hand memory from thread to thread behind a sanitizer's back.
c_test_env = {'G_DEBUG': 'fatal-warnings', 'G_SLICE': 'always-malloc'}

if get_option('b_sanitize') == 'thread'
  c_test_deps += declare_dependency(
    link_whole: static_library(
      'tsan-glib',
      'tsan-glib.c',
      c_args: ['-D_GNU_SOURCE', '-fno-sanitize=thread'],
      dependencies: gio_dep,
    ),
    link_args: '-rdynamic',
  )
endif

c_test_support = static_library('support', 'support.c', dependencies: [c_test_deps, ggo_dep.partial_dependency(includes: true, sources: true)])

# Tests named test-private-* use hidden symbols, so they get the library's objects.
c_test_private_dep = declare_dependency(
  link_with: static_library('ggo-private', objects: ggo_lib.extract_all_objects(recursive: false)),
  dependencies: [engine_dep, dependency('gmodule-no-export-2.0'), ggo_dep.partial_dependency(includes: true, sources: true)],
)

test_sources = [
  'test-arguments.c',
  'test-cancel.c',
  'test-function.c',
  'test-hooks.c',
  'test-host.c',
  'test-observe.c',
  'test-operator.c',
  'test-order.c',
  'test-plan.c',
  'test-priority.c',
  'test-private-call.c',
  'test-private-group.c',
  'test-private-guesser.c',
  'test-private-json.c',
  'test-private-matcher.c',
  'test-private-pool.c',
  'test-private-sampler.c',
  'test-private-save.c',
  'test-private-speech-buffer.c',
  'test-sequences.c',
  'test-tensor.c',
  'test-tools.c',
  'test-weights.c',
]

foreach source : test_sources
  name = fs.stem(source)
  library_dep = name.startswith('test-private-') ? c_test_private_dep : ggo_dep
  test(
    name.substring(5),
    executable(name, source, dependencies: [c_test_deps, library_dep], link_with: c_test_support),
    env: c_test_env,
    protocol: 'tap',
    suite: 'c',
    timeout: 300,
  )
endforeach

# Python's tests drive these.
executable('see-pictures', 'see-pictures.c', dependencies: [c_test_deps, c_test_private_dep])
executable('run-batches', 'run-batches.c', dependencies: [c_test_deps, c_test_private_dep])

# Half of tests/benchmarks/constraints.py.
executable('mask-times', '../benchmarks/mask-times.c', c_args: '-D_GNU_SOURCE', dependencies: [c_test_deps, c_test_private_dep])
