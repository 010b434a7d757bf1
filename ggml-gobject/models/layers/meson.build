sources += files(
  'ggo-attention.c',
  'ggo-cache.c',
  'ggo-delta-net.c',
  'ggo-dimensions.c',
  'ggo-experts.c',
  'ggo-forward.c',
  'ggo-kv-cache.c',
  'ggo-layers.c',
  'ggo-recurrent-cache.c',
  'ggo-recurrent.c',
  'ggo-rotary.c',
)
