foreach source : run_command('sh', '-c', 'find . -maxdepth 1 -name "test-*.c" | sort', check: true).stdout().split()
  name = fs.stem(source)
  test(
    name.substring(5),
    executable(name, source, dependencies: engine_dep),
    suite: 'engine',
    timeout: 300,
  )
endforeach

if fs.exists('kernels/meson.build')
  subdir('kernels')
endif
