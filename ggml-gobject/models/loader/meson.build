sources += files('ggo-model-loader-calls.c', 'ggo-model-loader.c', 'ggo-model-progress.c')
public_headers += {'models/loader': ['ggo-model-loader.h']}
