sources += files(
  'ggo-cached-model.c',
  'ggo-download-check.c',
  'ggo-download.c',
  'ggo-model-cache.c',
)
public_headers += {'models/download': ['ggo-cached-model.h', 'ggo-download.h', 'ggo-model-cache.h']}
