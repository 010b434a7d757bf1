#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/grammar/ggo-grammar.h"
#include "ggml-gobject/text/tools/ggo-tool.h"

/* As ggo_tool_new_from_json(). */
GgoTool *ggo_tool_new_from_value (const GgoJson *root, GError **error);

/* What a model's arguments are held to, or NULL for a tool that no constructor made. */
const GgoJson *ggo_tool_get_schema (GgoTool *self);
GgoGrammar *ggo_tool_get_grammar (GgoTool *self);

/* The one of @tools with this name, or NULL. */
GgoTool *ggo_tool_find (const GPtrArray *tools, const char *name);
