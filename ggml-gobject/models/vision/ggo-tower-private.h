/* A vision tower with its projector and its processor's settings, and what a family provides. */
#pragma once

#include "ggml-gobject/core/ops/options/ggo-resize-options.h"
#include "ggml-gobject/models/vision/ggo-vision-private.h"

/* The registry. */
#define GGO_TOWER_FAMILIES(X)                                                                      \
  X (gemma3)                                                                                       \
  X (gemma4)                                                                                       \
  X (gemma4_unified)                                                                               \
  X (qwen3)                                                                                        \
  X (smolvlm)

/* A tower's key in config.json. */
#define GGO_TOWER_KEY(name) "vision_config." name

/* Its architecture in GGUF, and two of its keys. */
#define GGO_TOWER_ARCHITECTURE "clip"
#define GGO_MERGE_SIZE_KEY "vision.projector.scale_factor"
#define GGO_TOWER_EPSILON_KEY "vision.attention.layer_norm_epsilon"

/* Of all tiles together, whatever a processor's settings say. */
#define GGO_MAX_PICTURE_ROWS 65536

typedef struct GgoTowerFamily GgoTowerFamily;

/* Immutable once it is read. */
typedef struct
{
  const GgoTowerFamily *family;
  gpointer settings; /* the family's own */
  GgoPicturePrompt prompt;

  int n_layers;
  gint64 width;
  gint64 inner_width;
  gint64 n_heads;
  double epsilon;
  GgoActivation activation;
  gint64 output_width; /* the language model's */

  gint64 patch_size; /* in pixels */
  gint64 merge_size; /* a square of so many patches gives one row */
  gint64 tile_size;  /* in pixels, or 0 if a picture is one tile of any size */

  GgoResizeFilter filter;
  double mean[3], deviation[3]; /* of colours from 0 to 1 */

  GgoWeightFile *file;
  GHashTable *gguf_settings; /* all of the above, as an “mmproj” file has them */
  char *lost_setting;        /* or the first that it cannot have */
} GgoTower;

/* Lists have spaces between their items. */
struct GgoTowerFamily
{
  const char *model_types;   /* in config.json */
  const char *architectures; /* of the language model in GGUF */
  const char *projector_type;

  const char *prefixes;     /* that a folder's tensors may have */
  const char *layer_prefix; /* and what comes before a layer's number */
  const char *harmless;     /* tensors that the tower does not use, beside the language model's */

  GgoPicturePrompt prompt;
  const char *markers; /* control tokens that layouts need */

  /* Each reads settings, with their defaults: the first those of config.json, the second the
   * processor's. Failures go to the checkpoint. */
  gsize settings_size;
  void (*configure) (GgoTower *tower, GgoCheckpoint *checkpoint, GgoNetwork *network);
  void (*configure_processor) (GgoTower *tower, GgoCheckpoint *checkpoint);

  /* Sets the sizes and counts of @layout, for at most @max_rows rows or else as few as it can. */
  void (*cut) (const GgoTower *tower,
               GgoPictureLayout *layout,
               gint64 height,
               gint64 width,
               gint64 max_rows);

  /* Optional. The text before a tile's rows, or after the last for the number of tiles. */
  char *(*spell) (const GgoPictureLayout *layout, int tile);

  /* From a tile's normalized @pixels [height, width, 3] to its rows. */
  GgoTensor *(*build) (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels);
};

#define GGO_DECLARE_TOWER_FAMILY(name) extern const GgoTowerFamily ggo_tower_family_##name;
GGO_TOWER_FAMILIES (GGO_DECLARE_TOWER_FAMILY)

/* Whether a language model of this kind may have a tower. @tokenizer may be NULL. */
gboolean ggo_tower_check_network (GgoNetwork *network, GgoTokenizer *tokenizer, GError **error);

/* Whether a folder has the weights of a tower, usable or not, of a family that can see. */
gboolean ggo_tower_is_in_folder (GgoCheckpoint *checkpoint);

/* Reads the settings of the tower of @network, whose checkpoint is not sealed: from its folder, or
 * for GGUF, from the file @projector. */
GgoTower *ggo_tower_read (GgoNetwork *network, GgoWeightFile *projector, GError **error);
void ggo_tower_free (GgoTower *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoTower, ggo_tower_free)

/* Its weights, as ggo_checkpoint_open() gives a model's. */
GgoCheckpoint *ggo_tower_open (const GgoTower *self,
                               const GgoLoadSettings *settings,
                               gboolean dry,
                               GCancellable *cancellable,
                               GError **error);

/* The rows for the U8 input “pixels” of [@height, @width, 3], or with 0 for both, of the smallest
 * tile. @layers has a checkpoint. Before that is sealed, it fails for a tensor that it did not use. */
GgoTensor *ggo_tower_build (const GgoTower *self, GgoLayers *layers, gint64 height, gint64 width);

/* As ggo_network_export(), for a folder's tower. */
GHashTable *ggo_tower_export (const GgoTower *self,
                              const GgoLoadSettings *settings,
                              GCancellable *cancellable,
                              GError **error);

GgoPictureLayout *ggo_tower_lay_out (const GgoTower *self,
                                     GgoTokenizer *tokenizer,
                                     gint64 height,
                                     gint64 width,
                                     int max_tokens,
                                     GError **error);

/* The rest is for families, in ggo-tower-parts.c. */

/* Reads the sizes that every transformer has. Those already in @self are the defaults. */
void ggo_tower_read_sizes (GgoTower *self, GgoCheckpoint *checkpoint, const char *activation_key);

/* Reads the patch size, and @merge_key. Likewise. */
void ggo_tower_read_patches (GgoTower *self,
                             GgoCheckpoint *checkpoint,
                             const char *merge_key,
                             const char *merge_gguf);

/* Reads what all processors have. Likewise, and @normalizes is the default of “do_normalize”. */
void ggo_tower_read_colors (GgoTower *self, GgoCheckpoint *checkpoint, gboolean normalizes);

double ggo_tower_read_rope_base (GgoCheckpoint *checkpoint, double usual);

/* From [height, width, channels] to [squares, @size × @size × channels], row by row. Within a
 * square the channels vary fastest, or with @is_planar, slowest. What fills no square is dropped. */
GgoTensor *ggo_tower_cut_squares (GgoLayers *layers, GgoTensor *x, gint64 size, gboolean is_planar);

/* From the patches [n, width] of @pixels to one row for each square of them: side by side, or their
 * mean. */
GgoTensor *
ggo_tower_merge (const GgoTower *self, GgoLayers *layers, GgoTensor *x, GgoTensor *pixels);
GgoTensor *
ggo_tower_pool (const GgoTower *self, GgoLayers *layers, GgoTensor *x, GgoTensor *pixels);

/* The I32 [squares] that tells each square's row (@axis 0) or column (@axis 1) in @pixels. */
GgoTensor *ggo_tower_locate_squares (GgoLayers *layers, GgoTensor *pixels, gint64 size, int axis);

/* The @count frequencies of RoPE. */
GgoTensor *ggo_tower_get_frequencies (GgoLayers *layers, double base, gint64 count);

/* Multiplies @x by a matrix of which a file has @weight, in any shape and type. */
GgoTensor *ggo_tower_multiply (GgoLayers *layers, GgoTensor *x, GgoTensor *weight);

/* SigLIP, which is the tower of several families. It takes tiles of one size, and gives a row for
 * each patch. */
void ggo_siglip_configure (GgoTower *tower, GgoCheckpoint *checkpoint);
GgoTensor *ggo_siglip_build (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels);

/* After the merge size is known. */
void ggo_siglip_count_rows (GgoTower *tower, GgoCheckpoint *checkpoint, const char *merge_key);
