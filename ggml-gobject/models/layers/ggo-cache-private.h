/* The caches of all layers of one sequence. It knows none of their kinds.
 *
 * A ring or a recurrent state cannot simply be cut short. So a few positions are marked, near the
 * ends of prompts, and a layer's cache makes a snapshot just before a mark gets out of its reach. */
#pragma once

#include "ggml-gobject/models/layers/ggo-layer-cache-private.h"

/* Where a step reads and writes, as numbers for its graph. Each layer's cache has a pair. */
enum
{
  GGO_PLACE_START,
  GGO_PLACE_END,
  GGO_PLACE_FIRST_PAIR,
};

typedef struct
{
  GgoCacheSettings settings;
  gboolean is_long; /* its keys are those of a text past the model's short context */
  gint64 n_places;  /* as many as its graphs have room for */

  /*< private >*/
  GPtrArray *layers;
  int marks[GGO_MAX_SNAPSHOTS]; /* 0 where there is none */
} GgoCache;

/* Its layers' caches are made as a graph asks for them, or at once like those of @pattern. */
GgoCache *ggo_cache_new (const GgoCacheSettings *settings, const GgoCache *pattern, GError **error);
void ggo_cache_free (GgoCache *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoCache, ggo_cache_free)

/* The state of the @index-th cache that a graph asks for. */
GgoTensor *
ggo_cache_get_state (GgoCache *self, guint index, const GgoCacheShape *shape, GgoBuilder *builder);

/* The most bytes that a cache like this, but with @settings, holds for @n_tokens. */
guint64 ggo_cache_measure (const GgoCache *self, const GgoCacheSettings *settings, int n_tokens);

/* Whether some layer has a state that each token replaces. */
gboolean ggo_cache_is_recurrent (const GgoCache *self);

/* Where to go on from, for @n_tokens of which it has seen the first @n_common. */
int ggo_cache_find_start (GgoCache *self, int n_common);

/* Goes back to @start, and marks where a later prompt is likely to part from these tokens. After a
 * failure, it must be called again before the next step. */
gboolean ggo_cache_seek (GgoCache *self,
                         int start,
                         int n_common,
                         int n_tokens,
                         GCancellable *cancellable,
                         GError **error);

/* Where a step from @start must end, at or before @end. */
int ggo_cache_limit_step (GgoCache *self, int start, int end);

/* Fills @places. */
gboolean ggo_cache_begin_step (GgoCache *self,
                               int start,
                               int end,
                               gint32 *places,
                               GCancellable *cancellable,
                               GError **error);
void ggo_cache_end_step (GgoCache *self, int end);

/* All that a copy needs beside the parts. It is saved as it is. */
typedef struct
{
  gint64 is_long;
  gint64 marks[GGO_MAX_SNAPSHOTS];
} GgoCacheOutline;

/* Gives the GgoCacheParts of a cache that has seen @n_tokens, which hold until it changes. */
GArray *ggo_cache_list_parts (GgoCache *self, int n_tokens, GgoCacheOutline *outline);

/* A new cache becomes a copy by the outline, and then by each part, whose layer, version and reach
 * may come from a file. Adding a part tells where to write its rows. */
void ggo_cache_set_outline (GgoCache *self, const GgoCacheOutline *outline);
gboolean ggo_cache_add_part (GgoCache *self, int n_tokens, GgoCachePart *part, GError **error);

/* Whether a lost device has taken some of its contents, so that it is of no more use. */
gboolean ggo_cache_is_lost (GgoCache *self);
