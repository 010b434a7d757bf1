gjs = find_program('gjs', required: false)
if not gjs.found() or ggo_gir.length() == 0
  subdir_done()
endif

gjs_env = environment({'G_DEBUG': 'fatal-criticals'})
gjs_env.prepend('GI_TYPELIB_PATH', fs.parent(ggo_lib.full_path()))
gjs_env.prepend('LD_LIBRARY_PATH', fs.parent(ggo_lib.full_path()))

foreach source : run_command('sh', '-c', 'find . -maxdepth 1 -name "test-*.js" | sort', check: true).stdout().split()
  test(
    fs.stem(source).substring(5),
    gjs,
    args: ['-m', files(source)],
    depends: ggo_gir,
    env: gjs_env,
    protocol: 'tap',
    suite: 'gjs',
    timeout: 300,
  )
endforeach
