sources += files('ggo-chart.c', 'ggo-gbnf.c', 'ggo-rules.c', 'ggo-terminal.c')
