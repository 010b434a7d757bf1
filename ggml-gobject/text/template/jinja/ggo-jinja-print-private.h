/* Values as text. What is written for a marked byte is marked, escapes included. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-value-private.h"

/* The arguments of Python's json.dumps(). */
typedef struct
{
  gboolean ensure_ascii, sort_keys, multiline;
  JinjaText indent, item_separator, key_separator;
} JinjaJsonStyle;

/* Python's str(). */
JinjaText jinja_to_text (JinjaRun *run, JinjaValue value);
/* As jinja_to_text(), but with HTML escapes unless @value is markup. */
JinjaText jinja_to_markup (JinjaRun *run, JinjaValue value);
JinjaText jinja_to_json (JinjaRun *run, JinjaValue value, const JinjaJsonStyle *style);
