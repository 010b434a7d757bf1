/* A model's settings and weights, the same from a Hugging Face folder and from a GGUF file.
 * Everything is asked for by both of its names; either may be NULL, or list spellings
 * separated by “|”. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-file.h"
#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"
#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"
#include "ggml-gobject/models/checkpoint/ggo-quantization-private.h"
#include "ggml-gobject/models/checkpoint/ggo-recipe-private.h"

/* As a fallback: there is none. As a dimension: any length will do. */
#define GGO_REQUIRED (-1)
#define GGO_ANY_LENGTH (-1)

/* The most that any size, count or length in a model's settings may be. */
#define GGO_MAX_SETTING (1 << 24)
#define GGO_MAX_LAYERS 1024
#define GGO_MAX_HEAD_SIZE 4096

/* As a setting's GGUF name: a conversion keeps the setting in another way, such as in tensors. */
#define GGO_KEPT ""

typedef struct
{
  gboolean is_gguf;
  char *architecture;
  const GgoJson *config;   /* of the text model; NULL for GGUF */
  const char *config_name; /* the file that it is from, for errors */

  /* The first bad setting. Getters return something harmless after it. */
  GError *error;

  /* A folder's settings so far, as GVariants by their GGUF keys, and the first that has none. */
  GHashTable *gguf_settings;
  char *lost_setting;

  /*< private >*/
  GgoWeightFile *file;
  GgoJsonDocument *document;
  char **names;        /* of the file's tensors */
  char **prefixes;     /* that those may have */
  GHashTable *used;    /* those of them that were asked for */
  GHashTable *tensors; /* by name, as they were first handed out */
  guint64 n_bytes;     /* of those, in memory */
  guint64 n_bytes_read;
  gboolean is_quantized;
  GgoQuantization quantization;
  GgoRecipe recipe;
  gboolean is_surveying;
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

/* The same on a file that is open already, such as for another network in it. The caller sets
 * @architecture, and for a folder's settings @config. */
GgoCheckpoint *ggo_checkpoint_new (const GgoLoadSettings *settings,
                                   GgoWeightFile *file,
                                   gboolean dry,
                                   GCancellable *cancellable,
                                   GError **error);

/* Closes the files. From now on it hands out only the weights that it has before, to any
 * thread, and no settings. */
void ggo_checkpoint_seal (GgoCheckpoint *self);
gboolean ggo_checkpoint_is_sealed (GgoCheckpoint *self);
void ggo_checkpoint_free (GgoCheckpoint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoCheckpoint, ggo_checkpoint_free)

/* Settings, in ggo-checkpoint-config.c. GGUF keys are given without the architecture. A key in
 * config.json may be a path, such as "rope_scaling.factor". It is looked up in the settings of the
 * text model, or if it starts with “/”, in those of the whole. Integers are from 1 up, or from 0
 * if that is the fallback.
 *
 * Reading a folder's setting also tells how to convert it. The value is kept under its GGUF key.
 * If that is NULL, GGUF implies the fallback, and a model with another value cannot be converted.
 */
gint64
ggo_checkpoint_get_int (GgoCheckpoint *self, const char *key, const char *gguf, gint64 fallback);
/* May be 0, whatever the fallback. */
gint64
ggo_checkpoint_get_count (GgoCheckpoint *self, const char *key, const char *gguf, gint64 fallback);
double
ggo_checkpoint_get_double (GgoCheckpoint *self, const char *key, const char *gguf, double fallback);
gboolean ggo_checkpoint_get_boolean (GgoCheckpoint *self,
                                     const char *key,
                                     const char *gguf,
                                     gboolean fallback);

/* These three tell nothing about conversion. A list must have @length numbers or booleans, from 0
 * to GGO_MAX_SETTING; it gives FALSE if the setting is no list. */
gboolean ggo_checkpoint_get_list (GgoCheckpoint *self,
                                  const char *key,
                                  const char *gguf,
                                  double *values,
                                  gint64 length);
char *ggo_checkpoint_dup_string (GgoCheckpoint *self,
                                 const char *key,
                                 const char *gguf,
                                 const char *fallback);
const GgoJson *ggo_checkpoint_get_json (GgoCheckpoint *self, const char *key);

/* Whether config.json says null for @key, which getters take for a missing key. */
gboolean ggo_checkpoint_is_null (GgoCheckpoint *self, const char *key);

/* A GGUF value, or NULL. One takes a whole key, and the other a key of the architecture. */
GVariant *ggo_checkpoint_get_metadata (GgoCheckpoint *self, const char *key);
GVariant *ggo_checkpoint_get_variant (GgoCheckpoint *self, const char *gguf);

/* For a setting of which only one value is implemented: refuses any other. TRUE is 1. */
void ggo_checkpoint_require (GgoCheckpoint *self, const char *key, const char *gguf, double value);

/* Whether a folder has the tensors that match @pattern, by the flag @key, which is off by default.
 * It is an error if they are there but switched off. TRUE for GGUF, which has no such flags. */
gboolean ggo_checkpoint_get_switch (GgoCheckpoint *self, const char *key, const char *pattern);

/* A conversion is to write the floating @value as @gguf, or is to be refused because of @key.
 * A @gguf that starts with “/” is a whole key. */
void ggo_checkpoint_keep_setting (GgoCheckpoint *self, const char *gguf, GVariant *value);
void ggo_checkpoint_lose_setting (GgoCheckpoint *self, const char *key);

/* Fails with the setting's name, as the file spells it, followed by what is wrong with it. */
void ggo_checkpoint_reject (GgoCheckpoint *self,
                            GgoError code,
                            const char *key,
                            const char *gguf,
                            const char *format,
                            ...) G_GNUC_PRINTF (5, 6);
void ggo_checkpoint_fail (GgoCheckpoint *self, GgoError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
gboolean ggo_checkpoint_check (GgoCheckpoint *self, GError **error);

/* Weights, in ggo-checkpoint-weights.c. Names in a folder are given without what the model's class
 * puts before them, which is nothing or one of @prefixes. Those, and the glob patterns below, are
 * lists with spaces between. */
void ggo_checkpoint_set_prefixes (GgoCheckpoint *self, const char *prefixes);
gboolean ggo_checkpoint_has (GgoCheckpoint *self, const char *name);

/* Counts a tensor as used, if there is one of that name. */
void ggo_checkpoint_skip (GgoCheckpoint *self, const char *name);

/* The whole name of the first tensor that matches, or NULL. */
const char *ggo_checkpoint_find (GgoCheckpoint *self, const char *patterns);

/* The whole name of the first tensor that nothing has asked for and that does not match. */
const char *ggo_checkpoint_find_unused (GgoCheckpoint *self, const char *harmless);

/* Whether the matrix @copy holds the numbers of @name, in which case it counts as used. A dry
 * checkpoint compares only their first rows. */
gboolean ggo_checkpoint_is_copy (GgoCheckpoint *self, const char *name, const char *copy);

/* Checks the shape, makes a vector F32, and quantizes a matrix as its @role allows, if that was
 * asked for. With @transposed, a folder stores a float matrix with its last axes swapped. A “*” in
 * @name stands for the numbers of several matrices, which are stacked. */
GgoTensor *ggo_checkpoint_get (GgoCheckpoint *self,
                               GgoBuilder *builder,
                               const char *name,
                               GgoWeightRole role,
                               gboolean transposed,
                               const gint64 *shape,
                               gsize rank);

/* GGUF may have a factor for the products with the weight @name: @count of them, one for each of
 * its matrices. NULL if it has none. */
GgoTensor *ggo_checkpoint_get_factors (GgoCheckpoint *self,
                                       GgoBuilder *builder,
                                       const char *name,
                                       gint64 count);

/* If this gives TRUE, the types of the weights depend on which there are. Then ask for them all
 * once, and end the survey, which forgets what it handed out. */
gboolean ggo_checkpoint_begin_survey (GgoCheckpoint *self);
void ggo_checkpoint_end_survey (GgoCheckpoint *self);

/* Of the weights handed out so far. */
guint64 ggo_checkpoint_get_byte_size (GgoCheckpoint *self);
gboolean ggo_checkpoint_is_quantized (GgoCheckpoint *self);

/* In ggo-checkpoint-checksum.c. The first works only before sealing. The second reads all weights
 * that were handed out, and adds to @sum. */
guint64 ggo_checkpoint_sum_settings (GgoCheckpoint *self);
gboolean ggo_checkpoint_sum_weights (GgoCheckpoint *self,
                                     guint64 *sum,
                                     GCancellable *cancellable,
                                     GError **error);

/* Prepares the first plan, and so packs the weights, with the loader's progress. */
gboolean ggo_checkpoint_prepare (GgoCheckpoint *self, GgoComputePlan *plan, GError **error);
