/* The check of a node against its operator's declaration. */
#include "ggml-gobject/onnx/operators/ggo-onnx-operator-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <string.h>

const GgoOnnxAttribute *
ggo_onnx_find_attribute (const GgoOnnxNode *node, const char *name)
{
  for (guint i = 0; name != NULL && i < node->attributes->len; i++)
    if (g_str_equal (g_array_index (node->attributes, GgoOnnxAttribute, i).name, name))
      return &g_array_index (node->attributes, GgoOnnxAttribute, i);
  return NULL;
}

GgoTensor *
ggo_onnx_find_constant (const GgoOnnxNode *node, guint index, const GgoOnnxFacts *facts)
{
  return index < node->inputs->len
             ? g_hash_table_lookup (facts->constants, node->inputs->pdata[index])
             : NULL;
}

GgoOnnxPort
ggo_onnx_find_port (const GgoOnnxNode *node, guint index, const GgoOnnxFacts *facts)
{
  GgoTensor *constant = ggo_onnx_find_constant (node, index, facts);
  const GgoOnnxPort *port = NULL;

  if (constant != NULL)
    return (GgoOnnxPort){ .type = ggo_tensor_get_data_type (constant),
                          .rank = ggo_tensor_get_rank (constant) };
  if (index < node->inputs->len)
    port = g_hash_table_lookup (facts->inputs, node->inputs->pdata[index]);
  return port != NULL ? *port : (GgoOnnxPort){ .type = GGO_DATA_TYPE_INVALID, .rank = -1 };
}

guint
ggo_onnx_count_integers (const GgoOnnxNode *node, const char *name)
{
  const GgoOnnxAttribute *list = ggo_onnx_find_attribute (node, name);

  return list != NULL ? list->integers->len : 0;
}

static const char *
next_declaration (const char *at)
{
  at += strcspn (at, " ");
  return *at != '\0' ? at + 1 : NULL;
}

/* What follows the name in the declaration of an attribute, or NULL. */
static const char *
find_declaration (const GgoOnnxOperator *op, const char *name)
{
  for (const char *at = op->attributes; at != NULL; at = next_declaration (at))
    if (strcspn (at, ":=") == strlen (name) && g_str_has_prefix (at, name))
      return at + strlen (name);
  return NULL;
}

static char *
spell (const GgoOnnxAttribute *attribute)
{
  return attribute->kind == GGO_ONNX_INT ? g_strdup_printf ("%" G_GINT64_FORMAT, attribute->integer)
                                         : g_strdup (attribute->text);
}

int
ggo_onnx_operator_find_choice (const GgoOnnxOperator *op, const GgoOnnxAttribute *attribute)
{
  g_autofree char *value = spell (attribute);
  const char *at = find_declaration (op, attribute->name);

  for (int i = 0; *at == '=' || *at == '|'; i++)
    {
      gsize length = strcspn (++at, "| ");

      if (length == strlen (value) && g_str_has_prefix (at, value))
        return i;
      at += length;
    }
  return -1;
}

static GgoOnnxKind
get_declared_kind (const char *declaration)
{
  if (declaration[0] == '=')
    return g_ascii_isdigit (declaration[1]) ? GGO_ONNX_INT : GGO_ONNX_STRING;

  switch (declaration[1])
    {
    case 'f':
      return GGO_ONNX_FLOAT;
    case 's':
      return GGO_ONNX_STRING;
    case 't':
      return GGO_ONNX_TENSOR;
    case 'F':
      return GGO_ONNX_FLOATS;
    case 'I':
      return GGO_ONNX_INTS;
    default:
      return GGO_ONNX_INT;
    }
}

static gboolean
check_attribute (const GgoOnnxOperator *op,
                 const GgoOnnxAttribute *attribute,
                 GgoOnnxFile *file,
                 GError **error)
{
  const char *declaration = find_declaration (op, attribute->name);

  if (declaration == NULL)
    ggo_onnx_file_note_unsupported (file, _ ("%s with %s"), op->name, attribute->name);
  else if (attribute->kind != get_declared_kind (declaration))
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                   _ ("Attribute “%s” of %s has the wrong type"), attribute->name, op->name);
      return FALSE;
    }
  else if (declaration[0] == '=' && ggo_onnx_operator_find_choice (op, attribute) < 0)
    {
      g_autofree char *value = spell (attribute);

      ggo_onnx_file_note_unsupported (file, _ ("%s with %s=%s"), op->name, attribute->name, value);
    }
  else if (g_str_has_prefix (declaration, ":T") && attribute->integer != 0)
    ggo_onnx_file_need_type (file, attribute->integer);
  return TRUE;
}

static gboolean
check_required (const GgoOnnxOperator *op, const GgoOnnxNode *node, GError **error)
{
  guint n_required = op->max_inputs == GGO_ONNX_MANY ? node->inputs->len : 0;

  for (guint i = 0; i < MAX (n_required, op->min_inputs); i++)
    if (i >= node->inputs->len || *(const char *) node->inputs->pdata[i] == '\0')
      {
        g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("%s lacks input %u"), op->name, i);
        return FALSE;
      }

  for (const char *at = op->attributes; at != NULL; at = next_declaration (at))
    if (at[strcspn (at, " ") - 1] == '!')
      {
        g_autofree char *name = g_strndup (at, strcspn (at, ":"));

        if (ggo_onnx_find_attribute (node, name) == NULL)
          {
            g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED, _ ("%s lacks attribute “%s”"),
                         op->name, name);
            return FALSE;
          }
      }
  return TRUE;
}

void
ggo_onnx_operator_find_unsupported (const GgoOnnxOperator *op,
                                    const GgoOnnxNode *node,
                                    const GgoOnnxFacts *facts,
                                    GgoOnnxFile *file)
{
  const char *feature = op->find_unsupported != NULL ? op->find_unsupported (node, facts) : NULL;

  if (feature != NULL)
    ggo_onnx_file_note_unsupported (file, "%s %s", op->name, feature);
}

gboolean
ggo_onnx_operator_check (const GgoOnnxOperator *op,
                         const GgoOnnxNode *node,
                         const GgoOnnxFacts *facts,
                         GgoOnnxFile *file,
                         GError **error)
{
  if (file->opset < MAX (op->since, 1))
    {
      ggo_onnx_file_note_unsupported (file, _ ("%s of opset %" PRId64), op->name, file->opset);
      return TRUE;
    }

  if (node->inputs->len > op->max_inputs)
    ggo_onnx_file_note_unsupported (file, _ ("%s with %u inputs"), op->name, node->inputs->len);
  for (guint i = 0; i < node->outputs->len; i++)
    if (i > op->extra_outputs && *(const char *) node->outputs->pdata[i] != '\0')
      ggo_onnx_file_note_unsupported (file, _ ("%s with %u outputs"), op->name, node->outputs->len);

  for (guint i = 0; i < node->attributes->len; i++)
    if (!check_attribute (op, &g_array_index (node->attributes, GgoOnnxAttribute, i), file, error))
      return FALSE;

  ggo_onnx_operator_find_unsupported (op, node, facts, file);
  return check_required (op, node, error);
}
