foreach source : run_command('sh', '-c', 'find . -maxdepth 1 -name "test-*.c" | sort', check: true).stdout().split()
  name = fs.stem(source)
  test(
    name.substring(5),
    executable(name, source, dependencies: [ggo_dep, cc.find_library('m', required: false)]),
    env: {'G_DEBUG': 'fatal-warnings'},
    protocol: 'tap',
    suite: 'c',
    timeout: 300,
  )
endforeach
