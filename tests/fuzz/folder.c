/* Turns an input into files. Weights are left out of inputs and filled in here, so that mutations
 * fall on sizes and settings. */
#include "fuzz.h"

#include "ggml-gobject/formats/json/ggo-json-private.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#define MARK "\n@@ "
#define FILLER_SIZE (48 << 10)

static const char *const subfolders[] = { "1_Pooling", "2_Dense" };

/* No other name is ever written. */
static const char *const names[] = {
  "model.safetensors",
  "model.safetensors.index.json",
  "shard.safetensors",
  "model.gguf",
  "model-00001-of-00002.gguf",
  "model-00002-of-00002.gguf",
  "model.onnx",
  "model.data",
  "mmproj.gguf",
  "config.json",
  "preprocessor_config.json",
  "processor_config.json",
  "generation_config.json",
  "tokenizer.json",
  "tokenizer.model",
  "vocab.txt",
  "vocab.json",
  "merges.txt",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "chat_template.jinja",
  "chat_template.json",
  "modules.json",
  "config_sentence_transformers.json",
  "sentence_bert_config.json",
  "1_Pooling/config.json",
  "adapter.gguf",
  "adapter_config.json",
  "adapter_model.safetensors",
  "session",
  "2_Dense/config.json",
  "2_Dense/model.safetensors",
};

#define N_FILES G_N_ELEMENTS (names)

typedef struct
{
  const char *data; /* NULL if there is no such file */
  gsize size;
} Part;

static GFile *folder;
static char *base_text;
static Part base[N_FILES];
static Part written[N_FILES];
static float filler[FILLER_SIZE / sizeof (float)];

static Part *
find_part (Part *parts, const char *name, gsize length)
{
  for (gsize i = 0; i < N_FILES; i++)
    if (strlen (names[i]) == length && memcmp (names[i], name, length) == 0)
      return &parts[i];
  return NULL;
}

/* An empty part takes its file away. */
static void
split (Part *parts, const char *first, const char *data, gsize size)
{
  Part *part = find_part (parts, first, strlen (first));
  const char *end = data + size;

  while (TRUE)
    {
      const char *mark = memmem (data, (gsize) (end - data), MARK, strlen (MARK));
      const char *stop = mark != NULL ? mark : end;

      if (part != NULL)
        *part = (Part){ stop > data ? data : NULL, (gsize) (stop - data) };
      if (mark == NULL)
        return;

      mark += strlen (MARK);
      data = memchr (mark, '\n', (gsize) (end - mark));
      if (data == NULL)
        return;
      part = find_part (parts, mark, (gsize) (data++ - mark));
    }
}

/* How many bytes of weights a safetensors header asks for. */
static gsize
measure_weights (Part header)
{
  g_autoptr (GgoJsonDocument) document = ggo_json_parse (header.data, header.size, NULL, NULL);
  const GgoJson *root = ggo_json_document_get_root (document);
  gint64 size = 0;

  for (gsize i = 0; i < ggo_json_length (root); i++)
    {
      const GgoJson *offsets = ggo_json_get (ggo_json_at (root, i), "data_offsets");

      size = MAX (size, ggo_json_to_int (ggo_json_at (offsets, 1), 0));
    }
  return (gsize) MIN (size, FILLER_SIZE);
}

static void
write_file (const char *name, Part part)
{
  g_autofree char *path = g_build_filename (g_file_peek_path (folder), name, NULL);
  guint64 header_size = GUINT64_TO_LE (part.size);
  gsize weights_size = 0;
  FILE *stream;

  if (part.data == NULL)
    {
      g_remove (path);
      return;
    }

  stream = fopen (path, "wb");
  g_assert_nonnull (stream);

  /* The other inputs are written as they are, so that short files are met too. */
  if (g_str_has_suffix (name, ".gguf") && part.size % 8 != 7)
    weights_size = FILLER_SIZE;
  else if (g_str_has_suffix (name, ".safetensors") && part.data[0] == '{')
    {
      weights_size = measure_weights (part);
      fwrite (&header_size, sizeof header_size, 1, stream);
    }
  fwrite (part.data, 1, part.size, stream);
  fwrite (filler, 1, weights_size, stream);
  g_assert_false (ferror (stream));
  g_assert_cmpint (fclose (stream), ==, 0);
}

static void
remove_folder (void)
{
  for (gsize i = 0; i < N_FILES; i++)
    write_file (names[i], (Part){ 0 });
  for (gsize i = 0; i < G_N_ELEMENTS (subfolders); i++)
    write_file (subfolders[i], (Part){ 0 });
  g_rmdir (g_file_peek_path (folder));
}

static void
make_folder (void)
{
  g_autofree char *path = g_dir_make_tmp ("ggo-fuzz-XXXXXX", NULL);
  gsize size;

  g_assert_nonnull (path);
  for (gsize i = 0; i < G_N_ELEMENTS (subfolders); i++)
    {
      g_autofree char *subfolder = g_build_filename (path, subfolders[i], NULL);

      g_assert_cmpint (g_mkdir (subfolder, 0700), ==, 0);
    }
  folder = g_file_new_for_path (path);
  atexit (remove_folder);

  g_assert_true (g_file_get_contents (FUZZ_SOURCE_DIR "/folder.txt", &base_text, &size, NULL));
  split (base, "config.json", base_text, size);
  for (gsize i = 0; i < G_N_ELEMENTS (filler); i++)
    filler[i] = (float) (i * 7 % 13) / 16 - 0.375f;
}

GFile *
fuzz_write_folder (const char *first, const char *data, gsize size)
{
  Part parts[N_FILES];

  if (folder == NULL)
    make_folder ();

  memcpy (parts, base, sizeof parts);
  split (parts, first, data, size);
  for (gsize i = 0; i < N_FILES; i++)
    if (parts[i].data != base[i].data || written[i].data != base[i].data)
      write_file (names[i], parts[i]);
  memcpy (written, parts, sizeof parts);
  return folder;
}
