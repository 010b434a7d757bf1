sources += files('ggo-weight-table.c')
public_headers += {'formats/table': ['ggo-weight-types.h']}
