/* ONNX's TensorProto: its element types, and the three places where its data can be. */
#include "ggml-gobject/formats/onnx/ggo-onnx-tensor-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/formats/io/ggo-model-file-private.h"
#include "ggml-gobject/formats/table/ggo-weight-table-private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum
{
  TENSOR_DIMS = 1,
  TENSOR_DATA_TYPE = 2,
  TENSOR_SEGMENT = 3,
  TENSOR_FLOAT_DATA = 4,
  TENSOR_INT32_DATA = 5,
  TENSOR_INT64_DATA = 7,
  TENSOR_NAME = 8,
  TENSOR_RAW_DATA = 9,
  TENSOR_UINT64_DATA = 11,
  TENSOR_EXTERNAL_DATA = 13,
  TENSOR_DATA_LOCATION = 14,

  ENTRY_KEY = 1,
  ENTRY_VALUE = 2,
};

/* By TensorProto.DataType. */
static const struct
{
  const char *name;
  GgoDataType type;
  guint field; /* where the values are, if not raw */
} types[] = {
  { "UNDEFINED", GGO_DATA_TYPE_INVALID, 0 },
  { "FLOAT", GGO_DATA_TYPE_F32, TENSOR_FLOAT_DATA },
  { "UINT8", GGO_DATA_TYPE_U8, TENSOR_INT32_DATA },
  { "INT8", GGO_DATA_TYPE_I8, TENSOR_INT32_DATA },
  { "UINT16", GGO_DATA_TYPE_U16, TENSOR_INT32_DATA },
  { "INT16", GGO_DATA_TYPE_I16, TENSOR_INT32_DATA },
  { "INT32", GGO_DATA_TYPE_I32, TENSOR_INT32_DATA },
  { "INT64", GGO_DATA_TYPE_I64, TENSOR_INT64_DATA },
  { "STRING", GGO_DATA_TYPE_INVALID, 0 },
  { "BOOL", GGO_DATA_TYPE_BOOL, TENSOR_INT32_DATA },
  { "FLOAT16", GGO_DATA_TYPE_F16, TENSOR_INT32_DATA },
  { "DOUBLE", GGO_DATA_TYPE_INVALID, 0 },
  { "UINT32", GGO_DATA_TYPE_U32, TENSOR_UINT64_DATA },
  { "UINT64", GGO_DATA_TYPE_U64, TENSOR_UINT64_DATA },
  { "COMPLEX64", GGO_DATA_TYPE_INVALID, 0 },
  { "COMPLEX128", GGO_DATA_TYPE_INVALID, 0 },
  { "BFLOAT16", GGO_DATA_TYPE_BF16, TENSOR_INT32_DATA },
  { "FLOAT8E4M3FN", GGO_DATA_TYPE_INVALID, 0 },
  { "FLOAT8E4M3FNUZ", GGO_DATA_TYPE_INVALID, 0 },
  { "FLOAT8E5M2", GGO_DATA_TYPE_INVALID, 0 },
  { "FLOAT8E5M2FNUZ", GGO_DATA_TYPE_INVALID, 0 },
  { "UINT4", GGO_DATA_TYPE_INVALID, 0 },
  { "INT4", GGO_DATA_TYPE_INVALID, 0 },
  { "FLOAT4E2M1", GGO_DATA_TYPE_INVALID, 0 },
  { "FLOAT8E8M0", GGO_DATA_TYPE_INVALID, 0 },
};

typedef struct
{
  const char *name;
  gint64 code;
  gint64 shape[GGO_ONNX_MAX_RANK];
  gsize rank;
  gsize size;
  GgoProtoSpan raw;
  gboolean external;
  const char *location;
  guint64 offset;
  guint64 length; /* 0 if not given */
} Header;

GgoDataType
ggo_onnx_type_from_code (gint64 code)
{
  return (guint64) code < G_N_ELEMENTS (types) ? types[code].type : GGO_DATA_TYPE_INVALID;
}

GgoDataType
ggo_onnx_file_need_type (GgoOnnxFile *self, gint64 code)
{
  if ((guint64) code >= G_N_ELEMENTS (types))
    ggo_onnx_file_note_unsupported (self, _ ("type number %" PRId64), code);
  else if (types[code].type == GGO_DATA_TYPE_INVALID)
    ggo_onnx_file_note_unsupported (self, _ ("type %s"), types[code].name);
  return ggo_onnx_type_from_code (code);
}

static void
read_external_entry (GgoOnnxReader *reader, GgoProtoSpan message, Header *header)
{
  const char *key = "", *value = "";
  GgoProtoField field;

  while (ggo_proto_next (&reader->proto, &message, &field))
    if (field.number == ENTRY_KEY)
      key = ggo_proto_get_text (&reader->proto, &field, reader->result->strings);
    else if (field.number == ENTRY_VALUE)
      value = ggo_proto_get_text (&reader->proto, &field, reader->result->strings);

  if (g_str_equal (key, "location"))
    header->location = value;
  else if ((g_str_equal (key, "offset") || g_str_equal (key, "length")) &&
           !g_ascii_string_to_unsigned (value, 10, 0, G_MAXINT64,
                                        *key == 'o' ? &header->offset : &header->length, NULL))
    ggo_proto_fail (&reader->proto, GGO_ERROR_MALFORMED, _ ("“%s” is no %s of external data"),
                    value, key);
}

static void
read_header (GgoOnnxReader *reader, GgoProtoSpan message, Header *header)
{
  GgoProtoReader *proto = &reader->proto;
  GgoProtoField field;
  guint64 length;

  while (ggo_proto_next (proto, &message, &field))
    switch (field.number)
      {
      case TENSOR_DIMS:
        for (; ggo_proto_next_number (proto, &field, GGO_PROTO_VARINT, &length); header->rank++)
          if (header->rank < GGO_ONNX_MAX_RANK)
            header->shape[header->rank] = (gint64) length;
        break;
      case TENSOR_DATA_TYPE:
        header->code = ggo_proto_get_int (proto, &field);
        break;
      case TENSOR_SEGMENT:
        ggo_proto_fail (proto, GGO_ERROR_UNSUPPORTED, _ ("Tensors in segments are not supported"));
        break;
      case TENSOR_NAME:
        header->name = ggo_proto_get_text (proto, &field, reader->result->strings);
        break;
      case TENSOR_RAW_DATA:
        header->raw = ggo_proto_get_span (proto, &field);
        break;
      case TENSOR_EXTERNAL_DATA:
        read_external_entry (reader, ggo_proto_get_span (proto, &field), header);
        break;
      case TENSOR_DATA_LOCATION:
        header->external = ggo_proto_get_int (proto, &field) != 0;
        break;
      default:
        break;
      }
}

/* With all links followed. */
static GFile *
resolve (GFile *file, GError **error)
{
  g_autofree char *path = realpath (g_file_peek_path (file), NULL);
  int code = errno;
  g_autofree char *name = g_file_get_parse_name (file);

  if (path != NULL)
    return g_file_new_for_path (path);
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: %s", name, g_strerror (code));
  return NULL;
}

/* In a hub cache, the files under models--NAME/snapshots are links into models--NAME/blobs. Those
 * may be links in turn, into the blobs that all of the cache's repositories share. */
static gboolean
is_in_blobs (GFile *data, GFile *folder)
{
  const char *path = g_file_peek_path (folder);

  for (const char *end = path; (end = strstr (end, "/snapshots/")) != NULL; end++)
    {
      g_autofree char *entry = g_strndup (path, (gsize) (end - path));
      g_autoptr (GFile) own = g_file_new_build_filename (entry, "blobs", NULL);
      g_autoptr (GFile) shared = g_file_new_build_filename (entry, "..", "blobs", NULL);

      if (g_file_has_parent (data, own) || g_file_has_prefix (data, shared))
        return TRUE;
    }
  return FALSE;
}

static GFile *
find_external (GFile *model, const char *location, GError **error)
{
  g_autoptr (GFile) parent = g_file_get_parent (model);
  g_autoptr (GFile) folder = NULL;
  g_autoptr (GFile) named = NULL;
  g_autoptr (GFile) data = NULL;

  if (parent == NULL || g_file_peek_path (parent) == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                           _ ("A model with external data must be in a local folder"));
      return NULL;
    }

  folder = resolve (parent, error);
  if (folder == NULL)
    return NULL;

  named = g_file_resolve_relative_path (folder, location);
  if (!g_path_is_absolute (location) && g_file_has_prefix (named, folder))
    {
      data = resolve (named, error);
      if (data == NULL || g_file_has_prefix (data, folder) || is_in_blobs (data, folder))
        return g_steal_pointer (&data);
    }

  g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
               _ ("The external data “%s” lies outside the model’s folder"), location);
  return NULL;
}

static GgoDataFile *
open_external (GgoOnnxReader *reader, const char *location)
{
  g_autoptr (GFile) file = NULL;
  GgoDataFile *data;

  if (reader->external == NULL)
    {
      reader->external = g_hash_table_new (ggo_weight_hash_name, g_str_equal);
      reader->opened = g_hash_table_new_full (g_file_hash, (GEqualFunc) g_file_equal,
                                              g_object_unref, (GDestroyNotify) ggo_data_file_unref);
    }
  data = g_hash_table_lookup (reader->external, location);
  if (data != NULL)
    return data;

  /* Each may take a mapping, of which a process has only so many. */
  if (g_hash_table_size (reader->external) == GGO_WEIGHT_MAX_SHARDS)
    {
      ggo_proto_fail (&reader->proto, GGO_ERROR_LIMIT, _ ("There are more than %d external files"),
                      GGO_WEIGHT_MAX_SHARDS);
      return NULL;
    }

  file = find_external (reader->file, location, &reader->proto.error);
  if (file == NULL)
    return NULL;

  /* Many locations can name one file, which must not be read for each. */
  data = g_hash_table_lookup (reader->opened, file);
  if (data == NULL)
    {
      data = ggo_model_file_open (file, reader->flags, reader->proto.window.cancellable,
                                  &reader->proto.error);
      if (data == NULL)
        return NULL;
      g_hash_table_insert (reader->opened, g_steal_pointer (&file), data);
    }
  g_hash_table_insert (reader->external, (gpointer) location, data);
  return data;
}

static GgoTensor *
fail_size (GgoOnnxReader *reader, const Header *header)
{
  ggo_proto_fail (&reader->proto, GGO_ERROR_MALFORMED,
                  _ ("The data of tensor “%s” is truncated, or does not fit its shape"),
                  header->name);
  return NULL;
}

static GgoTensor *
wrap (GgoOnnxReader *reader, const Header *header, GgoDataFile *file, guint64 offset)
{
  guint64 available = ggo_data_file_get_size (file);

  if (offset > available || header->size > available - offset)
    return fail_size (reader, header);
  return ggo_data_file_new_tensor (file, offset, header->size, types[header->code].type,
                                   header->shape, header->rank, &reader->proto.error);
}

/* Each number has the bits of one element at its low end. */
static GgoTensor *
decode_numbers (GgoOnnxReader *reader, GgoProtoSpan message, const Header *header)
{
  guint number = types[header->code].field;
  GgoProtoWire wire = number == TENSOR_FLOAT_DATA ? GGO_PROTO_FIXED32 : GGO_PROTO_VARINT;
  gsize width = ggo_data_type_get_block_byte_size (types[header->code].type);
  g_autoptr (GBytes) bytes = NULL;
  GgoProtoField field;
  gsize filled = 0;
  guint64 value;
  guint8 *data;

  if (header->size / width > message.size)
    return fail_size (reader, header);
  data = ggo_memory_allocate (header->size, N_ ("a tensor"), &reader->proto.error);
  if (data == NULL)
    return NULL;
  bytes = ggo_memory_bytes_new_take (data, header->size);

  while (ggo_proto_next (&reader->proto, &message, &field))
    while (field.number == number && ggo_proto_next_number (&reader->proto, &field, wire, &value))
      {
        if (filled == header->size)
          return fail_size (reader, header);
        for (gsize i = 0; i < width; i++)
          data[filled++] = (guint8) (value >> (8 * i));
      }

  if (reader->proto.error != NULL || filled != header->size)
    return fail_size (reader, header);
  return ggo_tensor_new_borrowing_bytes (types[header->code].type, header->shape, header->rank,
                                         bytes, &reader->proto.error);
}

GgoTensor *
ggo_onnx_read_tensor (GgoOnnxReader *reader, GgoProtoSpan message, const char **name)
{
  Header header = { .name = "", .location = "" };
  GgoDataFile *file;

  read_header (reader, message, &header);
  *name = header.name;
  if (reader->proto.error != NULL ||
      ggo_onnx_file_need_type (reader->result, header.code) == GGO_DATA_TYPE_INVALID)
    return NULL;
  if (header.rank > GGO_ONNX_MAX_RANK)
    {
      ggo_onnx_file_note_unsupported (reader->result, _ ("more than %d axes"), GGO_ONNX_MAX_RANK);
      return NULL;
    }

  header.size = ggo_data_type_get_block_byte_size (types[header.code].type);
  for (gsize i = 0; i < header.rank; i++)
    if (header.shape[i] < 0 || !g_size_checked_mul (&header.size, header.size, header.shape[i]))
      return fail_size (reader, &header);

  if (header.external && header.size > 0)
    {
      if (header.length != 0 && header.length != header.size)
        return fail_size (reader, &header);
      file = open_external (reader, header.location);
      return file != NULL ? wrap (reader, &header, file, header.offset) : NULL;
    }

  if (header.raw.size == 0)
    return decode_numbers (reader, message, &header);
  if (header.raw.size != header.size)
    return fail_size (reader, &header);
  return wrap (reader, &header, reader->proto.window.file, header.raw.offset);
}

#define MAX_UNSUPPORTED_NAMED 200

void
ggo_onnx_file_note_unsupported (GgoOnnxFile *self, const char *format, ...)
{
  va_list args;

  if (g_hash_table_size (self->unsupported) >= MAX_UNSUPPORTED_NAMED)
    format = "…";

  va_start (args, format);
  g_hash_table_add (self->unsupported, g_strdup_vprintf (format, args));
  va_end (args);
}
