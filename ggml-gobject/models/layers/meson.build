sources += files('ggo-layers.c', 'ggo-rotary.c')
