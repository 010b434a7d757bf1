sources += files(
  'ggo-cache-file.c',
  'ggo-decoder.c',
  'ggo-sequence.c',
)
