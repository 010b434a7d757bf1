sources += files(
  'ggo-attention.c',
  'ggo-dimensions.c',
  'ggo-forward.c',
  'ggo-layers.c',
  'ggo-rotary.c',
)
