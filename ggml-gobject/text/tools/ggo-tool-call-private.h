#pragma once

#include "ggml-gobject/text/tools/ggo-tool-call.h"

GgoToolCall *ggo_tool_call_new (const char *id, const char *name, const char *arguments);

/* These are only for calls that nobody else has yet. The second gives each of @calls an id that no
 * other has, here or in @messages. It keeps those that do already. */
void ggo_tool_call_set_id (GgoToolCall *self, const char *id);
void ggo_tool_calls_assign_ids (GPtrArray *calls, const GPtrArray *messages);

/* Adds the field `tool_calls` to an open JSON object, unless @calls is empty. */
void ggo_append_tool_calls (GString *fields, const GPtrArray *calls);

/* The message with the role `tool` that answers @call. */
GgoChatMessage *ggo_tool_call_make_result (GgoToolCall *call, const char *result);

/* The id of the call that @message answers, which is empty if it names none. */
char *ggo_chat_message_dup_call_id (GgoChatMessage *message);
