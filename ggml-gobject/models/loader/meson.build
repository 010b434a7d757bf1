sources += files('ggo-loading.c', 'ggo-model-loader-calls.c', 'ggo-model-loader.c')
public_headers += {'models/loader': ['ggo-model-loader.h']}
