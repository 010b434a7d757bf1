sources += files('ggo-conversion.c', 'ggo-export.c', 'ggo-model-converter.c', 'ggo-target.c')
public_headers += {'models/convert': ['ggo-model-converter.h']}
