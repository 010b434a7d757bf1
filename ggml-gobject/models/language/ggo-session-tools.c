/* A session's tools, and the results that answer their calls. */
#include "ggml-gobject/models/language/ggo-session-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tools/ggo-tool-call-private.h"
#include "ggml-gobject/text/tools/ggo-tool-private.h"

#define MAX_TOOLS 1024

/**
 * ggo_session_get_tools:
 * @self: a session
 *
 * Gets the tools that the model may call.
 *
 * Returns: (transfer container) (element-type GgoTool): the tools
 *
 * Since: 0.2
 */
GPtrArray *
ggo_session_get_tools (GgoSession *self)
{
  g_autoptr (GgoMutexLocker) locker = NULL;

  g_return_val_if_fail (GGO_IS_SESSION (self), NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  return g_ptr_array_copy (self->tools, (GCopyFunc) (GCallback) g_object_ref, NULL);
}

static gboolean
check_tool (GgoTool *tool, const GPtrArray *earlier, GError **error)
{
  if (earlier->len == MAX_TOOLS)
    g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT, _ ("A session takes at most %d tools"),
                 MAX_TOOLS);
  else if (!GGO_IS_TOOL (tool) || ggo_tool_get_schema (tool) == NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                 _ ("Element %u is no tool, or was made without a constructor"), earlier->len);
  else if (ggo_tool_find (earlier, ggo_tool_get_name (tool)) != NULL)
    g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("Two tools are named “%s”"),
                 ggo_tool_get_name (tool));
  else
    return TRUE;
  return FALSE;
}

/**
 * ggo_session_set_tools:
 * @self: a session
 * @tools: (array length=n_tools) (nullable): the tools, with different names
 * @n_tools: how many there are
 * @error: return location for an error
 *
 * Sets the tools that the model may call, from the next reply on. Most templates list them at the
 * start, so that a change means reading the conversation again.
 *
 * Returns: whether all tools were valid
 *
 * Since: 0.2
 */
gboolean
ggo_session_set_tools (GgoSession *self, GgoTool **tools, gsize n_tools, GError **error)
{
  g_autoptr (GPtrArray) copy = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) old = NULL;

  g_return_val_if_fail (GGO_IS_SESSION (self), FALSE);

  for (gsize i = 0; i < n_tools; i++)
    {
      if (!check_tool (tools[i], copy, error))
        return FALSE;
      g_ptr_array_add (copy, g_object_ref (tools[i]));
    }

  ggo_mutex_lock (&self->mutex);
  old = self->tools;
  self->tools = g_steal_pointer (&copy);
  ggo_mutex_unlock (&self->mutex);
  return TRUE;
}

/* The index of the first of the results that @messages end with, or their number. */
static guint
find_results (const GPtrArray *messages)
{
  guint first = messages->len;

  while (first > 0 && g_str_equal (ggo_chat_message_get_role (messages->pdata[first - 1]), "tool"))
    first--;
  return first;
}

static GPtrArray *
get_last_calls (const GPtrArray *messages)
{
  guint first = find_results (messages);

  return first > 0 ? ggo_chat_message_get_tool_calls (messages->pdata[first - 1])
                   : g_ptr_array_new ();
}

static gboolean
answers (GgoChatMessage *result, GgoToolCall *call)
{
  g_autofree char *id = ggo_chat_message_dup_call_id (result);

  return g_str_equal (id, ggo_tool_call_get_id (call));
}

/* Many templates leave the ids out, so results must stand in the order of their calls. Returns
 * where that of @call goes, or 0 if it is not awaited. */
static guint
find_place (const GPtrArray *messages, GgoToolCall *call)
{
  g_autoptr (GPtrArray) calls = get_last_calls (messages);
  guint place = find_results (messages);

  for (guint i = 0; i < calls->len && messages->len < find_results (messages) + calls->len; i++)
    {
      GgoToolCall *made = calls->pdata[i];

      if (place < messages->len && answers (messages->pdata[place], made))
        place++;
      else if (g_str_equal (ggo_tool_call_get_id (made), ggo_tool_call_get_id (call)) &&
               g_str_equal (ggo_tool_call_get_name (made), ggo_tool_call_get_name (call)))
        return place;
    }
  return 0;
}

gboolean
ggo_session_check_results (const GPtrArray *messages, gboolean may_skip, GError **error)
{
  g_autoptr (GPtrArray) calls = get_last_calls (messages);
  guint n_results = messages->len - find_results (messages);

  if (n_results >= calls->len || (may_skip && n_results == 0))
    return TRUE;

  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
               n_ ("%u call of the last reply has no result. Add it with add_tool_result()",
                   "%u calls of the last reply have no result. Add them with add_tool_result()",
                   calls->len - n_results),
               calls->len - n_results);
  return FALSE;
}

/**
 * ggo_session_add_tool_result:
 * @self: a session
 * @call: a call of the conversation's last reply
 * @result: what the tool gave, or why it failed; it is always plain text
 * @error: return location for an error
 *
 * Adds a tool's result to the conversation. Several may be added in any order. Once each call has
 * its result, [method@GGML.Session.respond] gives the next reply.
 *
 * Returns: whether the conversation was waiting for this result
 *
 * Since: 0.2
 */
gboolean
ggo_session_add_tool_result (GgoSession *self,
                             GgoToolCall *call,
                             const char *result,
                             GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  GPtrArray *messages;
  guint place;

  g_return_val_if_fail (GGO_IS_SESSION (self) && GGO_IS_TOOL_CALL (call) && result != NULL, FALSE);

  locker = ggo_mutex_locker_new (&self->mutex);
  place = find_place (self->messages, call);
  if (place == 0)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("This call of “%s” is not in the last reply, or has its result already"),
                   ggo_tool_call_get_name (call));
      return FALSE;
    }

  messages = g_ptr_array_copy (self->messages, (GCopyFunc) (GCallback) g_object_ref, NULL);
  g_ptr_array_insert (messages, (int) place, ggo_tool_call_make_result (call, result));
  g_ptr_array_unref (self->messages);
  self->messages = messages;
  return TRUE;
}
