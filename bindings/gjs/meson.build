# The module is plain JavaScript, so installing it needs only the typelib, and no GJS.
have_gjs = get_option('gjs').require(ggo_gir.length() > 0, error_message: 'needs a typelib').allowed()
if not have_gjs
  subdir_done()
endif

gjs_module_dir = get_option('datadir') / api_name / 'gjs'
gjs_module = files('ggml.js')
install_data(gjs_module, install_dir: gjs_module_dir)

gjs_declarations = custom_target(
  input: [ggo_gir[0], gjs_module],
  output: 'ggml-types.d.ts',
  command: [find_program('python3'), files('../../tools/gir-to-typescript.py'), '@INPUT@'],
  capture: true,
  install: true,
  install_dir: gjs_module_dir,
)
