#include "ggml-gobject/text/tools/ggo-tool-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/ggo-grammar-builder-private.h"
#include "ggml-gobject/text/template/ggo-json-writer-private.h"

#include <string.h>

#define MAX_NAME_LENGTH 128
#define NO_PARAMETERS "{\"type\":\"object\",\"properties\":{}}"

/**
 * GgoTool:
 *
 * Something that a model may ask the app to do: a name, a description and a JSON schema for the
 * arguments. The library never runs a tool. It is immutable, so threads may share it.
 *
 * Since: 0.2
 */

typedef enum
{
  PROP_NAME = 1,
  PROP_DESCRIPTION,
  PROP_PARAMETERS,
  N_PROPERTIES,
} Property;

struct _GgoTool
{
  GObject parent_instance;

  char *values[N_PROPERTIES];
  GgoJsonDocument *schema;
  GgoGrammar *grammar;
};

G_DEFINE_FINAL_TYPE (GgoTool, ggo_tool, G_TYPE_OBJECT)

static const char *
get_value (GgoTool *self, Property id)
{
  return self->values[id] != NULL ? self->values[id] : id == PROP_PARAMETERS ? NO_PARAMETERS : "";
}

static void
ggo_tool_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, get_value (GGO_TOOL (object), id));
}

static void
ggo_tool_finalize (GObject *object)
{
  GgoTool *self = GGO_TOOL (object);

  for (int id = 0; id < N_PROPERTIES; id++)
    g_free (self->values[id]);
  g_clear_pointer (&self->schema, ggo_json_document_free);
  g_clear_object (&self->grammar);

  G_OBJECT_CLASS (ggo_tool_parent_class)->finalize (object);
}

static void
ggo_tool_class_init (GgoToolClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ggo_tool_get_property;
  object_class->finalize = ggo_tool_finalize;

  /**
   * GgoTool:name:
   *
   * What the model calls it by.
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_NAME,
                                   g_param_spec_string ("name", NULL, NULL, "", flags));

  /**
   * GgoTool:description:
   *
   * What the tool does and when to use it, for the model to read.
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_DESCRIPTION,
                                   g_param_spec_string ("description", NULL, NULL, "", flags));

  /**
   * GgoTool:parameters:
   *
   * The JSON schema of the arguments, which are an object. Where it lists `properties` and says
   * nothing of others, the model can give no others.
   *
   * Since: 0.2
   */
  g_object_class_install_property (
      object_class, PROP_PARAMETERS,
      g_param_spec_string ("parameters", NULL, NULL, NO_PARAMETERS, flags));
}

static void
ggo_tool_init (GgoTool *self)
{
}

/* Names stand unescaped among the punctuation of every family's calls. */
static gboolean
is_valid_name (const char *name)
{
  if (*name == '\0' || strlen (name) > MAX_NAME_LENGTH || !g_utf8_validate (name, -1, NULL))
    return FALSE;

  for (const char *p = name; *p != '\0'; p = g_utf8_next_char (p))
    if (!g_unichar_isalnum (g_utf8_get_char (p)) && strchr ("_-.", *p) == NULL)
      return FALSE;
  return TRUE;
}

/* Within the arguments, an empty list of properties leaves an object open, but a function that lists
 * none takes none. */
static gboolean
takes_nothing (const GgoJson *schema)
{
  const char *const others[] = {
    "additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf"
  };
  const GgoJson *properties = ggo_json_get (schema, "properties");

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    if (ggo_json_get (schema, others[i]) != NULL)
      return FALSE;
  return properties != NULL &&
         ggo_json_length (properties) + ggo_json_length (ggo_json_get (schema, "required")) == 0;
}

/* Arguments are an object, also if the schema does not say so. */
static GgoJsonDocument *
complete_schema (const GgoJson *schema, GError **error)
{
  g_autoptr (GString) typed = g_string_new ("{\"type\":\"object\"");

  ggo_json_append_members (typed, schema, ggo_json_get (schema, "type"), NULL);
  g_string_append (typed, takes_nothing (schema) ? ",\"additionalProperties\":false}" : "}");
  return ggo_json_parse (typed->str, typed->len, NULL, error);
}

static gboolean
read_parameters (GgoTool *self, GError **error)
{
  g_autoptr (GgoJsonDocument) document =
      ggo_json_parse_object (get_value (self, PROP_PARAMETERS), N_ ("Its parameters"), error);
  const GgoJson *schema = ggo_json_document_get_root (document);
  const GgoJson *type = ggo_json_get (schema, "type");
  g_autoptr (GgoGrammarBuilder) builder = ggo_grammar_builder_new (NULL);

  if (document == NULL)
    return FALSE;
  if (type != NULL && !g_str_equal (ggo_json_to_string (type, ""), "object"))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("Its parameters must have the “type” “object”"));
      return FALSE;
    }

  self->schema = complete_schema (schema, error);
  if (self->schema != NULL)
    self->grammar = ggo_grammar_builder_finish (
        builder,
        ggo_rule_schema (builder, ggo_tool_get_schema (self), &(GgoValueSyntax){ .closed = TRUE }),
        error);
  return self->grammar != NULL;
}

/**
 * ggo_tool_new:
 * @name: up to 128 bytes of letters, digits, `_`, `-` and `.`
 * @description: (nullable): what the tool does
 * @parameters: (nullable): the JSON schema of its arguments, if it takes any
 * @error: return location for an error
 *
 * Makes a tool. This fails for a schema that cannot be enforced.
 *
 * Returns: (transfer full): the tool
 *
 * Since: 0.2
 */
GgoTool *
ggo_tool_new (const char *name, const char *description, const char *parameters, GError **error)
{
  g_autoptr (GgoTool) self = NULL;

  g_return_val_if_fail (name != NULL, NULL);

  if (!is_valid_name (name))
    {
      g_autofree char *shown = g_utf8_make_valid (name, (gssize) strnlen (name, MAX_NAME_LENGTH));

      g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                   _ ("A tool's name must be 1 to %d bytes of letters, digits, “_”, “-” and “.”, "
                      "not “%s”"),
                   MAX_NAME_LENGTH, shown);
      return NULL;
    }

  self = g_object_new (GGO_TYPE_TOOL, NULL);
  self->values[PROP_NAME] = g_strdup (name);
  self->values[PROP_DESCRIPTION] = g_strdup (description);
  self->values[PROP_PARAMETERS] = g_strdup (parameters);
  if (read_parameters (self, error))
    return g_steal_pointer (&self);

  g_prefix_error (error, _ ("The tool “%s”: "), name);
  return NULL;
}

static gboolean
is_text (const GgoJson *value)
{
  return ggo_json_type (value) == GGO_JSON_STRING && strlen (value->string) == value->length;
}

GgoTool *
ggo_tool_new_from_value (const GgoJson *root, GError **error)
{
  const char *const keys[] = { "parameters", "schema", "input_schema", "inputSchema" };
  const GgoJson *function = ggo_json_get (root, "function"), *name, *description;
  g_autofree char *parameters = NULL;

  if (function == NULL)
    function = root;
  name = ggo_json_get (function, "name");
  description = ggo_json_get (function, "description");
  if (!is_text (name) || (ggo_json_type (description) != GGO_JSON_NULL && !is_text (description)))
    {
      g_set_error_literal (
          error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
          _ ("A tool needs a “name”, and that and its “description” must be strings "
             "without a NUL character"));
      return NULL;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (keys) && parameters == NULL; i++)
    if (ggo_json_type (ggo_json_get (function, keys[i])) != GGO_JSON_NULL)
      parameters = ggo_json_to_text (ggo_json_get (function, keys[i]));
  return ggo_tool_new (name->string, ggo_json_to_string (description, NULL), parameters, error);
}

/**
 * ggo_tool_new_from_json:
 * @json: an object with a `name`, a `description` and `parameters`
 * @error: return location for an error
 *
 * Makes a tool from plain data. The object may stand under the key `function`, as transformers and
 * [method@GGML.Tool.to_json] have it. The parameters may also be named `schema`, `input_schema` or
 * `inputSchema`.
 *
 * Returns: (transfer full): the tool
 *
 * Since: 0.2
 */
GgoTool *
ggo_tool_new_from_json (const char *json, GError **error)
{
  g_autoptr (GgoJsonDocument) document = NULL;

  g_return_val_if_fail (json != NULL, NULL);

  document = ggo_json_parse_object (json, N_ ("A tool"), error);
  if (document == NULL)
    return NULL;
  return ggo_tool_new_from_value (ggo_json_document_get_root (document), error);
}

/**
 * ggo_tool_to_json:
 * @self: a tool
 *
 * Turns a tool into plain data, in the form that chat templates take.
 *
 * Returns: (transfer full): a JSON object
 *
 * Since: 0.2
 */
char *
ggo_tool_to_json (GgoTool *self)
{
  GString *out;

  g_return_val_if_fail (GGO_IS_TOOL (self), NULL);

  out = g_string_new ("{\"type\":\"function\",\"function\":{");
  ggo_json_append_text_member (out, "name", get_value (self, PROP_NAME));
  ggo_json_append_text_member (out, "description", get_value (self, PROP_DESCRIPTION));
  /* Only a whole document may start with a byte order mark. */
  g_string_append_printf (out, ",\"parameters\":%s}}",
                          strchr (get_value (self, PROP_PARAMETERS), '{'));
  return g_string_free (out, FALSE);
}

const GgoJson *
ggo_tool_get_schema (GgoTool *self)
{
  return ggo_json_document_get_root (self->schema);
}

GgoGrammar *
ggo_tool_get_grammar (GgoTool *self)
{
  return self->grammar;
}

GgoTool *
ggo_tool_find (const GPtrArray *tools, const char *name)
{
  for (guint i = 0; i < tools->len; i++)
    if (g_str_equal (get_value (tools->pdata[i], PROP_NAME), name))
      return tools->pdata[i];
  return NULL;
}

/**
 * ggo_tool_get_name:
 * @self: a tool
 *
 * Gets [property@GGML.Tool:name].
 *
 * Returns: the name
 *
 * Since: 0.2
 */
const char *
ggo_tool_get_name (GgoTool *self)
{
  g_return_val_if_fail (GGO_IS_TOOL (self), NULL);

  return get_value (self, PROP_NAME);
}

/**
 * ggo_tool_get_description:
 * @self: a tool
 *
 * Gets [property@GGML.Tool:description].
 *
 * Returns: what the tool does
 *
 * Since: 0.2
 */
const char *
ggo_tool_get_description (GgoTool *self)
{
  g_return_val_if_fail (GGO_IS_TOOL (self), NULL);

  return get_value (self, PROP_DESCRIPTION);
}

/**
 * ggo_tool_get_parameters:
 * @self: a tool
 *
 * Gets [property@GGML.Tool:parameters].
 *
 * Returns: a JSON schema
 *
 * Since: 0.2
 */
const char *
ggo_tool_get_parameters (GgoTool *self)
{
  g_return_val_if_fail (GGO_IS_TOOL (self), NULL);

  return get_value (self, PROP_PARAMETERS);
}
