/* A tokenizer.json and the files beside it, with the settings that transformers draws from them. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

/* What goes around a text when special tokens are added. */
typedef enum
{
  GGO_POST_PROCESSOR_AS_IN_FILE,
  GGO_POST_PROCESSOR_NOTHING,
  GGO_POST_PROCESSOR_BOS,
  GGO_POST_PROCESSOR_CLS_SEP,
} GgoPostProcessorKind;

/* Starts zeroed. The root of a missing file is NULL. */
typedef struct
{
  GFile *file;
  GPtrArray *documents;
  const GgoJson *tokenizer;  /* tokenizer.json */
  const GgoJson *config;     /* tokenizer_config.json */
  const GgoJson *map;        /* special_tokens_map.json, unless the config supersedes it */
  const GgoJson *added;      /* added_tokens.json, likewise */
  const GgoJson *generation; /* generation_config.json */
  const GgoJson *model;      /* config.json */

  /* The tokenizer's class decides these. */
  const GgoJson *stages;   /* as in tokenizer.json, but "model" need only have its options */
  const GgoJson *defaults; /* the special tokens that the files need not name */
  gboolean uses_unknown;   /* whether the model takes the setting unk_token */
  gboolean resets_special; /* whether all special tokens lose their options */
  GgoPostProcessorKind wrap;
} GgoTokenizerFiles;

/* Reads the tokenizer.json @file and those beside it. Clear @self even if that fails. */
gboolean ggo_tokenizer_files_open (GgoTokenizerFiles *self, GFile *file, GgoWork *work);
void ggo_tokenizer_files_clear (GgoTokenizerFiles *self, GCancellable *cancellable);

/* Returns the root of @document, which may be NULL and now belongs to @self. */
const GgoJson *ggo_tokenizer_files_keep (GgoTokenizerFiles *self, GgoJsonDocument *document);
/* Keeps the file @name. NULL if there is none, or once @work has failed. */
const GgoJson *ggo_tokenizer_files_load (GgoTokenizerFiles *self, const char *name, GgoWork *work);

/* The setting @key from the first file that has it, even as null, or else the class's default. */
const GgoJson *ggo_tokenizer_files_get (const GgoTokenizerFiles *self, const char *key);
/* Gives @fallback for a null, and fails for anything else that is no boolean. */
gboolean ggo_tokenizer_files_get_flag (const GgoTokenizerFiles *self,
                                       const char *key,
                                       gboolean fallback,
                                       GgoWork *work);
/* The spelling of the special token @key, such as "bos_token", or NULL. */
const char *ggo_tokenizer_files_get_token (const GgoTokenizerFiles *self, const char *key);

/* Sets what the class decides. */
void ggo_tokenizer_files_apply_class (GgoTokenizerFiles *self, GgoWork *work);

/* A token is written as a string, or as an object that has that as "content". */
const char *ggo_token_get_content (const GgoJson *token);
/* "BPE", "WordPiece" and so on, for the "model" of a tokenizer.json. */
const char *ggo_token_model_get_type (const GgoJson *model);
/* Appends the stages of @stage to @stages, with those of each Sequence, which are under @list. */
void ggo_stages_flatten (const GgoJson *stage, const char *list, GPtrArray *stages);
/* Whether the member @key of @stage is the string @value. */
gboolean ggo_stage_has (const GgoJson *stage, const char *key, const char *value);
/* Parses JSON that is written with single quotes, to be legible in C. */
GgoJsonDocument *ggo_stages_parse (const char *format, ...) G_GNUC_PRINTF (1, 2);
