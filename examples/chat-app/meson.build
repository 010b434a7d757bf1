# A project of its own, to copy as the start of yours. src/ggml.js is a link to the GJS module.
project('local-chat', license: 'MIT', meson_version: '>= 1.0')

gnome = import('gnome')

id = 'org.example.LocalChat'
datadir = get_option('prefix') / get_option('datadir')
paths = {
  'bindir': get_option('prefix') / get_option('bindir'),
  'gjs': find_program('gjs').full_path(),
  'id': id,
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

foreach name, folder : {id: paths['bindir'], id + '.desktop': datadir / 'applications'}
  configure_file(input: 'data' / name + '.in', output: name, configuration: paths, install_dir: folder)
endforeach

install_data('data' / id + '.metainfo.xml', install_dir: datadir / 'metainfo')
install_subdir('data/icons', install_dir: datadir)
