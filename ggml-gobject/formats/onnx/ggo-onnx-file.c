/* ONNX's ModelProto, down to nodes and attributes. Subgraphs and functions are never entered. */
#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/onnx/ggo-onnx-tensor-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

#include <string.h>

/* Two bytes of a file can make a hundred in memory, so all but the first count the whole file. */
#define MAX_NODE_ATTRIBUTES 64
#define MAX_NODES (1 << 20)
#define MAX_ATTRIBUTES (1 << 20)
#define MAX_LINKS (1 << 22)
#define MAX_NUMBERS (1 << 22)
#define MAX_PORTS (1 << 18)
#define MAX_TENSORS (1 << 18)

/* The field numbers of onnx.proto. */
enum
{
  MODEL_GRAPH = 7,
  MODEL_OPSET_IMPORT = 8,

  OPSET_DOMAIN = 1,
  OPSET_VERSION = 2,

  GRAPH_NODE = 1,
  GRAPH_INITIALIZER = 5,
  GRAPH_INPUT = 11,
  GRAPH_OUTPUT = 12,
  GRAPH_SPARSE_INITIALIZER = 15,

  NODE_INPUT = 1,
  NODE_OUTPUT = 2,
  NODE_OP_TYPE = 4,
  NODE_ATTRIBUTE = 5,
  NODE_DOMAIN = 7,

  ATTRIBUTE_NAME = 1,
  ATTRIBUTE_F = 2,
  ATTRIBUTE_I = 3,
  ATTRIBUTE_S = 4,
  ATTRIBUTE_T = 5,
  ATTRIBUTE_FLOATS = 7,
  ATTRIBUTE_INTS = 8,
  ATTRIBUTE_TYPE = 20,

  VALUE_INFO_NAME = 1,
  VALUE_INFO_TYPE = 2,

  TYPE_TENSOR = 1,
  TYPE_SEQUENCE = 4,
  TYPE_MAP = 5,
  TYPE_SPARSE_TENSOR = 8,
  TYPE_OPTIONAL = 9,

  TENSOR_TYPE_ELEM_TYPE = 1,
  TENSOR_TYPE_SHAPE = 2,

  SHAPE_DIM = 1,

  DIM_VALUE = 1,
  DIM_PARAM = 2,
};

static const char *
get_text (GgoOnnxReader *reader, const GgoProtoField *field)
{
  return ggo_proto_get_text (&reader->proto, field, reader->result->strings);
}

/* Other domains keep binary data in attributes. Their operators are to be refused by name. */
static const char *
get_text_or_nothing (GgoOnnxReader *reader, const GgoProtoField *field)
{
  return ggo_proto_is_text (&reader->proto, field) ? get_text (reader, field) : "";
}

static const char *
get_domain (GgoOnnxReader *reader, const GgoProtoField *field)
{
  const char *domain = get_text (reader, field);

  return g_str_equal (domain, "ai.onnx") ? "" : domain;
}

static GgoProtoSpan
get_span (GgoOnnxReader *reader, const GgoProtoField *field)
{
  return ggo_proto_get_span (&reader->proto, field);
}

static void
check_count (GgoOnnxReader *reader, guint count, guint limit, const char *what)
{
  if (count > limit)
    /* Translators: What is counted follows, such as “nodes” or “attributes”. */
    ggo_proto_fail (&reader->proto, GGO_ERROR_LIMIT, _ ("There are more than %u %s"), limit,
                    _ (what));
}

static GgoTensor *
read_tensor (GgoOnnxReader *reader, const GgoProtoField *field, const char **name)
{
  check_count (reader, ++reader->n_tensors, MAX_TENSORS, N_ ("weights and constants"));
  return ggo_onnx_read_tensor (reader, get_span (reader, field), name);
}

static double
real_from_bits (guint32 bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

static void
attribute_clear (gpointer data)
{
  GgoOnnxAttribute *attribute = data;

  g_clear_object (&attribute->tensor);
  g_array_unref (attribute->integers);
  g_array_unref (attribute->reals);
}

static GgoOnnxAttribute
read_attribute (GgoOnnxReader *reader, GgoProtoSpan message)
{
  GgoOnnxAttribute attribute = {
    .name = "",
    .text = "",
    .integers = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .reals = g_array_new (FALSE, FALSE, sizeof (double)),
  };
  GgoProtoReader *proto = &reader->proto;
  GgoProtoField field;
  const char *name;
  guint64 bits;

  while (ggo_proto_next (proto, &message, &field))
    switch (field.number)
      {
      case ATTRIBUTE_NAME:
        attribute.name = get_text (reader, &field);
        break;
      case ATTRIBUTE_TYPE:
        attribute.kind = ggo_proto_get_int (proto, &field);
        break;
      case ATTRIBUTE_F:
        if (ggo_proto_next_number (proto, &field, GGO_PROTO_FIXED32, &bits))
          attribute.real = real_from_bits (bits);
        break;
      case ATTRIBUTE_I:
        attribute.integer = ggo_proto_get_int (proto, &field);
        break;
      case ATTRIBUTE_S:
        attribute.text = get_text_or_nothing (reader, &field);
        break;
      case ATTRIBUTE_T:
        g_clear_object (&attribute.tensor);
        attribute.tensor = read_tensor (reader, &field, &name);
        break;
      case ATTRIBUTE_FLOATS:
        while (ggo_proto_next_number (proto, &field, GGO_PROTO_FIXED32, &bits))
          {
            g_array_append_vals (attribute.reals, &(double){ real_from_bits (bits) }, 1);
            check_count (reader, ++reader->n_numbers, MAX_NUMBERS, N_ ("numbers in attributes"));
          }
        break;
      case ATTRIBUTE_INTS:
        while (ggo_proto_next_number (proto, &field, GGO_PROTO_VARINT, &bits))
          {
            g_array_append_val (attribute.integers, bits);
            check_count (reader, ++reader->n_numbers, MAX_NUMBERS, N_ ("numbers in attributes"));
          }
        break;
      default:
        break;
      }

  return attribute;
}

static void
node_clear (gpointer data)
{
  GgoOnnxNode *node = data;

  g_ptr_array_unref (node->inputs);
  g_ptr_array_unref (node->outputs);
  g_array_unref (node->attributes);
}

static void
read_node (GgoOnnxReader *reader, GgoProtoSpan message)
{
  GgoOnnxNode node = { "", "", g_ptr_array_new (), g_ptr_array_new (),
                       g_array_new (FALSE, FALSE, sizeof (GgoOnnxAttribute)) };
  GgoOnnxAttribute attribute;
  GgoProtoField field;

  g_array_set_clear_func (node.attributes, attribute_clear);
  while (ggo_proto_next (&reader->proto, &message, &field))
    switch (field.number)
      {
      case NODE_INPUT:
      case NODE_OUTPUT:
        g_ptr_array_add (field.number == NODE_INPUT ? node.inputs : node.outputs,
                         (gpointer) get_text (reader, &field));
        check_count (reader, ++reader->n_links, MAX_LINKS, N_ ("inputs and outputs of nodes"));
        break;
      case NODE_OP_TYPE:
        node.operator_name = get_text (reader, &field);
        break;
      case NODE_DOMAIN:
        node.domain = get_domain (reader, &field);
        break;
      case NODE_ATTRIBUTE:
        attribute = read_attribute (reader, get_span (reader, &field));
        g_array_append_val (node.attributes, attribute);
        check_count (reader, node.attributes->len, MAX_NODE_ATTRIBUTES,
                     N_ ("attributes at a node"));
        check_count (reader, ++reader->n_attributes, MAX_ATTRIBUTES, N_ ("attributes"));
        break;
      default:
        break;
      }

  g_array_append_val (reader->result->nodes, node);
  check_count (reader, reader->result->nodes->len, MAX_NODES, N_ ("nodes"));
}

static void
read_axis (GgoOnnxReader *reader, GgoProtoSpan message, GgoOnnxPort *port)
{
  gint64 length = -1;
  GgoProtoField field;

  if (port->rank == GGO_ONNX_MAX_RANK)
    {
      ggo_onnx_file_note_unsupported (reader->result, _ ("more than %d axes"), GGO_ONNX_MAX_RANK);
      return;
    }

  while (ggo_proto_next (&reader->proto, &message, &field))
    if (field.number == DIM_VALUE)
      length = ggo_proto_get_int (&reader->proto, &field);
    else if (field.number == DIM_PARAM)
      port->symbols[port->rank] = get_text (reader, &field);
  port->shape[port->rank++] = MAX (length, -1);
}

static void
read_tensor_type (GgoOnnxReader *reader, GgoProtoSpan message, GgoOnnxPort *port)
{
  GgoProtoField field, axis;

  while (ggo_proto_next (&reader->proto, &message, &field))
    if (field.number == TENSOR_TYPE_ELEM_TYPE)
      {
        gint64 code = ggo_proto_get_int (&reader->proto, &field);

        if (code != 0)
          port->type = ggo_onnx_file_need_type (reader->result, code);
      }
    else if (field.number == TENSOR_TYPE_SHAPE)
      {
        GgoProtoSpan shape = get_span (reader, &field);

        port->rank = 0;
        while (ggo_proto_next (&reader->proto, &shape, &axis))
          if (axis.number == SHAPE_DIM)
            read_axis (reader, get_span (reader, &axis), port);
      }
}

static void
read_type (GgoOnnxReader *reader, GgoProtoSpan message, GgoOnnxPort *port)
{
  static const char *const others[] = {
    [TYPE_SEQUENCE] = N_ ("sequences"),
    [TYPE_MAP] = N_ ("maps"),
    [TYPE_SPARSE_TENSOR] = N_ ("sparse tensors"),
    [TYPE_OPTIONAL] = N_ ("optional values"),
  };
  GgoProtoField field;

  while (ggo_proto_next (&reader->proto, &message, &field))
    if (field.number == TYPE_TENSOR)
      read_tensor_type (reader, get_span (reader, &field), port);
    else if (field.number < G_N_ELEMENTS (others) && others[field.number] != NULL)
      ggo_onnx_file_note_unsupported (reader->result, "%s", _ (others[field.number]));
}

static void
read_port (GgoOnnxReader *reader, GgoProtoSpan message, GArray *ports)
{
  GgoOnnxPort port = { .name = "", .rank = -1 };
  GgoProtoField field;

  while (ggo_proto_next (&reader->proto, &message, &field))
    if (field.number == VALUE_INFO_NAME)
      port.name = get_text (reader, &field);
    else if (field.number == VALUE_INFO_TYPE)
      read_type (reader, get_span (reader, &field), &port);

  g_array_append_val (ports, port);
  check_count (reader, ports->len, MAX_PORTS, N_ ("inputs or outputs"));
}

static void
read_graph (GgoOnnxReader *reader, GgoProtoSpan message)
{
  GgoOnnxFile *result = reader->result;
  GgoProtoField field;
  GgoTensor *weight;
  const char *name;

  while (ggo_proto_next (&reader->proto, &message, &field))
    switch (field.number)
      {
      case GRAPH_NODE:
        read_node (reader, get_span (reader, &field));
        break;
      case GRAPH_INITIALIZER:
        weight = read_tensor (reader, &field, &name);
        g_hash_table_insert (result->weights, (gpointer) name, weight);
        break;
      case GRAPH_INPUT:
        read_port (reader, get_span (reader, &field), result->inputs);
        break;
      case GRAPH_OUTPUT:
        read_port (reader, get_span (reader, &field), result->outputs);
        break;
      case GRAPH_SPARSE_INITIALIZER:
        ggo_onnx_file_note_unsupported (result, _ ("sparse tensors"));
        break;
      default:
        break;
      }
}

/* Old exporters list each weight as an input too. */
static void
drop_weight_inputs (GgoOnnxFile *self)
{
  GgoOnnxPort *ports = (GgoOnnxPort *) self->inputs->data;
  guint n_kept = 0;

  for (guint i = 0; i < self->inputs->len; i++)
    if (!g_hash_table_contains (self->weights, ports[i].name))
      ports[n_kept++] = ports[i];
  g_array_set_size (self->inputs, n_kept);
}

static void
read_opset (GgoOnnxReader *reader, GgoProtoSpan message)
{
  const char *domain = "";
  GgoProtoField field;
  gint64 version = 0;

  while (ggo_proto_next (&reader->proto, &message, &field))
    if (field.number == OPSET_DOMAIN)
      domain = get_domain (reader, &field);
    else if (field.number == OPSET_VERSION)
      version = ggo_proto_get_int (&reader->proto, &field);

  if (*domain == '\0')
    reader->result->opset = version;
}

static void
read_model (GgoOnnxReader *reader)
{
  gboolean has_opset = FALSE;
  GgoProtoSpan message = { 0, ggo_data_file_get_size (reader->proto.window.file) };
  GgoProtoField field;

  while (ggo_proto_next (&reader->proto, &message, &field))
    if (field.number == MODEL_GRAPH)
      read_graph (reader, get_span (reader, &field));
    else if (field.number == MODEL_OPSET_IMPORT)
      {
        read_opset (reader, get_span (reader, &field));
        has_opset = TRUE;
      }

  if (!has_opset || reader->result->outputs->len == 0)
    ggo_proto_fail (&reader->proto, GGO_ERROR_MALFORMED,
                    reader->result->outputs->len == 0
                        ? _ ("The file has no outputs: it is truncated, or is not an ONNX model")
                        : _ ("The file has no opset: it is truncated, or is not an ONNX model"));
  drop_weight_inputs (reader->result);
}

static void
weight_free (gpointer weight)
{
  g_clear_object (&weight);
}

GgoOnnxFile *
ggo_onnx_file_read (GFile *file,
                    GgoWeightFileFlags flags,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GgoDataFile) data = ggo_model_file_open (file, flags, cancellable, error);
  GgoOnnxReader reader = { .proto.window = { .file = data, .cancellable = cancellable },
                           .file = file,
                           .flags = flags };
  g_autoptr (GgoOnnxFile) self = NULL;

  if (data == NULL)
    return NULL;

  reader.result = self = g_new0 (GgoOnnxFile, 1);
  self->strings = g_string_chunk_new (4096);
  self->nodes = g_array_new (FALSE, FALSE, sizeof (GgoOnnxNode));
  self->inputs = g_array_new (FALSE, FALSE, sizeof (GgoOnnxPort));
  self->outputs = g_array_new (FALSE, FALSE, sizeof (GgoOnnxPort));
  self->weights = g_hash_table_new_full (ggo_weight_hash_name, g_str_equal, NULL, weight_free);
  self->unsupported = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_array_set_clear_func (self->nodes, node_clear);

  read_model (&reader);

  /* External data that was replaced along with the graph is not this graph's. */
  if (reader.proto.error == NULL && reader.opened != NULL)
    ggo_data_file_check_current (data, &reader.proto.error);

  ggo_file_window_clear (&reader.proto.window);
  g_clear_pointer (&reader.external, g_hash_table_unref);
  g_clear_pointer (&reader.opened, g_hash_table_unref);
  if (reader.proto.error == NULL)
    return g_steal_pointer (&self);

  ggo_model_file_prefix_error (&reader.proto.error, file);
  g_propagate_error (error, reader.proto.error);
  return NULL;
}

void
ggo_onnx_file_free (GgoOnnxFile *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->inputs);
  g_array_unref (self->outputs);
  g_hash_table_unref (self->weights);
  g_hash_table_unref (self->unsupported);
  g_string_chunk_free (self->strings);
  g_free (self);
}
