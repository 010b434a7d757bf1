/* The images of a prompt, each at its place among the tokens. They are a GPtrArray, in the order of
 * their places; NULL is an empty one. One call at a time may use them. */
#pragma once

#include "ggml-gobject/models/decoder/ggo-decoder-private.h"
#include "ggml-gobject/text/template/ggo-image-private.h"

/* Replaces each placeholder in @tokens by the tokens of the next of @images, whose rows keep the
 * placeholder's id. @max_tokens bounds those of one image; 0 chooses by the context's @length. */
GPtrArray *ggo_placed_images_new (const GgoDecoder *decoder,
                                  const GPtrArray *images,
                                  GArray *tokens,
                                  int max_tokens,
                                  int length,
                                  GCancellable *cancellable,
                                  GError **error);

/* Shares what has been encoded for @earlier, wherever it has the same image. */
void ggo_placed_images_inherit (GPtrArray *self, const GPtrArray *earlier);

/* The position after the last image. */
int ggo_placed_images_get_end (const GPtrArray *self);

/* Each of the following is about the @n_rows from @start. */

/* Gives the rows of images negative numbers in place of their tokens, which tell them from those of
 * any other image. Returns whether there were any. */
gboolean ggo_placed_images_mark (const GPtrArray *self, int start, int n_rows, gint32 *tokens);

/* Whether positions have several axes, and then those: @stride apart, for each axis. */
gboolean ggo_placed_images_have_axes (const GPtrArray *self);
void ggo_placed_images_get_positions (const GPtrArray *self,
                                      int start,
                                      int n_rows,
                                      gint32 *positions,
                                      int stride);

/* For a model whose tiles are spans of their own: how many rows the span has in place of @n_rows. */
int ggo_placed_images_fit_span (const GPtrArray *self, int start, int n_rows);

/* The embeddings for a GgoBatch. Tiles are encoded when they are first needed. */
GgoTensor *ggo_placed_images_embed (GPtrArray *self,
                                    const GgoDecoder *decoder,
                                    GArray *loras,
                                    int start,
                                    int n_rows,
                                    int priority,
                                    GCancellable *cancellable,
                                    GError **error);
