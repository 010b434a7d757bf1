gjs = find_program('gjs', required: false)
if not gjs.found() or ggo_gir.length() == 0
  subdir_done()
endif

gjs_env = environment({'G_DEBUG': 'fatal-criticals'})
gjs_env.prepend('GI_TYPELIB_PATH', fs.parent(ggo_lib.full_path()))
gjs_env.prepend('LD_LIBRARY_PATH', fs.parent(ggo_lib.full_path()))

test_sources = [
  'test-cancel.js',
  'test-debug.js',
  'test-download.js',
  'test-function.js',
  'test-introspection.js',
  'test-module.js',
  'test-observe.js',
  'test-operator.js',
  'test-reentrancy.js',
  'test-tokenizer.js',
  'test-sequences.js',
]

foreach source : test_sources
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
