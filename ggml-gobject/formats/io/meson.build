sources += files(
  'ggo-atomic-file.c',
  'ggo-checksum.c',
  'ggo-data-file.c',
  'ggo-disk.c',
  'ggo-file-window.c',
  'ggo-model-file.c',
  'ggo-module.c',
  'ggo-text-file.c',
)
public_headers += {'formats/io': ['ggo-weight-file-flags.h']}
