/* Writes the JSON that messages and tools are kept in, without white space. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"

/* Writes a comma unless @out has just opened a list or an object. Members begin with this. */
void ggo_json_separate (GString *out);

void ggo_json_append_key (GString *out, const char *key, gssize length);
void ggo_json_append_value (GString *out, const GgoJson *json);
void ggo_json_append_text_member (GString *out, const char *key, const char *text);

/* Appends the members of @object, but for those whose value is @skipped or @also_skipped. */
void ggo_json_append_members (GString *out,
                              const GgoJson *object,
                              const GgoJson *skipped,
                              const GgoJson *also_skipped);

char *ggo_json_to_text (const GgoJson *json);

/* Reads a caller's argument. @what, such as “A message”, starts the error. */
GgoJsonDocument *ggo_json_parse_object (const char *json, const char *what, GError **error);
