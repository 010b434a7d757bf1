sources += files('ggo-whisper-file.c', 'ggo-whisper-languages.c')
