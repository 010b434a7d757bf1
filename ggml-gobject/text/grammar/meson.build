subdir('regex')
subdir('rules')
subdir('schema')

sources += files('ggo-grammar.c', 'ggo-matcher.c', 'ggo-token-index.c')
public_headers += {'text/grammar': ['ggo-grammar.h']}
