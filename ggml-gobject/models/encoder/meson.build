sources += files(
  'ggo-embedding-config.c',
  'ggo-embedding-folder.c',
  'ggo-embedding-gguf.c',
  'ggo-embedding-model.c',
  'ggo-encoder.c',
  'ggo-pooling.c',
  'ggo-preprocessor.c',
)
public_headers += {'models/encoder': ['ggo-embedding-model.h']}
