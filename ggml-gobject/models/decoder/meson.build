sources += files(
  'ggo-cache-file.c',
  'ggo-decoder.c',
  'ggo-placed-images.c',
  'ggo-sequence.c',
  'ggo-step.c',
)
