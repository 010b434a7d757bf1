sources += files(
  'ggo-data-type.c',
  'ggo-error.c',
  'ggo-memory.c',
  'ggo-mutex.c',
  'ggo-version.c',
  'ggo-vfunc.c',
)
public_headers += {'core/base': ['ggo-data-type.h', 'ggo-error.h', 'ggo-macros.h', 'ggo-version.h']}
