sources += files(
  'ggo-arrays.c',
  'ggo-assertions.c',
  'ggo-cases.c',
  'ggo-compiler.c',
  'ggo-constants.c',
  'ggo-formats.c',
  'ggo-keywords.c',
  'ggo-numbers.c',
  'ggo-objects.c',
  'ggo-references.c',
  'ggo-scalars.c',
  'ggo-terms.c',
)
