c_test_deps = [gio_dep, cc.find_library('m', required: false)]
c_test_support = static_library('support', 'support.c', dependencies: [c_test_deps, ggo_dep.partial_dependency(includes: true, sources: true)])

# Tests named test-private-* use hidden symbols, so they get the library's objects.
c_test_private_dep = declare_dependency(
  link_with: static_library('ggo-private', objects: ggo_lib.extract_all_objects(recursive: false)),
  dependencies: [engine_dep, ggo_dep.partial_dependency(includes: true, sources: true)],
)

foreach source : run_command('sh', '-c', 'find . -maxdepth 1 -name "test-*.c" | sort', check: true).stdout().split()
  name = fs.stem(source)
  library_dep = name.startswith('test-private-') ? c_test_private_dep : ggo_dep
  test(
    name.substring(5),
    executable(name, source, dependencies: [c_test_deps, library_dep], link_with: c_test_support),
    env: {'G_DEBUG': 'fatal-warnings'},
    protocol: 'tap',
    suite: 'c',
    timeout: 300,
  )
endforeach
