/* The rows that go through a decoder together. Prompts, decoding, pictures, several sessions and
 * guessed tokens differ only in what the rows hold. */
#pragma once

#include "ggml-gobject/models/layers/ggo-cache-private.h"

/* Time, height and width. Text has the same position on each. */
#define GGO_N_POSITION_AXES 3

/* Neighbouring rows that continue one sequence. */
typedef struct
{
  GgoCache *cache;
  int start; /* how many rows the cache has seen */
  int n_rows;
  int n_logits;              /* how many of the last rows give logits */
  gboolean is_bidirectional; /* the rows are of one picture, and also attend to those after them */
} GgoSpan;

/* It borrows all that it points to. The spans have different caches, which agree in @is_long, and
 * at least one of them wants logits. */
typedef struct
{
  const GgoSpan *spans;
  guint n_spans;

  const gint32 *tokens;  /* one for each row */
  GgoTensor *embeddings; /* F32 [rows, width], for the rows whose token is negative; or NULL */

  /* [GGO_N_POSITION_AXES, rows]. If NULL, a row's position is its place in its sequence. */
  const gint32 *positions;
} GgoBatch;

int ggo_batch_count_rows (const GgoBatch *self);
int ggo_batch_count_logits (const GgoBatch *self);

/* Batches can share a plan if they have the same key. */
char *ggo_batch_make_key (const GgoBatch *self);

/* Runs a plan of ggo_network_decode(), and gives the logits. The caches stay as they were, whether
 * it fails or not, until ggo_batch_commit(). */
GgoTensor *ggo_batch_run (const GgoBatch *self,
                          GgoComputePlan *plan,
                          GCancellable *cancellable,
                          GError **error);
void ggo_batch_commit (const GgoBatch *self);
