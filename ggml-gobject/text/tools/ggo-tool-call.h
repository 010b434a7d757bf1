#pragma once

#include "ggml-gobject/text/template/ggo-chat-message.h"

G_BEGIN_DECLS

#define GGO_TYPE_TOOL_CALL (ggo_tool_call_get_type ())

GGO_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (GgoToolCall, ggo_tool_call, GGO, TOOL_CALL, GObject)

GGO_AVAILABLE_IN_0_2
const char *ggo_tool_call_get_id (GgoToolCall *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_tool_call_get_name (GgoToolCall *self);

GGO_AVAILABLE_IN_0_2
const char *ggo_tool_call_get_arguments_json (GgoToolCall *self);

GGO_AVAILABLE_IN_0_2
GPtrArray *ggo_chat_message_get_tool_calls (GgoChatMessage *self);

G_END_DECLS
