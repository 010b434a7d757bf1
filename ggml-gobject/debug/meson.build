sources += files(
  'ggo-comparison.c',
  'ggo-debug-text.c',
  'ggo-dot.c',
  'ggo-elements.c',
  'ggo-profile-entry.c',
  'ggo-profile.c',
  'ggo-timeline.c',
  'ggo-traced-node.c',
  'ggo-tracer-files.c',
  'ggo-tracer.c',
)
public_headers += {'debug': [
  'ggo-comparison.h',
  'ggo-dot.h',
  'ggo-profile-entry.h',
  'ggo-profile.h',
  'ggo-traced-node.h',
  'ggo-tracer-files.h',
  'ggo-tracer.h',
]}
