/* Protocol Buffers' wire format. The caller walks each message that it knows, and the others are
 * skipped whole, so nesting in a file never becomes recursion. A reader keeps its first error;
 * after that, every loop ends and every value is empty. */
#pragma once

#include "ggml-gobject/formats/io/ggo-file-window-private.h"

#define GGO_PROTO_MAX_TEXT_SIZE 65536

typedef enum
{
  GGO_PROTO_VARINT = 0,
  GGO_PROTO_FIXED64 = 1,
  GGO_PROTO_BYTES = 2,
  GGO_PROTO_FIXED32 = 5,
} GgoProtoWire;

/* A range of the file. */
typedef struct
{
  guint64 offset;
  gsize size;
} GgoProtoSpan;

typedef struct
{
  guint64 number;
  GgoProtoWire wire;
  GgoProtoSpan span; /* the value's bytes, without key and length */
} GgoProtoField;

typedef struct
{
  GgoFileWindow window;
  GError *error;
  guint n_steps;
  gsize text_size; /* of all texts so far */
} GgoProtoReader;

/* Keeps a GGO_ERROR, unless there is an error already. Returns FALSE. */
gboolean ggo_proto_fail (GgoProtoReader *reader, int code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Takes the next field off @message. */
gboolean ggo_proto_next (GgoProtoReader *reader, GgoProtoSpan *message, GgoProtoField *field);

/* Takes the next number off a repeated field, packed or not. Floats come as their bits. */
gboolean ggo_proto_next_number (GgoProtoReader *reader,
                                GgoProtoField *field,
                                GgoProtoWire wire,
                                guint64 *value);

gint64 ggo_proto_get_int (GgoProtoReader *reader, GgoProtoField *field);
GgoProtoSpan ggo_proto_get_span (GgoProtoReader *reader, const GgoProtoField *field);

/* Whether ggo_proto_get_text() would accept the field. */
gboolean ggo_proto_is_text (GgoProtoReader *reader, const GgoProtoField *field);

/* Valid UTF-8 that lives in @strings, and never NULL. */
const char *
ggo_proto_get_text (GgoProtoReader *reader, const GgoProtoField *field, GStringChunk *strings);
