/* The files that stand in for a tokenizer.json, and the calls that give offsets. */
#include "fuzz.h"

#define SAMPLE "\x01 ab  Ab's é\xcc\x81 12345ﬁ™\x1e,中<s>b</s>. A\r\n\r\n🙂[CLS] b "

static void
check_edge (const char *text, gint32 offset)
{
  g_assert_cmpuint (offset, <=, strlen (text));
  g_assert_cmpint (text[offset] & 0xc0, !=, 0x80);
}

static gboolean
tokenize (GgoTokenizer *tokenizer, const char *text, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GgoTokenization) tokens = ggo_tokenizer_tokenize (
      tokenizer, text, text, 200, GGO_ENCODE_PARSE_SPECIAL | GGO_ENCODE_ADD_SPECIAL,
      GGO_TEXT_UNIT_BYTE, cancellable, &error);
  const gint32 *numbers;
  gsize count;

  if (!fuzz_check (tokens != NULL, &error))
    return FALSE;
  numbers = ggo_tokenization_get_ids (tokens, &count);
  g_assert_cmpuint (count, <=, 200);
  for (gsize i = 0; i < count; i++)
    g_assert_cmpuint (numbers[i], <, ggo_tokenizer_get_vocabulary_size (tokenizer));
  numbers = ggo_tokenization_get_offsets (tokens, &count);
  for (gsize i = 0; i < count; i++)
    check_edge (text, numbers[i]);
  return TRUE;
}

static void
split (GgoTokenizer *tokenizer, const char *text, GCancellable *cancellable)
{
  GError *error = NULL;
  g_autoptr (GPtrArray) pieces =
      ggo_tokenizer_split (tokenizer, text, 12, 3, GGO_TEXT_UNIT_BYTE, cancellable, &error);
  int end = 0;

  if (!fuzz_check (pieces != NULL, &error))
    return;
  for (guint i = 0; i < pieces->len; i++)
    {
      g_autoptr (GArray) ids = ggo_tokenizer_encode_full (
          tokenizer, ggo_text_span_get_text (pieces->pdata[i]), GGO_ENCODE_ADD_SPECIAL, NULL, NULL);

      g_assert_cmpuint (ids->len, <=, 12);
      g_assert_cmpint (ggo_text_span_get_end (pieces->pdata[i]), >, end);
      end = ggo_text_span_get_end (pieces->pdata[i]);
      check_edge (text, ggo_text_span_get_start (pieces->pdata[i]));
      check_edge (text, end);
    }
}

static gboolean
use_file (const char *name, const char *data, gsize size, GCancellable *cancellable)
{
  static const char mark[] = "\n@@ text\n";
  const char *found = memmem (data, size, mark, strlen (mark));
  const char *start = found != NULL ? found + strlen (mark) : NULL;
  g_autofree char *text =
      found != NULL ? g_strndup (start, data + size - start) : g_strdup (SAMPLE);
  g_autoptr (GFile) file = g_file_get_child (fuzz_write_folder (name, data, size), name);
  GError *error = NULL;
  g_autoptr (GgoTokenizer) tokenizer = ggo_tokenizer_load (file, cancellable, &error);

  if (!fuzz_check (tokenizer != NULL, &error))
    return FALSE;
  split (tokenizer, text, cancellable);
  return tokenize (tokenizer, text, cancellable) &&
         fuzz_use_tokenizer (tokenizer, text, cancellable);
}

gboolean
fuzz_run_sentencepiece (const char *data, gsize size, GCancellable *cancellable)
{
  return use_file ("tokenizer.model", data, size, cancellable);
}

gboolean
fuzz_run_vocabulary (const char *data, gsize size, GCancellable *cancellable)
{
  const char *name = "vocab.txt";

  if (size >= 4 && memcmp (data, "GGUF", 4) == 0)
    name = "model.gguf";
  else if (memmem (data, size, "@@ merges.txt", strlen ("@@ merges.txt")) != NULL)
    name = "vocab.json";
  else if (size > 0 && data[0] == '{')
    name = "tokenizer.json";
  return use_file (name, data, size, cancellable);
}
