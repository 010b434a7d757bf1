#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-memory-private.h"
#include "ggml-gobject/formats/io/ggo-file-window-private.h"

#include <string.h>

/* The elements of an array between two looks at the cancellable. */
#define POLL_INTERVAL 4096

typedef struct
{
  GgoFileWindow *window;
  gsize size;
  gsize position;
  GCancellable *cancellable;
  GError **error;
  guint n_arrays;

  /* Of the value being read. */
  guint types_seen; /* a bit for each GgoMetadataType */
  gboolean strings_as_bytes;
  gboolean strings_repaired;
} Reader;

/* Whether @count more items of @size bytes can follow. Asked before anything is allocated. */
static gboolean
has_room (Reader *reader, guint64 count, gsize size)
{
  if (count > (reader->size - reader->position) / size)
    return ggo_weight_fail (reader->error, GGO_ERROR_MALFORMED,
                            _ ("The file is truncated: it ends inside its header, at byte %zu"),
                            reader->size);
  if (reader->position + count * size > GGO_GGUF_MAX_HEADER_SIZE)
    return ggo_weight_fail (reader->error, GGO_ERROR_LIMIT, _ ("The header is larger than %zu MiB"),
                            GGO_GGUF_MAX_HEADER_SIZE >> 20);
  return TRUE;
}

static gboolean
go_on (Reader *reader)
{
  return !g_cancellable_set_error_if_cancelled (reader->cancellable, reader->error);
}

/* The bytes are valid until the next call. */
static inline const void *
take (Reader *reader, guint64 size)
{
  if (!has_room (reader, size, 1))
    return NULL;
  reader->position += size;
  return ggo_file_window_peek (reader->window, reader->position - size, size, reader->error);
}

static inline gboolean
read_number (Reader *reader, void *number, gsize size)
{
  const void *bytes = take (reader, size);

  if (bytes == NULL)
    return FALSE;
  memcpy (number, bytes, size);
  return TRUE;
}

static const char *
read_text (Reader *reader, guint64 *length)
{
  return read_number (reader, length, 8) ? take (reader, *length) : NULL;
}

static gpointer
allocate (Reader *reader, gsize size)
{
  return ggo_memory_allocate (size, N_ ("the metadata"), reader->error);
}

/* Takes @data, which is in GVariant's normal form. */
static GVariant *
wrap (const char *element_type, gboolean is_array, gpointer data, gsize size)
{
  g_autofree char *type = g_strconcat (is_array ? "a" : "", element_type, NULL);
  g_autoptr (GBytes) bytes = ggo_memory_bytes_new_take (data, size);

  return g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (type), bytes, TRUE));
}

static void
convert_numbers (void *to, const guint8 *from, gsize count, GgoMetadataType type)
{
  float single;

  switch (type)
    {
    case GGO_METADATA_TYPE_I8:
      for (gsize i = 0; i < count; i++)
        ((gint16 *) to)[i] = (gint16) (from[i] < 128 ? from[i] : from[i] - 256);
      break;
    case GGO_METADATA_TYPE_F32:
      for (gsize i = 0; i < count; i++)
        {
          memcpy (&single, from + i * sizeof single, sizeof single);
          ((double *) to)[i] = single;
        }
      break;
    case GGO_METADATA_TYPE_BOOL:
      for (gsize i = 0; i < count; i++)
        ((guint8 *) to)[i] = from[i] != 0;
      break;
    default:
      memcpy (to, from, count * ggo_gguf_value_types[type].size);
    }
}

static GVariant *
read_numbers (Reader *reader, GgoMetadataType type, gboolean is_array, guint64 count)
{
  const GgoGgufValueType *info = &ggo_gguf_value_types[type];
  g_autofree guint8 *numbers = NULL;

  if (!has_room (reader, count, info->size) ||
      (numbers = allocate (reader, count * info->variant_size)) == NULL)
    return NULL;

  for (gsize i = 0; i < count; i += POLL_INTERVAL)
    {
      gsize n = MIN (count - i, POLL_INTERVAL);
      const guint8 *bytes = take (reader, n * info->size);

      if (bytes == NULL || !go_on (reader))
        return NULL;
      convert_numbers (numbers + i * info->variant_size, bytes, n, type);
    }

  return wrap (info->variant_type, is_array, g_steal_pointer (&numbers),
               count * info->variant_size);
}

/* Reads a string as a variant holds it, into @out if that is not NULL, and adds to @size. Each
 * byte that is not text becomes U+FFFD. */
static gboolean
read_string (Reader *reader, char *out, gsize capacity, gsize *size)
{
  guint64 length;
  const char *text = read_text (reader, &length);
  const char *end;

  if (text == NULL)
    return FALSE;

  for (end = text + length; text <= end;)
    {
      const char *valid_end = end;
      const char *tail = "";
      gsize tail_size = reader->strings_as_bytes ? 0 : 1;

      if (!reader->strings_as_bytes && !g_utf8_validate_len (text, end - text, &valid_end))
        {
          reader->strings_repaired = TRUE;
          tail = "\xef\xbf\xbd";
          tail_size = 3;
        }

      length = valid_end - text;
      if (length + tail_size > capacity - *size)
        return ggo_weight_fail (reader->error, GGO_ERROR_MALFORMED,
                                _ ("The mapped file changed while it was read"));
      if (out != NULL)
        {
          memcpy (out + *size, text, length);
          memcpy (out + *size + length, tail, tail_size);
        }
      *size += length + tail_size;
      text = valid_end + 1;
    }
  return TRUE;
}

/* A GVariantBuilder would allocate three times for each string of a vocabulary. So this writes
 * the serialised form: the strings, then where each ends, in the fewest bytes that will do. */
static GVariant *
read_strings (Reader *reader, gboolean is_array, guint64 count)
{
  gsize start = reader->position;
  gsize text_size = 0;
  gsize offset_size = is_array ? 1 : 0;
  gsize end = 0;
  g_autofree char *data = NULL;

  if (!has_room (reader, count, 8))
    return NULL;
  for (gsize i = 0; i < count; i++)
    if ((i % POLL_INTERVAL == 0 && !go_on (reader)) ||
        !read_string (reader, NULL, G_MAXSIZE, &text_size))
      return NULL;

  while (is_array && offset_size < 4 && (text_size + count * offset_size) >> (8 * offset_size) != 0)
    offset_size *= 2;
  data = allocate (reader, text_size + count * offset_size);
  if (data == NULL)
    return NULL;

  reader->position = start;
  for (gsize i = 0; i < count; i++)
    {
      if ((i % POLL_INTERVAL == 0 && !go_on (reader)) ||
          !read_string (reader, data, text_size, &end))
        return NULL;
      memcpy (data + text_size + i * offset_size, &end, offset_size);
    }

  return wrap (reader->strings_as_bytes ? "ay" : "s", is_array, g_steal_pointer (&data),
               text_size + count * offset_size);
}

static GVariant *
read_elements (Reader *reader, guint32 code, gboolean is_array, guint64 count)
{
  for (GgoMetadataType type = GGO_METADATA_TYPE_U8; type < GGO_N_METADATA_TYPES; type++)
    if (ggo_gguf_value_types[type].code == code)
      {
        reader->types_seen |= 1u << type;
        return type == GGO_METADATA_TYPE_STRING ? read_strings (reader, is_array, count)
                                                : read_numbers (reader, type, is_array, count);
      }

  g_set_error (reader->error, GGO_ERROR, GGO_ERROR_MALFORMED,
               _ ("A metadata value has the unknown type %u"), code);
  return NULL;
}

/* Inner arrays each have a type of their own, so an array of them is an `av`. */
static GVariant *
read_array (Reader *reader, int depth)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("av"));
  guint32 code;
  guint64 count;

  if (depth > GGO_GGUF_MAX_DEPTH || ++reader->n_arrays > GGO_GGUF_MAX_ARRAYS)
    {
      g_set_error (reader->error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("The metadata has more than %d arrays, or nests them more than %d deep"),
                   GGO_GGUF_MAX_ARRAYS, GGO_GGUF_MAX_DEPTH);
      return NULL;
    }
  if (!go_on (reader) || !read_number (reader, &code, 4) || !read_number (reader, &count, 8))
    return NULL;
  if (code != GGO_GGUF_ARRAY)
    return read_elements (reader, code, TRUE, count);

  while (count-- > 0)
    {
      g_autoptr (GVariant) inner = read_array (reader, depth + 1);

      if (inner == NULL)
        return NULL;
      g_variant_builder_add (&builder, "v", inner);
    }
  return g_variant_ref_sink (g_variant_builder_end (&builder));
}

static GVariant *
read_value (Reader *reader, gboolean strings_as_bytes)
{
  guint32 code;

  reader->types_seen = 0;
  reader->strings_as_bytes = strings_as_bytes;
  reader->strings_repaired = FALSE;

  if (!read_number (reader, &code, 4))
    return NULL;
  return code == GGO_GGUF_ARRAY ? read_array (reader, 1) : read_elements (reader, code, FALSE, 1);
}

static gboolean
read_metadata (Reader *reader, GgoWeightTable *table)
{
  guint64 length;
  const char *key = read_text (reader, &length);
  Reader again = *reader;
  GgoMetadata *metadata;

  if (key == NULL ||
      (metadata = ggo_weight_table_add_metadata (table, key, length, reader->error)) == NULL ||
      (metadata->value = read_value (reader, FALSE)) == NULL)
    return FALSE;

  for (GgoMetadataType type = GGO_METADATA_TYPE_U8; type < GGO_N_METADATA_TYPES; type++)
    if (reader->types_seen == 1u << type)
      metadata->type = type;

  return !reader->strings_repaired || (metadata->exact = read_value (&again, TRUE)) != NULL;
}

static gboolean
read_weight (Reader *reader, GgoWeightTable *table)
{
  guint64 length;
  const char *name = read_text (reader, &length);
  char *foreign_type = NULL;
  GgoWeight *weight;
  guint32 rank, code;

  if (name == NULL ||
      (weight = ggo_weight_table_add_weight (table, name, length, reader->error)) == NULL ||
      !read_number (reader, &rank, 4))
    return FALSE;
  if (rank > GGO_WEIGHT_MAX_RANK)
    return ggo_weight_fail (reader->error, GGO_ERROR_LIMIT,
                            _ ("The tensor “%s” has %u dimensions, and the limit is %d"),
                            weight->name, rank, GGO_WEIGHT_MAX_RANK);

  /* The file has the innermost dimension first. */
  weight->rank = rank;
  while (rank-- > 0)
    if (!read_number (reader, &weight->shape[rank], 8))
      return FALSE;
  if (!read_number (reader, &code, 4) || !read_number (reader, &weight->offset, 8))
    return FALSE;

  weight->type = ggo_gguf_type_from_code (code, &foreign_type);
  if (weight->type == GGO_DATA_TYPE_INVALID && !ggo_weight_set_foreign_type (weight, foreign_type))
    return TRUE;
  return ggo_weight_measure (weight, reader->error);
}

static gboolean
read_preamble (Reader *reader, guint64 *n_weights, guint64 *n_keys)
{
  guint32 version;

  if (take (reader, strlen (GGO_GGUF_MAGIC)) == NULL || !read_number (reader, &version, 4))
    return FALSE;
  if (version != 0 && (version & 0xffff) == 0)
    return ggo_weight_fail (
        reader->error, GGO_ERROR_UNSUPPORTED,
        _ ("This is a big-endian GGUF file; only little-endian ones can be read"));
  if (version != 2 && version != 3)
    return ggo_weight_fail (reader->error, GGO_ERROR_UNSUPPORTED,
                            _ ("This is GGUF version %u; only versions 2 and 3 can be read"),
                            version);

  if (!read_number (reader, n_weights, 8) || !read_number (reader, n_keys, 8))
    return FALSE;
  if (*n_weights > GGO_WEIGHT_MAX_TENSORS || *n_keys > GGO_WEIGHT_MAX_KEYS)
    return ggo_weight_fail (reader->error, GGO_ERROR_LIMIT,
                            _ ("The file has %" PRIu64 " tensors and %" PRIu64
                               " metadata keys, and the limits are %d and %d"),
                            *n_weights, *n_keys, GGO_WEIGHT_MAX_TENSORS, GGO_WEIGHT_MAX_KEYS);
  return TRUE;
}

gboolean
ggo_gguf_read (GgoDataFile *file,
               GgoWeightTable *weights,
               GgoWeightTable *metadata,
               GCancellable *cancellable,
               GError **error)
{
  g_auto (GgoFileWindow) window = { .file = file, .cancellable = cancellable };
  Reader reader = { .window = &window,
                    .size = ggo_data_file_get_size (file),
                    .cancellable = cancellable,
                    .error = error };
  guint first_weight = weights->weights->len;
  guint64 n_weights, n_keys, start;
  gint64 alignment;

  if (!read_preamble (&reader, &n_weights, &n_keys))
    return FALSE;

  while (n_keys-- > 0)
    if (!go_on (&reader) || !read_metadata (&reader, metadata))
      return FALSE;
  while (n_weights-- > 0)
    if (!go_on (&reader) || !read_weight (&reader, weights))
      return FALSE;

  alignment = ggo_gguf_get_integer (metadata, GGO_GGUF_KEY_ALIGNMENT, GGO_GGUF_DEFAULT_ALIGNMENT);
  if (alignment <= 0)
    return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                            _ ("“general.alignment” is not a positive integer"));
  start = (reader.position + (guint64) alignment - 1) / alignment * alignment;

  for (guint i = first_weight; i < weights->weights->len; i++)
    if (!go_on (&reader) || !ggo_weight_locate (weights->weights->pdata[i], file, start, error))
      return FALSE;
  return TRUE;
}
