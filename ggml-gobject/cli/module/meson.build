# The command loads these on first use, so it also starts where their libraries are missing.
foreach name, library : {
  'editor': dependency('libedit', required: get_option('line_editing')),
  'pixbuf': dependency('gdk-pixbuf-2.0', required: get_option('pictures')),
}
  if library.found()
    shared_module(
      'ggo-cli-' + name,
      'cli-@0@.c'.format(name),
      include_directories: root_include,
      name_prefix: '',
      name_suffix: 'so',
      dependencies: [gio_dep, library],
      gnu_symbol_visibility: 'hidden',
      install: true,
      install_dir: get_option('libdir') / api_name,
    )
  endif
endforeach
