# soak.py reads /proc.
if host_machine.system() != 'linux'
  subdir_done()
endif

soak = find_program('soak.py')
sanitizer = get_option('b_sanitize')

soak_worker = executable(
  'worker',
  files('census.c', 'lane.c', 'main.c', 'models.c', 'plans.c', 'sessions.c', 'speech.c'),
  c_args: '-D_GNU_SOURCE',
  dependencies: [c_test_deps, ggo_dep],
)

# AddressSanitizer holds freed memory back, and finds leaks itself.
growth = ['--growth', {'none': '4', 'thread': '32'}.get(sanitizer, 'inf')]

test(
  'c',
  soak,
  args: ['--runs', '1500', growth, soak_worker],
  env: c_test_env,
  suite: 'soak',
  timeout: 600,
)

if sanitizer != 'none' or not have_introspection
  subdir_done()
endif

soak_census = shared_module('census', 'census.c', dependencies: gio_dep, name_prefix: '')
preload = ['--preload', soak_census, '--']

if is_variable('python_env')
  test(
    'python',
    soak,
    args: [growth, preload, python.full_path(), files('worker.py')],
    depends: [ggo_gir, python_extension],
    env: python_env,
    suite: 'soak',
    timeout: 600,
  )
endif

if gjs.found()
  test(
    'gjs',
    soak,
    args: [growth, preload, gjs.full_path(), '-m', files('worker.js')],
    depends: ggo_gir,
    env: gjs_env,
    suite: 'soak',
    timeout: 600,
  )
endif
