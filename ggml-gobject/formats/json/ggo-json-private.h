/* A JSON reader that can be cancelled, and that no input can crash.
 *
 * It reads what Python writes: RFC 8259 with NaN, Infinity and a byte order mark. Every getter
 * takes NULL and values of another type, so lookups chain without checks. Values belong to their
 * document, which is immutable and so may be shared between threads. */
#pragma once

#include <gio/gio.h>

/* Past one of these, the error is GGO_ERROR_LIMIT. */
#define GGO_JSON_MAX_SIZE ((gsize) 256 << 20)
#define GGO_JSON_MAX_VALUES ((gsize) 16 << 20)
#define GGO_JSON_MAX_DEPTH 128
G_STATIC_ASSERT (GGO_JSON_MAX_DEPTH == 128); /* as a message says */

typedef enum
{
  GGO_JSON_NULL, /* also a missing value */
  GGO_JSON_BOOLEAN,
  GGO_JSON_INTEGER, /* fits a gint64, and is written without a fraction or exponent */
  GGO_JSON_DOUBLE,
  GGO_JSON_STRING,
  GGO_JSON_ARRAY,
  GGO_JSON_OBJECT,
} GgoJsonType;

typedef struct _GgoJsonDocument GgoJsonDocument;
typedef struct _GgoJson GgoJson;

/* Read it through the functions below. */
struct _GgoJson
{
  GgoJsonType type;
  guint32 length;
  union
  {
    gint64 integer;
    double number;
    const char *string;
    const GgoJson *children; /* an object's keys and values alternate */
  };
};

/* @text needs no terminator, and is not kept. Syntax errors are GGO_ERROR_MALFORMED, with the
 * line and column. */
GgoJsonDocument *
ggo_json_parse (const char *text, gsize length, GCancellable *cancellable, GError **error);
/* Errors name the file; a missing one is G_IO_ERROR_NOT_FOUND. */
GgoJsonDocument *ggo_json_load (GFile *file, GCancellable *cancellable, GError **error);
const GgoJson *ggo_json_document_get_root (const GgoJsonDocument *document); /* takes NULL */
void ggo_json_document_free (GgoJsonDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoJsonDocument, ggo_json_document_free)

GgoJsonType ggo_json_type (const GgoJson *value);
/* The elements of an array, members of an object or bytes of a string (which may include NUL). */
gsize ggo_json_length (const GgoJson *value);
/* An array's element or an object's value, in the file's order; NULL past the end. */
const GgoJson *ggo_json_at (const GgoJson *value, gsize index);
/* An object's key, as a string value. */
const GgoJson *ggo_json_key_at (const GgoJson *object, gsize index);
/* A linear search. The last of equal keys wins, as in Python. */
const GgoJson *ggo_json_get (const GgoJson *object, const char *key);

/* These return @fallback for a value of another type. Integers and whole doubles convert. */
gboolean ggo_json_to_boolean (const GgoJson *value, gboolean fallback);
gint64 ggo_json_to_int (const GgoJson *value, gint64 fallback);
double ggo_json_to_double (const GgoJson *value, double fallback);
const char *ggo_json_to_string (const GgoJson *value, const char *fallback);

#define ggo_json_get_boolean(object, key, fallback)                                                \
  ggo_json_to_boolean (ggo_json_get (object, key), fallback)
#define ggo_json_get_int(object, key, fallback)                                                    \
  ggo_json_to_int (ggo_json_get (object, key), fallback)
#define ggo_json_get_double(object, key, fallback)                                                 \
  ggo_json_to_double (ggo_json_get (object, key), fallback)
#define ggo_json_get_string(object, key, fallback)                                                 \
  ggo_json_to_string (ggo_json_get (object, key), fallback)

/* Appends @text in quotes, escaped as by Python's json.dumps (ensure_ascii=False). Bytes that
 * are not UTF-8 become U+FFFD. A negative @length means that @text is terminated. */
void ggo_json_append_string (GString *out, const char *text, gssize length);
