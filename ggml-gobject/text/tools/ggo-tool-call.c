#include "ggml-gobject/text/tools/ggo-tool-call-private.h"

#include "ggml-gobject/text/template/ggo-chat-message-private.h"
#include "ggml-gobject/text/template/ggo-json-writer-private.h"

#include <string.h>

/**
 * GgoToolCall:
 *
 * A model's request that the app run a [class@GGML.Tool]. It is immutable, so threads may share it.
 *
 * Since: 0.2
 */

typedef enum
{
  PROP_ID = 1,
  PROP_NAME,
  PROP_ARGUMENTS_JSON,
  N_PROPERTIES,
} Property;

struct _GgoToolCall
{
  GObject parent_instance;

  char *values[N_PROPERTIES];
};

G_DEFINE_FINAL_TYPE (GgoToolCall, ggo_tool_call, G_TYPE_OBJECT)

static const char *
get_value (GgoToolCall *self, Property id)
{
  return self->values[id] != NULL ? self->values[id] : id == PROP_ARGUMENTS_JSON ? "{}" : "";
}

static void
ggo_tool_call_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, get_value (GGO_TOOL_CALL (object), id));
}

static void
ggo_tool_call_finalize (GObject *object)
{
  for (int id = 0; id < N_PROPERTIES; id++)
    g_free (GGO_TOOL_CALL (object)->values[id]);

  G_OBJECT_CLASS (ggo_tool_call_parent_class)->finalize (object);
}

static void
ggo_tool_call_class_init (GgoToolCallClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ggo_tool_call_get_property;
  object_class->finalize = ggo_tool_call_finalize;

  /**
   * GgoToolCall:id:
   *
   * What tells this call from the others of its conversation.
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_ID,
                                   g_param_spec_string ("id", NULL, NULL, "", flags));

  /**
   * GgoToolCall:name:
   *
   * The name of the tool.
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_NAME,
                                   g_param_spec_string ("name", NULL, NULL, "", flags));

  /**
   * GgoToolCall:arguments-json:
   *
   * The arguments, as a JSON object. In a reply, they fit the tool's schema.
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_ARGUMENTS_JSON,
                                   g_param_spec_string ("arguments-json", NULL, NULL, "{}", flags));
}

static void
ggo_tool_call_init (GgoToolCall *self)
{
}

GgoToolCall *
ggo_tool_call_new (const char *id, const char *name, const char *arguments)
{
  GgoToolCall *self = g_object_new (GGO_TYPE_TOOL_CALL, NULL);

  self->values[PROP_ID] = g_strdup (id);
  self->values[PROP_NAME] = g_strdup (name);
  self->values[PROP_ARGUMENTS_JSON] = g_strdup (arguments);
  return self;
}

void
ggo_tool_call_set_id (GgoToolCall *self, const char *id)
{
  g_free (self->values[PROP_ID]);
  self->values[PROP_ID] = g_strdup (id);
}

/* They are counted and not random, since they are part of later prompts, which a seed repeats. */
void
ggo_tool_calls_assign_ids (GPtrArray *calls, const GPtrArray *messages)
{
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_hash_table_add (taken, g_strdup (""));
  for (guint i = 0; calls->len > 0 && i < messages->len; i++)
    {
      g_autoptr (GPtrArray) earlier = ggo_chat_message_get_tool_calls (messages->pdata[i]);

      for (guint j = 0; j < earlier->len; j++)
        g_hash_table_add (taken, g_strdup (get_value (earlier->pdata[j], PROP_ID)));
    }

  for (guint i = 0; i < calls->len; i++)
    for (guint number = g_hash_table_size (taken);
         !g_hash_table_add (taken, g_strdup (get_value (calls->pdata[i], PROP_ID))); number++)
      {
        g_autofree char *id = g_strdup_printf ("call%05u", number);

        ggo_tool_call_set_id (calls->pdata[i], id);
      }
}

/* A template refuses a NUL, so one in the arguments would end the conversation for good. */
static void
append_without_nul (GString *out, const char *json)
{
  for (const char *p = json; *p != '\0'; p++)
    if (g_str_has_prefix (p, "\\u0000"))
      {
        g_string_append (out, "\\ufffd");
        p += strlen ("u0000");
      }
    else
      {
        if (p[0] == '\\' && p[1] != '\0')
          g_string_append_c (out, *p++);
        g_string_append_c (out, *p);
      }
}

void
ggo_append_tool_calls (GString *fields, const GPtrArray *calls)
{
  if (calls->len == 0)
    return;

  ggo_json_append_key (fields, "tool_calls", -1);
  g_string_append_c (fields, '[');
  for (guint i = 0; i < calls->len; i++)
    {
      ggo_json_separate (fields);
      g_string_append_c (fields, '{');
      ggo_json_append_text_member (fields, "id", get_value (calls->pdata[i], PROP_ID));
      g_string_append (fields, ",\"type\":\"function\",\"function\":{");
      ggo_json_append_text_member (fields, "name", get_value (calls->pdata[i], PROP_NAME));
      ggo_json_append_key (fields, "arguments", -1);
      append_without_nul (fields, get_value (calls->pdata[i], PROP_ARGUMENTS_JSON));
      g_string_append (fields, "}}");
    }
  g_string_append_c (fields, ']');
}

GgoChatMessage *
ggo_tool_call_make_result (GgoToolCall *call, const char *result)
{
  g_autoptr (GString) fields = g_string_new ("{");

  ggo_json_append_text_member (fields, "tool_call_id", get_value (call, PROP_ID));
  ggo_json_append_text_member (fields, "name", get_value (call, PROP_NAME));
  g_string_append_c (fields, '}');
  return g_object_new (GGO_TYPE_CHAT_MESSAGE, "role", "tool", "content", result, "fields",
                       fields->str, NULL);
}

char *
ggo_chat_message_dup_call_id (GgoChatMessage *message)
{
  g_autoptr (GgoJsonDocument) fields = ggo_chat_message_parse_fields (message);

  return g_strdup (ggo_json_get_string (ggo_json_document_get_root (fields), "tool_call_id", ""));
}

/* OpenAI's API has the arguments as a string of JSON, and transformers as an object. */
static GgoToolCall *
read_call (const GgoJson *call)
{
  const GgoJson *inner = ggo_json_get (call, "function"), *function = inner ? inner : call;
  const GgoJson *arguments = ggo_json_get (function, "arguments");
  g_autofree char *text = ggo_json_type (arguments) == GGO_JSON_OBJECT
                              ? ggo_json_to_text (arguments)
                              : g_strdup (ggo_json_to_string (arguments, NULL));

  return ggo_tool_call_new (ggo_json_get_string (call, "id", NULL),
                            ggo_json_get_string (function, "name", NULL), text);
}

/**
 * ggo_chat_message_get_tool_calls:
 * @self: a message
 *
 * Gets the calls in the field `tool_calls`.
 *
 * Returns: (transfer container) (element-type GgoToolCall): the calls, often none
 *
 * Since: 0.2
 */
GPtrArray *
ggo_chat_message_get_tool_calls (GgoChatMessage *self)
{
  g_autoptr (GgoJsonDocument) fields = NULL;
  const GgoJson *list;
  GPtrArray *calls;

  g_return_val_if_fail (GGO_IS_CHAT_MESSAGE (self), NULL);

  fields = ggo_chat_message_parse_fields (self);
  list = ggo_json_get (ggo_json_document_get_root (fields), "tool_calls");
  calls = g_ptr_array_new_with_free_func (g_object_unref);
  for (gsize i = 0; ggo_json_type (list) == GGO_JSON_ARRAY && i < ggo_json_length (list); i++)
    g_ptr_array_add (calls, read_call (ggo_json_at (list, i)));
  return calls;
}

/**
 * ggo_tool_call_get_id:
 * @self: a call
 *
 * Gets [property@GGML.ToolCall:id].
 *
 * Returns: the id
 *
 * Since: 0.2
 */
const char *
ggo_tool_call_get_id (GgoToolCall *self)
{
  g_return_val_if_fail (GGO_IS_TOOL_CALL (self), NULL);

  return get_value (self, PROP_ID);
}

/**
 * ggo_tool_call_get_name:
 * @self: a call
 *
 * Gets [property@GGML.ToolCall:name].
 *
 * Returns: the name of the tool
 *
 * Since: 0.2
 */
const char *
ggo_tool_call_get_name (GgoToolCall *self)
{
  g_return_val_if_fail (GGO_IS_TOOL_CALL (self), NULL);

  return get_value (self, PROP_NAME);
}

/**
 * ggo_tool_call_get_arguments_json:
 * @self: a call
 *
 * Gets [property@GGML.ToolCall:arguments-json].
 *
 * Returns: a JSON object
 *
 * Since: 0.2
 */
const char *
ggo_tool_call_get_arguments_json (GgoToolCall *self)
{
  g_return_val_if_fail (GGO_IS_TOOL_CALL (self), NULL);

  return get_value (self, PROP_ARGUMENTS_JSON);
}
