/* Gemma 3: every picture is stretched to one square tile. */
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

#include <math.h>

#define ROWS_KEY "mm_tokens_per_image"
#define START "<start_of_image>"
#define END "<end_of_image>"

static void
configure (GgoTower *tower, GgoCheckpoint *checkpoint, GgoNetwork *network)
{
  gint64 n_rows = ggo_checkpoint_get_int (checkpoint, ROWS_KEY, GGO_KEPT, 256);

  tower->width = 768;
  tower->n_heads = 12;
  tower->patch_size = 16;
  tower->merge_size = 4;
  ggo_siglip_configure (tower, checkpoint);
  ggo_tower_read_patches (tower, checkpoint, NULL, GGO_MERGE_SIZE_KEY);

  /* A folder tells the result, and GGUF the way there. */
  if (!checkpoint->is_gguf)
    {
      tower->merge_size =
          MAX (tower->tile_size / tower->patch_size / (gint64) sqrt ((double) n_rows), 1);
      ggo_checkpoint_keep_setting (checkpoint, GGO_MERGE_SIZE_KEY,
                                   g_variant_new_uint32 ((guint32) tower->merge_size));
    }
  ggo_siglip_count_rows (tower, checkpoint, ROWS_KEY);
  ggo_checkpoint_require (checkpoint, ROWS_KEY, NULL, tower->prompt.max_tile_rows);
}

static void
configure_processor (GgoTower *tower, GgoCheckpoint *checkpoint)
{
  static const char *const keys[] = { "size.height", "size.width" };

  for (gsize i = 0; i < G_N_ELEMENTS (keys) && !checkpoint->is_gguf; i++)
    if (ggo_checkpoint_get_int (checkpoint, keys[i], GGO_KEPT, 224) != tower->tile_size)
      ggo_checkpoint_reject (checkpoint, GGO_ERROR_MALFORMED, keys[i], NULL,
                             _ ("is not the “image_size” of the vision tower"));
  ggo_checkpoint_require (checkpoint, "do_pan_and_scan", NULL, FALSE);

  tower->filter = GGO_RESIZE_FILTER_LINEAR;
  ggo_tower_read_colors (tower, checkpoint, TRUE);
}

static void
cut (const GgoTower *tower, GgoPictureLayout *layout, gint64 height, gint64 width, gint64 max_rows)
{
  layout->n_tiles = 1;
  layout->n_tile_rows = tower->prompt.max_tile_rows;
  layout->height = layout->width = tower->tile_size;
}

static char *
spell (const GgoPictureLayout *layout, int tile)
{
  return g_strdup (tile == 0 ? START : END);
}

static GgoTensor *
build (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  GgoTensor *x = ggo_tower_pool (tower, layers, ggo_siglip_build (tower, layers, pixels), pixels);

  x = ggo_layers_centered_norm (layers, x, "multi_modal_projector.mm_soft_emb_norm",
                                "mm.soft_emb_norm");
  return OP (matmul, x,
             ggo_layers_get (layers, "multi_modal_projector.mm_input_projection_weight",
                             "mm.input_projection.weight",
                             GGO_DIMS (tower->width, tower->output_width)));
}

const GgoTowerFamily ggo_tower_family_gemma3 = {
  .model_types = "gemma3",
  .architectures = "gemma3",
  .projector_type = "gemma3",
  .prefixes = "model. vision_tower. vision_tower.vision_model. model.vision_tower. "
              "model.vision_tower.vision_model.",
  .layer_prefix = "encoder.layers",
  .harmless = "*.head.*",
  .prompt = { .placeholder = START,
              .spelling = START,
              .before = "\n\n",
              .after = "\n\n",
              .is_bidirectional = TRUE },
  .markers = END,
  .configure = configure,
  .configure_processor = configure_processor,
  .cut = cut,
  .spell = spell,
  .build = build,
};
