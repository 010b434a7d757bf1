#include "ggml-gobject/formats/whisper/ggo-whisper-file-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/gguf/ggo-gguf-private.h"
#include "ggml-gobject/formats/io/ggo-file-window-private.h"

#include <string.h>

#define MAGIC "lmgg"
#define N_FREQUENCIES 201
#define N_TIMESTAMPS 1501
#define MAX_RANK 4
#define MAX_TOKEN_LENGTH 1024

/* The file type has the version of the quantized types in its thousands. */
#define QUANTIZATION_VERSION 2

/* The token of a space, in both vocabularies. */
#define SPACE 220

/* The first tokens are the single bytes. The earliest converter decoded each token as UTF-8, which
 * left this in place of every part of a character. */
#define N_BYTE_TOKENS 256
#define REPLACEMENT "\ufffd"

typedef struct
{
  char magic[4];
  guint32 n_tokens;
  guint32 encoder_context, encoder_width, encoder_heads, encoder_layers;
  guint32 decoder_context, decoder_width, decoder_heads, decoder_layers;
  guint32 n_mels;
  guint32 file_type;
  guint32 n_filters, n_frequencies;
} Header;

typedef struct
{
  GgoFileWindow *window;
  GgoWeightTable *table;
  guint64 position;
  GError **error;
} Reader;

/* The special tokens that follow those of the languages. */
static const char *const tasks[] = {
  "translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps",
};

/* Brackets, notes and the like, with which subtitles mark what is no speech. */
static const gint32 english_symbols[] = {
  1,     2,     7,     8,     9,     10,    14,    25,    26,    27,    28,    29,    31,    58,
  59,    60,    61,    62,    63,    90,    91,    92,    93,    357,   366,   438,   532,   685,
  705,   796,   930,   1058,  1220,  1267,  1279,  1303,  1343,  1377,  1391,  1635,  1782,  1875,
  2162,  2361,  2488,  3467,  4008,  4211,  4600,  4808,  5299,  5855,  6329,  7203,  9609,  9959,
  10563, 10786, 11420, 11709, 11907, 13163, 13697, 13700, 14808, 15306, 16410, 16791, 17992, 19203,
  19510, 20724, 22305, 22935, 27007, 30109, 30420, 33409, 34949, 40283, 40493, 40549, 47282, 49146,
};
static const gint32 multilingual_symbols[] = {
  1,     2,     7,     8,     9,     10,    14,    25,    26,    27,    28,    29,    31,    58,
  59,    60,    61,    62,    63,    90,    91,    92,    93,    359,   503,   522,   542,   873,
  893,   902,   918,   922,   931,   1350,  1853,  1982,  2460,  2627,  3246,  3253,  3268,  3536,
  3846,  3961,  4183,  4667,  6585,  6647,  7273,  9061,  9383,  10428, 10929, 11938, 12033, 12331,
  12562, 13793, 14157, 14635, 15265, 15618, 16553, 16604, 18362, 18956, 20075, 21675, 22520, 26130,
  26161, 26435, 28279, 29464, 31650, 32302, 32470, 36865, 42863, 47425, 49870, 50254,
};

/* Parts of names, which are replaced in this order. */
static const char *const renamings[][2] = {
  { "decoder.token_embedding", "token_embd" },
  { "encoder.", "enc." },
  { "decoder.", "dec." },
  { ".positional_embedding", ".position_embd.weight" },
  { ".blocks.", ".blk." },
  { ".ln_post.", ".output_norm." },
  { ".ln.", ".output_norm." },
  { "attn_ln.", "attn_norm." },
  { "attn.query.", "attn_q." },
  { "attn.key.", "attn_k." },
  { "attn.value.", "attn_v." },
  { "attn.out.", "attn_output." },
  { ".mlp_ln.", ".ffn_norm." },
  { ".mlp.0.", ".ffn_up." },
  { ".mlp.2.", ".ffn_down." },
};

gboolean
ggo_whisper_file_sniff (GBytes *start)
{
  Header header;

  if (g_bytes_get_size (start) < sizeof header)
    return FALSE;

  memcpy (&header, g_bytes_get_data (start, NULL), sizeof header);
  return memcmp (header.magic, MAGIC, sizeof header.magic) == 0 &&
         header.n_frequencies == N_FREQUENCIES && header.n_filters == header.n_mels;
}

static gboolean
skip (Reader *reader, guint64 size)
{
  guint64 file_size = ggo_data_file_get_size (reader->window->file);

  if (size > file_size - reader->position)
    return ggo_weight_fail (reader->error, GGO_ERROR_MALFORMED,
                            _ ("The file is truncated: it ends inside a header, at byte %" PRIu64),
                            file_size);
  reader->position += size;
  return TRUE;
}

/* The bytes are valid until the next call. */
static const void *
take (Reader *reader, gsize size)
{
  return skip (reader, size)
             ? ggo_file_window_peek (reader->window, reader->position - size, size, reader->error)
             : NULL;
}

static gboolean
copy (Reader *reader, void *to, gsize size)
{
  const void *bytes = take (reader, size);

  if (bytes != NULL)
    memcpy (to, bytes, size);
  return bytes != NULL;
}

static gboolean
go_on (Reader *reader)
{
  return !g_cancellable_set_error_if_cancelled (reader->window->cancellable, reader->error);
}

/* The table is new, so no key is refused. */
static void
set (Reader *reader, const char *key, GgoMetadataType type, GVariant *value)
{
  GgoMetadata *metadata = ggo_weight_table_add_metadata (reader->table, key, strlen (key), NULL);

  metadata->type = type;
  metadata->value = g_variant_ref_sink (value);
}

static void
set_ints (Reader *reader, const char *key, gconstpointer values, gsize count)
{
  set (reader, key, GGO_METADATA_TYPE_I32,
       g_variant_new_fixed_array (G_VARIANT_TYPE_INT32, values, count, sizeof (gint32)));
}

static void
describe_sizes (Reader *reader, const Header *header)
{
  const struct
  {
    const char *key;
    guint32 value;
  } sizes[] = {
    { "whisper.vocab_size", header->n_tokens },
    { "whisper.mel_count", header->n_mels },
    { "whisper.embedding_length", header->encoder_width },
    { "whisper.context_length", header->decoder_context },
    { "whisper.encoder.context_length", header->encoder_context },
    { "whisper.encoder.block_count", header->encoder_layers },
    { "whisper.encoder.head_count", header->encoder_heads },
    { "whisper.encoder.feed_forward_length", 4 * header->encoder_width },
    { "whisper.decoder.block_count", header->decoder_layers },
    { "whisper.decoder.head_count", header->decoder_heads },
    { "whisper.decoder.feed_forward_length", 4 * header->decoder_width },
  };

  set (reader, "general.architecture", GGO_METADATA_TYPE_STRING, g_variant_new_string ("whisper"));
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    set (reader, sizes[i].key, GGO_METADATA_TYPE_U32, g_variant_new_uint32 (sizes[i].value));
}

static void
add_special (GString *bytes, GArray *ends, const char *name)
{
  g_string_append_printf (bytes, "<|%s|>", name);
  g_array_append_vals (ends, &(gint32){ (gint32) bytes->len }, 1);
}

/* Converters differ in how many special tokens they list after the text, and in their spelling. */
static gboolean
read_text_tokens (Reader *reader, guint32 n_text, guint32 n_tokens, GString *bytes, GArray *ends)
{
  guint32 count;

  if (!copy (reader, &count, sizeof count))
    return FALSE;
  if (count > n_tokens)
    return ggo_weight_fail (reader->error, GGO_ERROR_MALFORMED,
                            _ ("The file lists %u tokens for a model of %u"), count, n_tokens);

  for (guint32 i = 0; i < MAX (count, n_text); i++)
    {
      const char *token = "";
      guint32 length = 0;

      if (!go_on (reader) || (i < count && !copy (reader, &length, sizeof length)))
        return FALSE;
      if (length > MAX_TOKEN_LENGTH)
        return ggo_weight_fail (reader->error, GGO_ERROR_LIMIT,
                                _ ("A token has more than %d bytes"), MAX_TOKEN_LENGTH);
      if ((token = take (reader, length)) == NULL)
        return FALSE;
      if (i < N_BYTE_TOKENS && length == strlen (REPLACEMENT) &&
          memcmp (token, REPLACEMENT, length) == 0)
        return ggo_weight_fail (reader->error, GGO_ERROR_MALFORMED,
                                _ ("An early converter of whisper.cpp has damaged this file's "
                                   "vocabulary; download or convert the model again"));
      if (i < n_text)
        {
          g_string_append_len (bytes, token, length);
          g_array_append_vals (ends, &(gint32){ (gint32) bytes->len }, 1);
        }
    }
  return TRUE;
}

static gboolean
read_vocabulary (Reader *reader, guint32 n_tokens)
{
  gboolean is_english = n_tokens == GGO_WHISPER_ENGLISH_TOKENS;
  guint32 n_text = is_english ? 50256 : 50257;
  guint32 n_languages = n_tokens - n_text - 2 - G_N_ELEMENTS (tasks) - N_TIMESTAMPS;
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (gint32));

  if (n_tokens < GGO_WHISPER_ENGLISH_TOKENS || n_languages > GGO_WHISPER_N_LANGUAGES)
    return ggo_weight_fail (
        reader->error, GGO_ERROR_UNSUPPORTED,
        _ ("The model has %u tokens, which is not one of Whisper's vocabularies"), n_tokens);
  if (!read_text_tokens (reader, n_text, n_tokens, bytes, ends))
    return FALSE;

  add_special (bytes, ends, "endoftext");
  add_special (bytes, ends, "startoftranscript");
  for (guint32 i = 0; i < n_languages; i++)
    add_special (bytes, ends, ggo_whisper_languages[i].code);
  for (gsize i = 0; i < G_N_ELEMENTS (tasks); i++)
    add_special (bytes, ends, tasks[i]);

  set (reader, "tokenizer.ggml.model", GGO_METADATA_TYPE_STRING, g_variant_new_string ("tiktoken"));
  set (reader, "tokenizer.ggml.token_bytes", GGO_METADATA_TYPE_U8,
       g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, bytes->str, bytes->len, 1));
  set_ints (reader, "tokenizer.ggml.token_ends", ends->data, ends->len);
  set (reader, "tokenizer.ggml.eos_token_id", GGO_METADATA_TYPE_U32, g_variant_new_uint32 (n_text));
  set_ints (reader, "tokenizer.ggml.suppress_tokens",
            is_english ? english_symbols : multilingual_symbols,
            is_english ? G_N_ELEMENTS (english_symbols) : G_N_ELEMENTS (multilingual_symbols));
  set_ints (reader, "ggml_gobject.generation.begin_suppress_tokens",
            (gint32[]){ SPACE, (gint32) n_text }, 2);
  return TRUE;
}

static gboolean
read_weight (Reader *reader, const Header *header)
{
  struct
  {
    guint32 rank, name_length, type;
  } head;
  guint32 lengths[MAX_RANK];
  g_autofree char *foreign_type = NULL;
  const char *name;
  GgoWeight *weight;

  if (!copy (reader, &head, sizeof head))
    return FALSE;
  if (head.rank > MAX_RANK || head.name_length > GGO_WEIGHT_MAX_NAME_LENGTH)
    return ggo_weight_fail (reader->error, GGO_ERROR_MALFORMED,
                            _ ("There is no tensor at byte %" PRIu64),
                            reader->position - sizeof head);
  if (!copy (reader, lengths, head.rank * sizeof *lengths) ||
      (name = take (reader, head.name_length)) == NULL ||
      (weight = ggo_weight_table_add_weight (reader->table, name, head.name_length,
                                             reader->error)) == NULL)
    return FALSE;

  /* The file has the innermost dimension first. */
  weight->rank = head.rank;
  for (guint32 i = 0; i < head.rank; i++)
    weight->shape[i] = lengths[head.rank - 1 - i];

  weight->type = ggo_gguf_type_from_code (head.type, &foreign_type);
  if (weight->type == GGO_DATA_TYPE_INVALID)
    return ggo_weight_fail (reader->error, GGO_ERROR_UNSUPPORTED,
                            _ ("The tensor “%s” has the type %s, which is not supported"),
                            weight->name, foreign_type);
  if (ggo_data_type_get_block_n_elements (weight->type) > 1 &&
      header->file_type / 1000 != QUANTIZATION_VERSION)
    return ggo_weight_fail (reader->error, GGO_ERROR_UNSUPPORTED,
                            _ ("The file was quantized in a way that whisper.cpp no longer reads; "
                               "quantize the model again"));

  weight->offset = reader->position;
  return ggo_weight_measure (weight, reader->error) &&
         ggo_weight_locate (weight, reader->window->file, 0, reader->error) &&
         skip (reader, weight->size);
}

gboolean
ggo_whisper_file_read (GgoDataFile *file,
                       GgoWeightTable *table,
                       GCancellable *cancellable,
                       GError **error)
{
  g_auto (GgoFileWindow) window = { .file = file, .cancellable = cancellable };
  Reader reader = { .window = &window, .table = table, .error = error };
  Header header;

  /* Every converter writes the usual filters. */
  if (!copy (&reader, &header, sizeof header) ||
      !skip (&reader, (guint64) header.n_filters * N_FREQUENCIES * sizeof (float)) ||
      !read_vocabulary (&reader, header.n_tokens))
    return FALSE;

  describe_sizes (&reader, &header);
  while (reader.position < ggo_data_file_get_size (file))
    if (!go_on (&reader) || !read_weight (&reader, &header))
      return FALSE;
  return TRUE;
}

void
ggo_whisper_file_rename_weights (GgoWeightTable *table)
{
  for (guint i = 0; i < table->weights->len; i++)
    {
      const GgoWeight *weight = table->weights->pdata[i];
      g_autoptr (GString) name = g_string_new (weight->name);

      for (gsize j = 0; j < G_N_ELEMENTS (renamings); j++)
        g_string_replace (name, renamings[j][0], renamings[j][1], 1);
      ggo_weight_table_rename_weight (table, weight->name, name->str);
    }
}
