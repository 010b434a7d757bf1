sources += files('ggo-audio-file.c', 'ggo-audio-headers.c', 'ggo-audio-reader.c')
public_headers += {'formats/audio': ['ggo-audio-file.h']}
