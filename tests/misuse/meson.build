# The fuzzers' seeds are tiny models with every family of operators in them.
test(
  'faults',
  executable(
    'test-faults',
    files('../fuzz/folder.c', '../fuzz/use.c', 'test-faults.c'),
    c_args: [
      '-D_GNU_SOURCE',
      '-DFUZZ_SOURCE_DIR="@0@"'.format(meson.project_source_root() / 'tests/fuzz'),
    ],
    dependencies: [c_test_deps, c_test_private_dep],
    link_with: c_test_support,
  ),
  env: c_test_env,
  protocol: 'tap',
  suite: 'faults',
  timeout: 300,
)
