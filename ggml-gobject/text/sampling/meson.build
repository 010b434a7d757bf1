sources += files(
  'ggo-candidates.c',
  'ggo-log-probabilities.c',
  'ggo-penalties.c',
  'ggo-pick.c',
  'ggo-sampler-chain.c',
  'ggo-sampler.c',
  'ggo-scores.c',
  'ggo-standard-sampler.c',
)
public_headers += {'text/sampling': ['ggo-sampler.h', 'ggo-sampler-chain.h', 'ggo-standard-sampler.h']}
