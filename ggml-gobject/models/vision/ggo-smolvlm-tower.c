/* SmolVLM and Idefics3: a picture is a grid of square tiles, and one more that shows all of it. */
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

/* Its processor never makes a side longer. */
#define MAX_EDGE 4096

/* Of all published models. */
#define USUAL_TILES_PER_EDGE 4

#define FENCE "<fake_token_around_image>"

typedef struct
{
  gint64 longest_edge; /* that every picture is first resized to */
  gboolean splits;
} SmolVlm;

typedef struct
{
  gint64 height, width;
} Size;

static void
configure (GgoTower *tower, GgoCheckpoint *checkpoint, GgoNetwork *network)
{
  tower->width = 1152;
  tower->n_heads = 16;
  tower->patch_size = 32;
  tower->merge_size = 2;
  ggo_siglip_configure (tower, checkpoint);
  ggo_tower_read_patches (tower, checkpoint, "scale_factor", GGO_MERGE_SIZE_KEY);
  ggo_siglip_count_rows (tower, checkpoint, "scale_factor");
}

static void
configure_processor (GgoTower *tower, GgoCheckpoint *checkpoint)
{
  const char *tile_key = "max_image_size.longest_edge";
  SmolVlm *self = tower->settings;
  gint64 tile_size = ggo_checkpoint_get_int (checkpoint, tile_key, GGO_KEPT,
                                             checkpoint->is_gguf ? tower->tile_size : 364);

  if (tile_size != tower->tile_size)
    ggo_checkpoint_reject (checkpoint, GGO_ERROR_UNSUPPORTED, tile_key, NULL,
                           _ ("is not the “image_size” of the vision tower"));
  self->longest_edge =
      ggo_checkpoint_get_int (checkpoint, "size.longest_edge", "vision.preproc_image_size",
                              ggo_checkpoint_get_json (checkpoint, "size") != NULL
                                  ? GGO_REQUIRED
                                  : USUAL_TILES_PER_EDGE * (checkpoint->is_gguf ? tile_size : 364));
  self->splits = ggo_checkpoint_get_boolean (checkpoint, "do_image_splitting", NULL, TRUE);

  tower->filter = GGO_RESIZE_FILTER_LANCZOS;
  ggo_tower_read_colors (tower, checkpoint, TRUE);
}

/* With the processor's roundings, which decide the number of tiles now and then. */
static Size
scale_to_edge (Size size, gint64 edge)
{
  double ratio = (double) size.width / (double) size.height;

  if (size.width >= size.height)
    return (Size){ (gint64) ((double) edge / ratio), edge };
  return (Size){ edge, (gint64) ((double) edge * ratio) };
}

static Size
make_draft (Size size, gint64 edge)
{
  Size draft = scale_to_edge (size, edge);
  gint64 *shorter = size.width >= size.height ? &draft.height : &draft.width;

  *shorter = MAX (*shorter + *shorter % 2, 1);
  if (edge > MAX_EDGE)
    draft = scale_to_edge (draft, MAX_EDGE);
  return (Size){ MAX (draft.height, 1), MAX (draft.width, 1) };
}

static gint64
count_tiles (gint64 length, gint64 tile_size)
{
  return MAX ((length + tile_size - 1) / tile_size, 1);
}

static void
cut_at_edge (const GgoTower *tower, GgoPictureLayout *layout, Size size, gint64 edge)
{
  const SmolVlm *self = tower->settings;
  gint64 tile = tower->tile_size;
  Size draft = make_draft (size, edge);
  Size whole = scale_to_edge (draft, count_tiles (MAX (draft.height, draft.width), tile) * tile);
  gint64 n_rows = self->splits ? count_tiles (whole.height, tile) : 1;
  gint64 n_columns = self->splits ? count_tiles (whole.width, tile) : 1;

  *layout = (GgoPictureLayout){ .n_tiles = 1,
                                .n_tile_rows = tower->prompt.max_tile_rows,
                                .height = n_rows * tile,
                                .width = n_columns * tile,
                                .draft_height = draft.height,
                                .draft_width = draft.width };
  if (n_rows * n_columns > 1)
    {
      layout->n_grid_rows = n_rows;
      layout->n_grid_columns = n_columns;
      layout->n_tiles += (int) (n_rows * n_columns);
    }
}

/* For fewer rows it does what a processor with a shorter edge would. */
static void
cut (const GgoTower *tower, GgoPictureLayout *layout, gint64 height, gint64 width, gint64 max_rows)
{
  gint64 edge = ((const SmolVlm *) tower->settings)->longest_edge;
  gint64 n = count_tiles (MIN (edge, MAX_EDGE), tower->tile_size);

  cut_at_edge (tower, layout, (Size){ height, width }, edge);
  while ((gint64) layout->n_tiles * layout->n_tile_rows > max_rows && --n > 0)
    cut_at_edge (tower, layout, (Size){ height, width }, n * tower->tile_size);
}

static char *
spell (const GgoPictureLayout *layout, int tile)
{
  int n_columns = (int) layout->n_grid_columns;

  if (tile == layout->n_tiles)
    return g_strdup (FENCE);
  if (tile == layout->n_tiles - 1)
    return g_strconcat (tile > 0 ? "\n\n" : "", FENCE "<global-img>", NULL);
  return g_strdup_printf ("%s" FENCE "<row_%d_col_%d>",
                          tile > 0 && tile % n_columns == 0 ? "\n" : "", tile / n_columns + 1,
                          tile % n_columns + 1);
}

static GgoTensor *
build (const GgoTower *tower, GgoLayers *layers, GgoTensor *pixels)
{
  GgoTensor *x = ggo_tower_merge (tower, layers, ggo_siglip_build (tower, layers, pixels), pixels);

  return ggo_layers_linear_full (layers, x, "connector.modality_projection.proj", "mm.model.fc",
                                 tower->output_width, GGO_LINEAR_PLAIN);
}

const GgoTowerFamily ggo_tower_family_smolvlm = {
  .model_types = "idefics3 smolvlm",
  .architectures = "llama",
  .projector_type = "idefics3",
  .prefixes = "model. model.vision_model. vision_model.",
  .layer_prefix = "encoder.layers",
  .prompt = { .placeholder = "<image>", .spelling = "<image>", .before = "", .after = "" },
  .markers = FENCE,
  .settings_size = sizeof (SmolVlm),
  .configure = configure,
  .configure_processor = configure_processor,
  .cut = cut,
  .spell = spell,
  .build = build,
};
