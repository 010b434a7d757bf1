/* How a language model sees: the tokens that stand for a picture, and the rows that its vision
 * tower makes of the pixels. Any thread may call these, also several at once. */
#pragma once

#include "ggml-gobject/models/architectures/ggo-network-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer.h"

/* Among a layout's tokens, a row that takes an embedding. */
#define GGO_PICTURE_ROW (-1)

/* In pixels. */
#define GGO_MAX_PICTURE_SIDE (1 << 19)

typedef struct GgoVision GgoVision;

/* How a picture is written in a prompt. Without a GgoPicturePrompt the model cannot see. */
typedef struct
{
  const char *placeholder; /* the control token that the layout's tokens replace */
  const char *spelling;    /* what chat templates write for a part of the type “image” */

  /* Plain text around the layout's tokens, which is encoded together with its neighbours. */
  const char *before;
  const char *after;

  gboolean has_positions;    /* layouts have them, and text after a picture needs them too */
  gboolean is_bidirectional; /* a tile's rows attend to each other, so they must be one span */
  int max_tile_rows;         /* of any layout */
} GgoPicturePrompt;

/* A picture is cut into tiles, which are encoded one by one. Each gives one unbroken run of
 * @n_tile_rows rows among the tokens. */
typedef struct
{
  gint32 *tokens;
  int n_tokens;
  int n_tiles;
  int n_tile_rows;

  /* [GGO_N_POSITION_AXES, n_tokens], counted from the position of the first token; or NULL if they
   * are those of text. What follows the picture is @n_positions further on than its first token. */
  gint32 *positions;
  int n_positions;

  /*< private >*/
  gint64 height, width;               /* that the picture is resized to */
  gint64 draft_height, draft_width;   /* that it has on the way there, or 0 */
  gint64 n_grid_rows, n_grid_columns; /* of the tiles that it is cut into, or 0 */
} GgoPictureLayout;

void ggo_picture_layout_free (GgoPictureLayout *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoPictureLayout, ggo_picture_layout_free)

/* Call it before the checkpoint of @network is sealed. It reads settings but no weights, and never
 * fails: what keeps a model from seeing is told when a picture comes. */
GgoVision *ggo_vision_new (const GgoLoadSettings *settings,
                           GgoNetwork *network,
                           GgoTokenizer *tokenizer,
                           GCancellable *cancellable);
void ggo_vision_free (GgoVision *self);

/* Whether the model of a checkpoint that is just opened has a tower that could be run. */
gboolean ggo_vision_detect (GgoCheckpoint *checkpoint);

/* NULL if the model cannot see, with the reason. */
const GgoPicturePrompt *ggo_vision_get_prompt (GgoVision *self, GError **error);

/* @max_tokens bounds all tokens of the layout; with 0, only the model's processor does. Fails if the
 * model cannot do with so few. The same arguments always give the same layout. */
GgoPictureLayout *
ggo_vision_lay_out (GgoVision *self, gint64 height, gint64 width, int max_tokens, GError **error);

/* Of all that decides the rows of a picture. The first call reads the tower's weights. */
gboolean ggo_vision_get_checksum (GgoVision *self,
                                  guint64 *checksum,
                                  GCancellable *cancellable,
                                  GError **error);

/* What the tower takes once it is loaded, while it encodes; 0 if the model cannot see. */
guint64 ggo_vision_estimate_memory (GgoVision *self);

/* Adds to @lora, which ggo_network_fit_lora() has made of @file, its changes to the tower. */
gboolean ggo_vision_fit_lora (GgoVision *self,
                              const GgoLoraFile *file,
                              GgoLora *lora,
                              GCancellable *cancellable,
                              GError **error);

/* What is kept between the tiles of one picture. One thread at a time may use it. */
typedef struct GgoPictureEncoder GgoPictureEncoder;

/* Does no work yet. It borrows all three. @pixels are U8 [height, width, 1, 3 or 4]. */
GgoPictureEncoder *
ggo_picture_encoder_new (GgoVision *vision, GgoTensor *pixels, const GgoPictureLayout *layout);
void ggo_picture_encoder_free (GgoPictureEncoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoPictureEncoder, ggo_picture_encoder_free)

/* Before the first tile. @loras are GgoScaledLoras that never change, or NULL. */
void ggo_picture_encoder_set_loras (GgoPictureEncoder *self, GArray *loras);

/* Gives a tile as the tower gets it, in U8 [height, width, 3]. */
GgoTensor *ggo_picture_encoder_cut (GgoPictureEncoder *self,
                                    int tile,
                                    int n_threads,
                                    int priority,
                                    GCancellable *cancellable,
                                    GError **error);

/* Gives a tile's rows as the F32 constant [n_tile_rows, ggo_dimensions_get_row_width()], and loads
 * the tower first if need be. Tiles may come in any order, and a call that failed may be repeated. */
GgoTensor *ggo_picture_encoder_encode (GgoPictureEncoder *self,
                                       int tile,
                                       int n_threads,
                                       int priority,
                                       GCancellable *cancellable,
                                       GError **error);
