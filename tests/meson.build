test(
  'exports',
  find_program('check-exports.sh'),
  args: ggo_lib,
  suite: 'library',
)

subdir('c')
subdir('gjs')
subdir('misuse')
subdir('fuzz')
subdir('soak')

if is_variable('python_env')
  test(
    'pytest',
    find_program('run-pytest.sh'),
    args: python.full_path(),
    depends: [ggo_gir, python_extension, python_stubs],
    env: python_env,
    workdir: meson.project_source_root(),
    suite: 'python',
    is_parallel: false,
    timeout: 1800,
  )
endif
