if not get_option('cli')
  subdir_done()
endif

cli_executable = executable(
  'ggml-gobject',
  files(
    'cli-arguments.c',
    'cli-input.c',
    'cli-json.c',
    'cli-model.c',
    'cli-output.c',
    'cli-progress.c',
    'cli-reply.c',
    'cli-signals.c',
    'cli-subject.c',
    'command-bench.c',
    'command-chat.c',
    'command-download.c',
    'command-embed.c',
    'command-explain.c',
    'command-generate.c',
    'command-inspect.c',
    'command-quantize.c',
    'command-trace.c',
    'main.c',
  ),
  c_args: '-DCLI_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [ggo_dep, cc.find_library('m', required: false)],
  install: true,
  install_dir: command_dir,
  install_rpath: library_rpath,
)
meson.override_find_program('ggml-gobject', cli_executable)

install_man('ggml-gobject.1')

meson.add_devenv({'PATH': meson.current_build_dir()}, method: 'prepend')
if is_variable('python_env')
  python_env.prepend('PATH', meson.current_build_dir())
endif
