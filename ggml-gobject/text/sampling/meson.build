sources += files('ggo-candidates.c', 'ggo-sampler.c', 'ggo-standard-sampler.c')
public_headers += {'text/sampling': ['ggo-sampler.h', 'ggo-standard-sampler.h']}
