#include "ggml-gobject/formats/onnx/ggo-protobuf-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

#define MAX_VARINT_SIZE 10
#define MAX_TOTAL_TEXT_SIZE (128 << 20)
#define STEPS_PER_POLL 1024

gboolean
ggo_proto_fail (GgoProtoReader *reader, int code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  if (reader->error == NULL)
    reader->error = g_error_new_valist (GGO_ERROR, code, format, args);
  va_end (args);
  return FALSE;
}

static gboolean
fail_damaged (GgoProtoReader *reader)
{
  return ggo_proto_fail (reader, GGO_ERROR_MALFORMED,
                         _ ("The file is damaged, or is not an ONNX model"));
}

static gboolean
may_go_on (GgoProtoReader *reader)
{
  if (reader->error == NULL && reader->n_steps++ % STEPS_PER_POLL == 0)
    g_cancellable_set_error_if_cancelled (reader->window.cancellable, &reader->error);
  return reader->error == NULL;
}

static gboolean
take_bytes (GgoProtoReader *reader, GgoProtoSpan *span, guint64 size, GgoProtoSpan *taken)
{
  *taken = (GgoProtoSpan){ span->offset, MIN (size, span->size) };
  if (size > span->size)
    return ggo_proto_fail (reader, GGO_ERROR_MALFORMED,
                           _ ("The file is truncated, or is not an ONNX model"));
  span->offset += size;
  span->size -= size;
  return TRUE;
}

/* Valid until the next call. */
static const guint8 *
peek (GgoProtoReader *reader, GgoProtoSpan span)
{
  if (reader->error != NULL)
    return NULL;
  return ggo_file_window_peek (&reader->window, span.offset, span.size, &reader->error);
}

static gboolean
take_number (GgoProtoReader *reader, GgoProtoSpan *span, GgoProtoWire wire, guint64 *value)
{
  const guint8 *data;
  GgoProtoSpan bytes;

  *value = 0;
  if (wire != GGO_PROTO_VARINT)
    {
      if (!take_bytes (reader, span, wire == GGO_PROTO_FIXED32 ? 4 : 8, &bytes) ||
          (data = peek (reader, bytes)) == NULL)
        return FALSE;
      for (gsize i = 0; i < bytes.size; i++)
        *value |= (guint64) data[i] << (8 * i);
      return TRUE;
    }

  for (int i = 0; i < MAX_VARINT_SIZE; i++)
    {
      if (!take_bytes (reader, span, 1, &bytes) || (data = peek (reader, bytes)) == NULL)
        return FALSE;
      *value |= (guint64) (*data & 0x7f) << (7 * i);
      if (*data < 0x80)
        return TRUE;
    }
  return fail_damaged (reader);
}

gboolean
ggo_proto_next (GgoProtoReader *reader, GgoProtoSpan *message, GgoProtoField *field)
{
  guint64 key, value;

  if (message->size == 0 || !may_go_on (reader) ||
      !take_number (reader, message, GGO_PROTO_VARINT, &key))
    return FALSE;

  *field = (GgoProtoField){ key >> 3, key & 7, *message };
  if (field->number == 0)
    return fail_damaged (reader);

  switch (field->wire)
    {
    case GGO_PROTO_BYTES:
      return take_number (reader, message, GGO_PROTO_VARINT, &value) &&
             take_bytes (reader, message, value, &field->span);
    case GGO_PROTO_VARINT:
    case GGO_PROTO_FIXED32:
    case GGO_PROTO_FIXED64:
      take_number (reader, message, field->wire, &value);
      field->span.size -= message->size;
      return reader->error == NULL;
    default:
      return fail_damaged (reader);
    }
}

gboolean
ggo_proto_next_number (GgoProtoReader *reader,
                       GgoProtoField *field,
                       GgoProtoWire wire,
                       guint64 *value)
{
  if (field->wire != wire && field->wire != GGO_PROTO_BYTES)
    return fail_damaged (reader);
  return field->span.size > 0 && may_go_on (reader) &&
         take_number (reader, &field->span, wire, value);
}

gint64
ggo_proto_get_int (GgoProtoReader *reader, GgoProtoField *field)
{
  guint64 value = 0;

  if (field->wire == GGO_PROTO_VARINT)
    take_number (reader, &field->span, GGO_PROTO_VARINT, &value);
  else
    fail_damaged (reader);
  return (gint64) value;
}

GgoProtoSpan
ggo_proto_get_span (GgoProtoReader *reader, const GgoProtoField *field)
{
  if (field->wire == GGO_PROTO_BYTES)
    return field->span;
  fail_damaged (reader);
  return (GgoProtoSpan){ field->span.offset, 0 };
}

gboolean
ggo_proto_is_text (GgoProtoReader *reader, const GgoProtoField *field)
{
  const guint8 *data =
      field->span.size <= GGO_PROTO_MAX_TEXT_SIZE ? peek (reader, field->span) : NULL;

  return data != NULL && g_utf8_validate_len ((const char *) data, field->span.size, NULL);
}

const char *
ggo_proto_get_text (GgoProtoReader *reader, const GgoProtoField *field, GStringChunk *strings)
{
  GgoProtoSpan span = ggo_proto_get_span (reader, field);

  if (span.size > GGO_PROTO_MAX_TEXT_SIZE)
    ggo_proto_fail (reader, GGO_ERROR_LIMIT, _ ("A name is longer than %d bytes"),
                    GGO_PROTO_MAX_TEXT_SIZE);
  else if ((reader->text_size += span.size + 1) > MAX_TOTAL_TEXT_SIZE)
    ggo_proto_fail (reader, GGO_ERROR_LIMIT, _ ("The names take more than %d MiB"),
                    MAX_TOTAL_TEXT_SIZE >> 20);
  else if (!ggo_proto_is_text (reader, field))
    ggo_proto_fail (reader, GGO_ERROR_MALFORMED, _ ("A name is not valid UTF-8"));
  else
    return g_string_chunk_insert_len (strings, (const char *) peek (reader, span),
                                      (gssize) span.size);
  return "";
}
