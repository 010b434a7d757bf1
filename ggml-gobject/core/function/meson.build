sources += files(
  'ggo-function-plans.c',
  'ggo-function.c',
)
public_headers += {'core/function': ['ggo-function.h']}
