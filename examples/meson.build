# The Python and GJS examples need no build, and chat-app/ is a project of its own.
if not get_option('examples')
  subdir_done()
endif

examples = {
  'compute-async': executable('compute-async', 'c/compute-async.c', dependencies: ggo_dep),
}

if ggo_vapi.found() and add_languages('vala', required: false, native: false)
  examples += {
    'compute-vala': executable(
      'compute-vala',
      'vala/compute.vala',
      # The C that valac writes is not ours to tidy.
      c_args: '-w',
      dependencies: [ggo_dep, ggo_vapi],
    ),
  }
endif

if build_tests
  foreach name, example : examples
    test(
      name,
      find_program('../tests/check-output.sh'),
      args: [files('../tests/compute-example.txt'), example],
      env: {'G_DEBUG': 'fatal-warnings'},
      suite: 'examples',
      timeout: 120,
    )
  endforeach
endif
