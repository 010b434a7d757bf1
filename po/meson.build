# The functions that take a printf format, and its place. With these, msgfmt also checks the
# translations of messages that have no directive themselves.
formats = {
  'fail': 3,
  'gge_error_set': 3,
  'gge_node_fail': 4,
  'gge_worker_fail': 3,
  'ggo_checkpoint_fail': 3,
  'ggo_checkpoint_reject': 5,
  'ggo_composite_fail': 4,
  'ggo_onnx_fail': 3,
  'ggo_onnx_file_note_unsupported': 2,
  'ggo_proto_fail': 3,
  'ggo_weight_fail': 3,
  'ggo_work_fail': 3,
  'jinja_fail': 3,
}

xgettext_args = ['--keyword=n_:1,2', '--flag=n_:1:pass-c-format', '--flag=n_:2:pass-c-format']
foreach name, place : formats
  xgettext_args += '--flag=@0@:@1@:c-format'.format(name, place)
endforeach

msgfmt = find_program('msgfmt', required: false)
if not msgfmt.found()
  subdir_done()
endif

import('i18n').gettext(api_name, preset: 'glib', args: xgettext_args, install_dir: locale_dir)

meson.add_devenv({'GGML_GOBJECT_LOCALE_DIR': meson.current_build_dir()})

foreach language : fs.read('LINGUAS').split('\n')
  if build_tests and language != '' and not language.startswith('#')
    test(language, msgfmt, args: ['--check', '-o', '/dev/null', files(language + '.po')], suite: 'po')
  endif
endforeach
