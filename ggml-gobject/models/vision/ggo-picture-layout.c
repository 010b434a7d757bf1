/* The tokens that stand for a picture. */
#include "ggml-gobject/models/vision/ggo-tower-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"

void
ggo_picture_layout_free (GgoPictureLayout *self)
{
  g_free (self->tokens);
  g_free (self->positions);
  g_free (self);
}

static gboolean
append_text (GArray *tokens, GgoTokenizer *tokenizer, const char *text, GError **error)
{
  g_autoptr (GArray) ids =
      ggo_tokenizer_encode_full (tokenizer, text, GGO_ENCODE_PARSE_SPECIAL, NULL, error);

  if (ids != NULL)
    g_array_append_vals (tokens, ids->data, ids->len);
  return ids != NULL;
}

static gboolean
write_tokens (GgoPictureLayout *self,
              const GgoTowerFamily *family,
              GgoTokenizer *tokenizer,
              GError **error)
{
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (gint32));
  const gint32 row = GGO_PICTURE_ROW;

  for (int tile = 0; tile <= self->n_tiles; tile++)
    {
      g_autofree char *text = family->spell != NULL ? family->spell (self, tile) : NULL;

      if (text != NULL && !append_text (tokens, tokenizer, text, error))
        return FALSE;
      for (int i = 0; tile < self->n_tiles && i < self->n_tile_rows; i++)
        g_array_append_val (tokens, row);
    }

  self->n_positions = self->n_tokens = (int) tokens->len;
  self->tokens = g_array_steal (tokens, NULL);
  return TRUE;
}

/* The layout is one tile without text. Its rows share one time, and lie on a grid. */
static void
write_positions (GgoPictureLayout *self, const GgoTower *tower)
{
  int n = self->n_tokens, n_columns = (int) (self->width / (tower->patch_size * tower->merge_size));

  self->positions = g_new0 (gint32, (gsize) n * GGO_N_POSITION_AXES);
  for (int i = 0; i < n; i++)
    {
      self->positions[n + i] = i / n_columns;
      self->positions[2 * n + i] = i % n_columns;
    }
  self->n_positions = MAX (n / n_columns, n_columns);
}

GgoPictureLayout *
ggo_tower_lay_out (const GgoTower *self,
                   GgoTokenizer *tokenizer,
                   gint64 height,
                   gint64 width,
                   int max_tokens,
                   GError **error)
{
  gint64 max_rows = max_tokens > 0 ? MIN (max_tokens, GGO_MAX_PICTURE_ROWS) : GGO_MAX_PICTURE_ROWS;

  if (MIN (height, width) < 1 || MAX (height, width) > GGO_MAX_PICTURE_SIDE)
    {
      g_set_error (error, GGO_ERROR, GGO_ERROR_LIMIT,
                   _ ("Each side of a picture must have from 1 to %d pixels"),
                   GGO_MAX_PICTURE_SIDE);
      return NULL;
    }

  /* How much text goes with the rows is only known afterwards. */
  while (TRUE)
    {
      g_autoptr (GgoPictureLayout) layout = g_new0 (GgoPictureLayout, 1);
      gint64 n_rows;

      self->family->cut (self, layout, height, width, max_rows);
      if (!write_tokens (layout, self->family, tokenizer, error))
        return NULL;
      if (self->prompt.has_positions)
        write_positions (layout, self);
      if (max_tokens <= 0 || layout->n_tokens <= max_tokens)
        return g_steal_pointer (&layout);

      n_rows = (gint64) layout->n_tiles * layout->n_tile_rows;
      if (n_rows > max_rows || n_rows == 1)
        {
          g_set_error (
              error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
              _ ("This model needs at least %d tokens for a picture, but “max-image-tokens” is %d"),
              layout->n_tokens, max_tokens);
          return NULL;
        }
      max_rows = n_rows - 1;
    }
}
