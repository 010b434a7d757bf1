/* A model's settings and weights, the same from a Hugging Face folder and from a GGUF file.
 * Everything is asked for by both of its names; either may be NULL, or list spellings
 * separated by “|”. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file.h"
#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"
#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"

/* As a fallback: there is none. As a dimension: any length will do. */
#define GGO_REQUIRED (-1)
#define GGO_ANY_LENGTH (-1)

/* The most that any size, count or length in a model's settings may be. */
#define GGO_MAX_SETTING (1 << 24)
#define GGO_MAX_LAYERS 1024
#define GGO_MAX_HEAD_SIZE 4096

typedef struct
{
  gboolean is_gguf;
  char *architecture;
  const GgoJson *config; /* NULL for GGUF */

  /* The first bad setting. Getters return something harmless after it. */
  GError *error;

  /*< private >*/
  GgoWeightFile *file;
  GgoJsonDocument *document;
  GHashTable *tensors; /* by name, as they were first handed out */
  GgoDataType weight_type;
  guint64 n_bytes; /* of those, in memory */
  guint64 n_bytes_read;
  gboolean is_quantized;
  const GgoLoadSettings *settings;
  GCancellable *cancellable;
  gboolean dry;
} GgoCheckpoint;

/* With @dry, weights are not really quantized, which is enough to learn their size. Until
 * ggo_checkpoint_seal(), @settings and @cancellable are in use. */
GgoCheckpoint *ggo_checkpoint_open (const GgoLoadSettings *settings,
                                    gboolean dry,
                                    GCancellable *cancellable,
                                    GError **error);

/* Closes the files. From now on it hands out only the weights that it has before, to any
 * thread, and no settings. */
void ggo_checkpoint_seal (GgoCheckpoint *self);
void ggo_checkpoint_free (GgoCheckpoint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoCheckpoint, ggo_checkpoint_free)

/* Settings, in ggo-checkpoint-config.c. GGUF keys are given without the architecture. A key in
 * config.json may be a path, such as "rope_scaling.factor". Integers are from 1 up, or from 0
 * if that is the fallback. */
gint64
ggo_checkpoint_get_int (GgoCheckpoint *self, const char *key, const char *gguf, gint64 fallback);
double
ggo_checkpoint_get_double (GgoCheckpoint *self, const char *key, const char *gguf, double fallback);
gboolean ggo_checkpoint_get_boolean (GgoCheckpoint *self,
                                     const char *key,
                                     const char *gguf,
                                     gboolean fallback);
char *ggo_checkpoint_dup_string (GgoCheckpoint *self,
                                 const char *key,
                                 const char *gguf,
                                 const char *fallback);
const GgoJson *ggo_checkpoint_get_json (GgoCheckpoint *self, const char *key);

void ggo_checkpoint_fail (GgoCheckpoint *self, GgoError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
gboolean ggo_checkpoint_check (GgoCheckpoint *self, GError **error);

/* Weights. Names in a folder are given without the prefix of the model's class. */
gboolean ggo_checkpoint_has (GgoCheckpoint *self, const char *name);

/* Checks the shape, makes a vector F32, and quantizes a matrix if that was asked for. With
 * @transposed, a folder stores the matrix with its axes swapped. */
GgoTensor *ggo_checkpoint_get (GgoCheckpoint *self,
                               GgoBuilder *builder,
                               const char *name,
                               gboolean transposed,
                               const gint64 *shape,
                               gsize rank);

/* Of the weights handed out so far. */
guint64 ggo_checkpoint_get_byte_size (GgoCheckpoint *self);
gboolean ggo_checkpoint_is_quantized (GgoCheckpoint *self);

/* Prepares the first plan, and so packs the weights, with the loader's progress. */
gboolean ggo_checkpoint_prepare (GgoCheckpoint *self, GgoComputePlan *plan, GError **error);
