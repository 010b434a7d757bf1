#pragma once

#include "ggml-gobject/core/base/ggo-macros.h"

G_BEGIN_DECLS

#define GGO_TYPE_TOOL (ggo_tool_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoTool, ggo_tool, GGO, TOOL, GObject)

GGO_AVAILABLE_IN_0_2
GgoTool *
ggo_tool_new (const char *name, const char *description, const char *parameters, GError **error);

GGO_AVAILABLE_IN_0_2
GgoTool *ggo_tool_new_from_json (const char *json, GError **error);

GGO_AVAILABLE_IN_0_2
char *ggo_tool_to_json (GgoTool *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_tool_get_name (GgoTool *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_tool_get_description (GgoTool *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_tool_get_parameters (GgoTool *self);

G_END_DECLS
