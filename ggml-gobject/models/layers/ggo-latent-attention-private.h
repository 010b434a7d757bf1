/* Latent attention: the keys and values of all heads are projections of one short vector for each
 * token. Only that is cached, with a rotated part that all heads share. */
#pragma once

#include "ggml-gobject/models/layers/ggo-attention-private.h"

typedef struct
{
  gint64 query_rank; /* 0 if one matrix gives the queries */
  gint64 latent_size;
  gint64 plain_size; /* of a query or key, beside what is rotated */
  gint64 value_size;
  double scale;
  double epsilon; /* of its norms */
  GgoLinearFlags projections;
  GgoRotary rotary;
} GgoLatentAttention;

/* The sizes already in @self are the defaults, and so is the head size in @d, which is that of the
 * rotated part. */
void
ggo_latent_attention_read (GgoLatentAttention *self, GgoCheckpoint *checkpoint, GgoDimensions *d);

/* The module “self_attn”. */
GgoTensor *
ggo_latent_attention_apply (const GgoLatentAttention *self, GgoForward *forward, GgoTensor *x);
