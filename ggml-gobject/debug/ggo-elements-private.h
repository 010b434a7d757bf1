/* Reads a constant or result of any type as numbers, a piece at a time. */
#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

/* The most to read at a time: it stays in the cache, and delays no cancel. */
#define GGO_ELEMENTS_PIECE 8192

typedef struct
{
  GBytes *bytes;
  GgoDataType type;
  gint64 count;

  double *window; /* the elements from @start up to @end */
  gint64 start;
  gint64 end;
} GgoElements;

/* @self must be zeroed. */
gboolean ggo_elements_open (GgoElements *self, GgoTensor *tensor, GError **error);
void ggo_elements_clear (GgoElements *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoElements, ggo_elements_clear)

/* The numbers are valid until the next read. Fails once the call on this thread is cancelled. */
const double *ggo_elements_read (GgoElements *self, gint64 first, gint64 n, GError **error);

/* Appends the elements of @tensor, which @self reads, as nested lists with their middles left
 * out. */
gboolean
ggo_elements_append_elided (GgoElements *self, GgoTensor *tensor, GString *text, GError **error);
