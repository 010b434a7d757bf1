/* What the fuzz targets share. See docs/testing.md. */
#pragma once

#include <ggml-gobject/ggml-gobject.h>

typedef enum
{
  FUZZ_SYNTAX_TEXT,
  FUZZ_SYNTAX_BINARY,
  FUZZ_SYNTAX_PROTOBUF,
} FuzzSyntax;

typedef struct
{
  const char *name;
  FuzzSyntax syntax;
  /* Returns whether the input was good enough to get through the last step. */
  gboolean (*run) (const char *data, gsize size, GCancellable *cancellable);
} FuzzTarget;

/* The target that GGML_FUZZ_TARGET names. Also makes warnings fatal. */
const FuzzTarget *fuzz_get_target (void);

/* Lays out a model folder: the files of folder.txt, with those of the input over them. The input
 * starts with the file @first, and a line “@@ NAME” starts another. The folder is borrowed. */
GFile *fuzz_write_folder (const char *first, const char *data, gsize size);

/* Aborts unless a call gave either a result or an error that can be shown. Clears the error. */
gboolean fuzz_check (gboolean succeeded, GError **error);

/* Values for those inputs of @model that are small. */
GHashTable *fuzz_make_inputs (GgoOnnxModel *model);

/* Each of these uses everything that a file offers, and returns whether its main job worked. */
gboolean fuzz_use_weights (GFile *file, GCancellable *cancellable);
gboolean fuzz_use_tokenizer (GgoTokenizer *tokenizer, const char *text, GCancellable *cancellable);
gboolean fuzz_use_template (GgoChatTemplate *template, GCancellable *cancellable);
gboolean fuzz_use_model (GFile *file, GgoDataType weight_type, GCancellable *cancellable);
gboolean fuzz_use_onnx (GFile *file, GCancellable *cancellable);

/* The targets that have files of their own. */
gboolean fuzz_run_adapter (const char *data, gsize size, GCancellable *cancellable);
gboolean fuzz_run_audio (const char *data, gsize size, GCancellable *cancellable);
gboolean fuzz_run_reply (const char *data, gsize size, GCancellable *cancellable);
gboolean fuzz_run_sentencepiece (const char *data, gsize size, GCancellable *cancellable);
gboolean fuzz_run_session (const char *data, gsize size, GCancellable *cancellable);
/* A vocab.txt, a vocab.json with merges.txt, a tokenizer.json or a GGUF file, as the input looks. */
gboolean fuzz_run_vocabulary (const char *data, gsize size, GCancellable *cancellable);
gboolean fuzz_run_whisper (const char *data, gsize size, GCancellable *cancellable);

/* Each of these compiles a grammar, and follows it with random bytes. */
gboolean fuzz_run_schema (const char *data, gsize size, GCancellable *cancellable);
gboolean fuzz_run_regex (const char *data, gsize size, GCancellable *cancellable);
gboolean fuzz_run_gbnf (const char *data, gsize size, GCancellable *cancellable);
