if not get_option('cli')
  subdir_done()
endif

# Relative where it can be, so that a staged or moved prefix runs its own library.
command_rpath = library_rpath
if library_rpath != '' and not (fs.is_absolute(command_dir) or fs.is_absolute(get_option('libdir')))
  command_rpath = '$ORIGIN'
  foreach part : command_dir.split('/')
    command_rpath = command_rpath / '..'
  endforeach
  command_rpath = command_rpath / get_option('libdir')
endif

cli_executable = executable(
  'ggml-gobject',
  files(
    'cli-arguments.c',
    'cli-conversation.c',
    'cli-error.c',
    'cli-image.c',
    'cli-input.c',
    'cli-json.c',
    'cli-model.c',
    'cli-module.c',
    'cli-output.c',
    'cli-progress.c',
    'cli-reply.c',
    'cli-signals.c',
    'cli-slash.c',
    'cli-subject.c',
    'cli-terminal.c',
    'cli-texts.c',
    'command-bench.c',
    'command-chat.c',
    'command-classify.c',
    'command-download.c',
    'command-embed.c',
    'command-explain.c',
    'command-generate.c',
    'command-inspect.c',
    'command-list.c',
    'command-quantize.c',
    'command-rank.c',
    'command-remove.c',
    'command-trace.c',
    'command-transcribe.c',
    'main.c',
  ),
  c_args: '-DCLI_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [ggo_dep, dependency('gio-unix-2.0'), dependency('dl'), cc.find_library('m', required: false)],
  install: true,
  install_dir: command_dir,
  install_rpath: command_rpath,
)
meson.override_find_program('ggml-gobject', cli_executable)

subdir('module')

install_man('ggml-gobject.1')

meson.add_devenv({'PATH': meson.current_build_dir()}, method: 'prepend')
if is_variable('python_env')
  python_env.prepend('PATH', meson.current_build_dir())
endif
