sources += files('ggo-json-value.c', 'ggo-json.c')
