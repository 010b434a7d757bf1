sources += files(
  'ggo-automaton.c',
  'ggo-character-set.c',
  'ggo-interner.c',
  'ggo-regex-parse.c',
  'ggo-regex.c',
)
