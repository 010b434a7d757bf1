sources += files(
  'ggo-data-type.c',
  'ggo-error.c',
  'ggo-memory.c',
  'ggo-mutex.c',
  'ggo-version.c',
  'ggo-vfunc.c',
)
public_headers += {
  'core/base': ['ggo-data-type.h', 'ggo-error.h', 'ggo-macros.h', 'ggo-memory.h', 'ggo-version.h'],
}

# A wheel's files move as one folder, so there the library finds the catalogs from its own place.
locale_dir = is_wheel ? get_option('libdir') / 'locale' : get_option('localedir')
configure_file(
  output: 'ggo-locale-config.h',
  configuration: {'GGO_LOCALE_DIR': '"@0@"'.format(is_wheel ? 'locale' : get_option('prefix') / locale_dir)},
)
