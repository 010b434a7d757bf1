sources += files(
  'ggo-chat-message-json.c',
  'ggo-chat-message.c',
  'ggo-chat-template.c',
  'ggo-chat-variables.c',
  'ggo-template-options.c',
  'jinja/ggo-jinja-builtins.c',
  'jinja/ggo-jinja-evaluator.c',
  'jinja/ggo-jinja-expressions.c',
  'jinja/ggo-jinja-filters.c',
  'jinja/ggo-jinja-lexer.c',
  'jinja/ggo-jinja-methods.c',
  'jinja/ggo-jinja-operators.c',
  'jinja/ggo-jinja-parser.c',
  'jinja/ggo-jinja-print.c',
  'jinja/ggo-jinja-run.c',
  'jinja/ggo-jinja-text.c',
  'jinja/ggo-jinja-value.c',
)
public_headers += {'text/template': [
  'ggo-chat-message.h',
  'ggo-chat-template.h',
  'ggo-template-options.h',
]}
