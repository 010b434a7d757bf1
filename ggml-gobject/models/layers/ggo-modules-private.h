/* A model's linear modules as adapters see them, and how GGUF lays them out. */
#pragma once

#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"
#include "ggml-gobject/models/checkpoint/ggo-lora-file-private.h"

/* How GGUF's order differs from a folder's. From @first on along @axis, a folder has
 * [blocks, outer, inner, rest], and GGUF has the middle two swapped. All zeros is no difference. */
typedef struct
{
  int axis;
  gint64 first;
  gint64 n_blocks, n_outer, n_inner;
} GgoReordering;

GgoTensor *ggo_reordering_apply (const GgoReordering *self,
                                 GgoBuilder *builder,
                                 GgoTensor *x,
                                 gboolean to_gguf);

typedef struct
{
  char *name;       /* in a folder, without what the model's class puts before it */
  gint64 n_outputs; /* 0 if the model does without it */
  gint64 n_inputs;  /* of a table, its rows */
  gint64 n_experts; /* 0 unless it is a stack of their matrices */
  gboolean is_table;
  GgoReordering reordering;
} GgoModule;

typedef struct
{
  GHashTable *by_name;
  GHashTable *by_gguf_name;
} GgoModules;

void ggo_modules_init (GgoModules *self);
void ggo_modules_clear (GgoModules *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoModules, ggo_modules_clear)

/* Takes over the strings. @gguf may be NULL. */
void ggo_modules_add (GgoModules *self, const GgoModule *module, char *gguf);

/* By a folder's @name, which may have one of @prefixes, a list with spaces between. Or NULL. */
const GgoModule *ggo_modules_find (const GgoModules *self, const char *prefixes, const char *name);

/* An adapter that fits one model: immutable, and in an atomic rc box. */
typedef struct
{
  GHashTable *pairs; /* by the name of a GgoModule, and laid out as that model's weights */
  guint64 checksum;
  guint id; /* of the GgoAdapter that it came from */
} GgoLora;

GgoLora *ggo_lora_new (void);
void ggo_lora_unref (GgoLora *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoLora, ggo_lora_unref)

/* Reads @pair into memory. @from_gguf and @to_gguf tell the formats of the adapter and the model. */
gboolean ggo_lora_add (GgoLora *self,
                       const GgoModule *module,
                       const GgoLoraPair *pair,
                       gboolean from_gguf,
                       gboolean to_gguf,
                       GCancellable *cancellable,
                       GError **error);

/* Adds to @y what the adapter changes in the result of @module for @x. @indices pick the experts
 * of a stack, and are otherwise NULL. */
GgoTensor *ggo_lora_apply (const GgoLora *self,
                           double scale,
                           GgoBuilder *builder,
                           const char *module,
                           GgoTensor *x,
                           GgoTensor *indices,
                           GgoTensor *y);

/* An adapter in use. */
typedef struct
{
  GgoLora *lora;
  double scale;
} GgoScaledLora;
