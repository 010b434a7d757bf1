sources += files('ggo-atomic-file.c', 'ggo-model-file.c', 'ggo-text-file.c')
