documentation = get_option('documentation').require(
  have_introspection,
  error_message: 'needs introspection',
)
gi_docgen = find_program('gi-docgen', version: '>= 2023.1', required: documentation, native: true)

if have_introspection
  docs_python = find_program('python3', native: true)
endif

if have_introspection and build_tests
  system_gir_dir = dependency('gobject-introspection-1.0').get_variable('girdir')
  test(
    'comments',
    docs_python,
    args: [files('../tests/docs/check-comments.py'), ggo_gir[0], ggo_lib, system_gir_dir],
    suite: 'docs',
    timeout: 120,
  )
endif

if not gi_docgen.found()
  subdir_done()
endif

reference = custom_target(
  'reference',
  input: ['reference.toml.in', ggo_gir[0]],
  output: api_name,
  depfile: 'reference.d',
  command: [
    docs_python,
    files('../tools/build-reference.py'),
    ['--gi-docgen', gi_docgen],
    ['--version', meson.project_version()],
    ['--depfile', '@DEPFILE@'],
    '@INPUT@',
    '@OUTPUT@',
  ],
  install: true,
  install_dir: get_option('datadir') / 'doc',
)

if build_tests
  test(
    'reference',
    docs_python,
    args: [files('../tests/docs/check-reference.py'), reference],
    suite: 'docs',
    timeout: 120,
  )
endif
