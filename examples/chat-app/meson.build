# A project of its own, to copy as the start of yours. src/ggml.js is a link to the GJS module.
project('local-chat', license: 'MIT', meson_version: '>= 1.0')

gnome = import('gnome')
i18n = import('i18n')

id = 'org.example.LocalChat'
datadir = get_option('prefix') / get_option('datadir')
paths = {
  'bindir': get_option('prefix') / get_option('bindir'),
  'gjs': find_program('gjs').full_path(),
  'id': id,
  'localedir': get_option('prefix') / get_option('localedir'),
  'pkgdatadir': datadir / id,
}

gnome.compile_resources(
  id,
  'data' / id + '.gresource.xml',
  source_dir: 'src',
  gresource_bundle: true,
  install: true,
  install_dir: paths['pkgdatadir'],
)

configure_file(input: 'data' / id + '.in', output: id, configuration: paths, install_dir: paths['bindir'])

i18n.merge_file(
  input: configure_file(input: 'data' / id + '.desktop.in', output: id + '.desktop.in', configuration: paths),
  output: id + '.desktop',
  type: 'desktop',
  po_dir: 'po',
  install: true,
  install_dir: datadir / 'applications',
)
i18n.merge_file(
  input: 'data' / id + '.metainfo.xml',
  output: id + '.metainfo.xml',
  po_dir: 'po',
  install: true,
  install_dir: datadir / 'metainfo',
)

install_data('data' / id + '.gschema.xml', install_dir: datadir / 'glib-2.0' / 'schemas')
install_subdir('data/icons', install_dir: datadir)
subdir('po')

gnome.post_install(glib_compile_schemas: true)
