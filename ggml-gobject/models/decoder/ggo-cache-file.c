#include "ggml-gobject/models/decoder/ggo-cache-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/call/ggo-discard-private.h"
#include "ggml-gobject/formats/io/ggo-checksum-private.h"

#define INDEX "cache.index"
#define TOKENS "cache.tokens"

/* The index is this, an Entry for each part, and then the checksum of both. */
typedef struct
{
  guint64 model;
  guint64 vision; /* 0 without images */
  guint64 adapters;
  guint64 tokens;
  GgoCacheOutline outline;
} Header;

typedef struct
{
  gint64 layer, version, reach;
  guint64 checksum;
} Entry;

static char *
name_part (const GgoCachePart *part)
{
  return g_strdup_printf ("cache.%u.%d", part->layer, part->version);
}

static guint64
sum_bytes (GBytes *bytes)
{
  return ggo_checksum_add (0, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static gboolean
sum_vision (GgoDecoder *decoder,
            const gint32 *tokens,
            gsize n_tokens,
            guint64 *checksum,
            GCancellable *cancellable,
            GError **error)
{
  *checksum = 0;
  for (gsize i = 0; i < n_tokens && decoder->pictures != NULL; i++)
    if (tokens[i] < 0)
      return ggo_vision_get_checksum (decoder->vision, checksum, cancellable, error);
  return TRUE;
}

static gboolean
add_part (GgoWeightWriter *writer,
          const GgoCachePart *part,
          GByteArray *index,
          GCancellable *cancellable,
          GError **error)
{
  g_autofree char *name = name_part (part);
  g_autoptr (GgoTensor) rows = ggo_cache_part_get_rows (part, error);
  Entry entry = { part->layer, part->version, part->reach, 0 };

  if (rows == NULL || !ggo_checksum_add_tensor (&entry.checksum, rows, cancellable, error))
    return FALSE;

  g_byte_array_append (index, (const guint8 *) &entry, sizeof entry);
  return ggo_weight_writer_add_tensor (writer, name, rows, error);
}

static gboolean
add_list (GgoWeightWriter *writer,
          const char *name,
          GgoDataType type,
          gconstpointer data,
          gint64 length,
          GError **error)
{
  g_auto (GgoBuilder) builder = { 0 };
  GgoTensor *list = ggo_builder_constant (&builder, type, data, GGO_DIMS (length));

  return ggo_builder_check (&builder, error) &&
         ggo_weight_writer_add_tensor (writer, name, list, error);
}

gboolean
ggo_cache_file_add (GgoWeightWriter *writer,
                    GgoSequence *sequence,
                    GCancellable *cancellable,
                    GError **error)
{
  const GArray *tokens = sequence->tokens;
  Header header = { .adapters = sequence->adapters_checksum,
                    .tokens = ggo_checksum_add (0, tokens->data, tokens->len * sizeof (gint32)) };
  g_autoptr (GArray) parts =
      ggo_cache_list_parts (sequence->cache, (int) tokens->len, &header.outline);
  g_autoptr (GByteArray) index = g_byte_array_new ();
  guint64 checksum;

  if (!ggo_decoder_get_checksum (sequence->decoder, &header.model, cancellable, error) ||
      !sum_vision (sequence->decoder, (const gint32 *) tokens->data, tokens->len, &header.vision,
                   cancellable, error))
    return FALSE;

  g_byte_array_append (index, (const guint8 *) &header, sizeof header);
  for (guint i = 0; i < parts->len; i++)
    if (!add_part (writer, &g_array_index (parts, GgoCachePart, i), index, cancellable, error))
      return FALSE;

  checksum = ggo_checksum_add (0, index->data, index->len);
  g_byte_array_append (index, (const guint8 *) &checksum, sizeof checksum);
  return add_list (writer, TOKENS, GGO_DATA_TYPE_I32, tokens->data, tokens->len, error) &&
         add_list (writer, INDEX, GGO_DATA_TYPE_I64, index->data,
                   index->len / (gint64) sizeof (gint64), error);
}

static gboolean
refuse (GError **error)
{
  return ggo_weight_fail (error, GGO_ERROR_MALFORMED,
                          _ ("The cache is damaged, or is of another model"));
}

static GBytes *
read_bytes (GgoWeightTable *table,
            const char *name,
            guint64 limit,
            GCancellable *cancellable,
            GError **error)
{
  const GgoWeight *weight = ggo_weight_table_find_weight (table, name);

  if (weight != NULL && weight->file != NULL && weight->size > 0 && weight->size <= limit)
    return ggo_data_file_read (weight->file, weight->file_offset, weight->size, cancellable, error);
  refuse (error);
  return NULL;
}

static gboolean
read_part (GgoWeightTable *table,
           GgoSequence *sequence,
           const Entry *entry,
           GCancellable *cancellable,
           GError **error)
{
  GgoCachePart part = { .layer = (guint) entry->layer,
                        .version = (int) entry->version,
                        .reach = entry->reach };
  g_autofree char *name = name_part (&part);
  g_autoptr (GgoTensor) place = NULL;
  g_autoptr (GgoTensor) rows = NULL;
  g_autoptr (GBytes) bytes = NULL;
  guint64 checksum = 0;
  const gint64 *shape;
  gsize rank;

  if (!ggo_cache_add_part (sequence->cache, (int) sequence->tokens->len, &part, error) ||
      (place = ggo_cache_part_get_rows (&part, error)) == NULL ||
      (bytes = read_bytes (table, name, ggo_tensor_get_byte_size (place), cancellable, error)) ==
          NULL)
    return FALSE;

  shape = ggo_tensor_get_shape (place, &rank);
  rows =
      ggo_tensor_new_borrowing_bytes (ggo_tensor_get_data_type (place), shape, rank, bytes, error);
  if (rows == NULL || !ggo_checksum_add_tensor (&checksum, rows, cancellable, error))
    return FALSE;
  return checksum == entry->checksum
             ? ggo_cache_part_write (&part, rows, &sequence->cache->settings, cancellable, error)
             : refuse (error);
}

/* Gives the entries, and their number in @n_entries. */
static const Entry *
parse_index (GBytes *index, Header *header, gsize *n_entries, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (index, &size);
  guint64 checksum;

  if (size >= sizeof *header + sizeof checksum)
    {
      size -= sizeof checksum;
      memcpy (&checksum, data + size, sizeof checksum);
      memcpy (header, data, sizeof *header);
      *n_entries = (size - sizeof *header) / sizeof (Entry);
      if (checksum == ggo_checksum_add (0, data, size))
        return (const Entry *) (data + sizeof *header);
    }
  refuse (error);
  return NULL;
}

GgoSequence *
ggo_cache_file_read (GgoWeightTable *table,
                     GgoDecoder *decoder,
                     int length,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GBytes) index = read_bytes (table, INDEX, 1 << 20, cancellable, error);
  g_autoptr (GBytes) tokens = NULL;
  g_autoptr (GgoSequence) sequence = NULL;
  const Entry *entries;
  gsize n_entries;
  guint64 model, vision;
  Header header;

  if (index == NULL || (entries = parse_index (index, &header, &n_entries, error)) == NULL ||
      (tokens = read_bytes (table, TOKENS, (guint64) length * sizeof (gint32), cancellable,
                            error)) == NULL ||
      !ggo_decoder_get_checksum (decoder, &model, cancellable, error) ||
      !sum_vision (decoder, g_bytes_get_data (tokens, NULL),
                   g_bytes_get_size (tokens) / sizeof (gint32), &vision, cancellable, error))
    return NULL;
  if (header.model != model || header.vision != vision || header.tokens != sum_bytes (tokens))
    {
      refuse (error);
      return NULL;
    }

  sequence = ggo_sequence_new_unfilled (decoder, length, g_bytes_get_data (tokens, NULL),
                                        g_bytes_get_size (tokens) / sizeof (gint32),
                                        &header.outline, error);
  if (sequence == NULL)
    return NULL;

  sequence->adapters_checksum = header.adapters;
  for (gsize i = 0; i < n_entries; i++)
    {
      Entry entry;

      memcpy (&entry, entries + i, sizeof entry);
      if (!read_part (table, sequence, &entry, cancellable, error))
        {
          ggo_discard (g_steal_pointer (&sequence), (GDestroyNotify) ggo_sequence_free,
                       cancellable);
          return NULL;
        }
    }
  return g_steal_pointer (&sequence);
}
