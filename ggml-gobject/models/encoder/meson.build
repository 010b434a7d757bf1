sources += files('ggo-embedding-model.c', 'ggo-encoder.c', 'ggo-pooling.c')
public_headers += {'models/encoder': ['ggo-embedding-model.h']}
