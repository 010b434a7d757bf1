c_test_deps = [ggo_dep, cc.find_library('m', required: false)]
c_test_support = static_library('support', 'support.c', dependencies: c_test_deps)

foreach source : run_command('sh', '-c', 'find . -maxdepth 1 -name "test-*.c" | sort', check: true).stdout().split()
  name = fs.stem(source)
  test(
    name.substring(5),
    executable(name, source, dependencies: c_test_deps, link_with: c_test_support),
    env: {'G_DEBUG': 'fatal-warnings'},
    protocol: 'tap',
    suite: 'c',
    timeout: 300,
  )
endforeach
