/* A tokenizer.json and the files beside it, with the settings that transformers draws from them.
 * An older file that stands in for tokenizer.json is described as one. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

/* What goes around a text when special tokens are added. */
typedef enum
{
  GGO_POST_PROCESSOR_AS_IN_FILE,
  GGO_POST_PROCESSOR_AS_IN_SETTINGS, /* add_bos_token and add_eos_token */
  GGO_POST_PROCESSOR_NOTHING,
  GGO_POST_PROCESSOR_BOS,
  GGO_POST_PROCESSOR_BERT,
  GGO_POST_PROCESSOR_ROBERTA,
  GGO_POST_PROCESSOR_XLM_ROBERTA,
  GGO_POST_PROCESSOR_T5,
} GgoPostProcessorKind;

/* What ids a class gives to the pieces of a SentencePiece model. */
typedef enum
{
  GGO_NUMBERING_PLAIN, /* there is no class but that which follows the file */
  GGO_NUMBERING_AS_IN_FILE,
  GGO_NUMBERING_XLM_ROBERTA,
  GGO_NUMBERING_CAMEMBERT,
  GGO_NUMBERING_T5,
} GgoNumbering;

/* Starts zeroed. The root of a missing file is NULL. */
typedef struct
{
  GFile *file;
  GPtrArray *documents;
  const GgoJson *tokenizer;  /* tokenizer.json */
  const GgoJson *vocabulary; /* its model's */
  const GgoJson *merges;     /* likewise */
  const GgoJson *config;     /* tokenizer_config.json */
  const GgoJson *map;        /* special_tokens_map.json, unless the config supersedes it */
  const GgoJson *added;      /* added_tokens.json, likewise */
  const GgoJson *generation; /* generation_config.json */
  const GgoJson *model;      /* config.json */

  /* The tokenizer's class decides these. */
  const GgoJson *stages;    /* as in tokenizer.json, but "model" need only have its options */
  const GgoJson *defaults;  /* the special tokens that the files need not name */
  gboolean uses_unknown;    /* whether the model takes the setting unk_token */
  gboolean resets_special;  /* whether all special tokens lose their options */
  gboolean adds_raw_tokens; /* whether no added token is normalized */
  GgoPostProcessorKind wrap;
} GgoTokenizerFiles;

/* The file that holds the vocabulary, in the folder @path or beside the file @path, or NULL. */
GFile *ggo_tokenizer_files_find (GFile *path, GCancellable *cancellable);
/* Whether @file is taken for a tokenizer.json, which needs no class. */
gboolean ggo_tokenizer_file_is_whole (GFile *file);

/* Reads the tokenizer's @file and those beside it. Clear @self even if that fails. */
gboolean ggo_tokenizer_files_open (GgoTokenizerFiles *self, GFile *file, GgoWork *work);
void ggo_tokenizer_files_clear (GgoTokenizerFiles *self, GCancellable *cancellable);

/* Returns the root of @document, which may be NULL and now belongs to @self. */
const GgoJson *ggo_tokenizer_files_keep (GgoTokenizerFiles *self, GgoJsonDocument *document);
/* The same for the text @json, which is freed. NULL once @work has failed. */
const GgoJson *ggo_tokenizer_files_take (GgoTokenizerFiles *self, GString *json, GgoWork *work);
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

/* Each sets the tokenizer, its vocabulary and its merges from an older kind of file. */
void ggo_tokenizer_files_read_words (GgoTokenizerFiles *self, GgoWork *work);  /* vocab.txt */
void ggo_tokenizer_files_read_merges (GgoTokenizerFiles *self, GgoWork *work); /* vocab.json */
void ggo_tokenizer_files_read_pieces (GgoTokenizerFiles *self, GgoWork *work); /* SentencePiece */

GgoNumbering ggo_tokenizer_files_get_numbering (const GgoTokenizerFiles *self);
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
/* Appends a comma to @json unless an array or object has just been opened, and returns @json. */
GString *ggo_json_begin_member (GString *json);
/* Parses JSON that is written with single quotes, to be legible in C. */
GgoJsonDocument *ggo_stages_parse (const char *format, ...) G_GNUC_PRINTF (1, 2);
