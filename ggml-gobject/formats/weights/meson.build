sources += files(
  'ggo-weight-blocks.c',
  'ggo-weight-file.c',
  'ggo-weight-loader.c',
  'ggo-weight-saver.c',
  'ggo-weight-writer.c',
)
public_headers += {'formats/weights': ['ggo-weight-file.h', 'ggo-weight-writer.h']}
