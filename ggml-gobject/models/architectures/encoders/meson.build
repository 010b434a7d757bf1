sources += files('../ggo-bert.c')
