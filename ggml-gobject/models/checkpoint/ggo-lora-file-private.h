/* A LoRA adapter as PEFT or llama.cpp stores it, not yet matched with a model. */
#pragma once

#include "ggml-gobject/formats/weights/ggo-weight-file.h"

/* A module's matrix changes by @scale × @b × @a. For routed experts, both are stacks of matrices. */
typedef struct
{
  GgoTensor *a; /* [rank, inputs]; for a table of embeddings, [rows, rank] */
  GgoTensor *b; /* [outputs, rank] */
  double scale;
  gboolean is_table;
} GgoLoraPair;

/* Of GgoLoraPair, by the name of their module. */
GHashTable *ggo_lora_pairs_new (void);

typedef struct
{
  char *architecture; /* only GGUF tells it */
  GHashTable *pairs;  /* each of two real matrices or stacks, of the same rank */
} GgoLoraFile;

GgoLoraFile *ggo_lora_file_load (GFile *path, GCancellable *cancellable, GError **error);
void ggo_lora_file_free (GgoLoraFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoLoraFile, ggo_lora_file_free)
