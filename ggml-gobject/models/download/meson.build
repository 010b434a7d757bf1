sources += files('ggo-download-check.c', 'ggo-download.c')
public_headers += {'models/download': ['ggo-download.h']}
