/* What one layer remembers of the tokens so far: a state tensor, and how far back it reaches. */
#pragma once

#include "ggml-gobject/models/checkpoint/ggo-builder-private.h"

/* A prompt goes through the model in batches of at most this many tokens. */
#define GGO_MAX_BATCH 256
#define GGO_MAX_SNAPSHOTS 4

/* Up to this many rows, attention gives a position the same bits however its span is cut. So no span
 * with guessed tokens is longer. */
#define GGO_MAX_EXACT_SPAN 16

typedef struct GgoLayerCacheClass GgoLayerCacheClass;

/* What a layer asks for. */
typedef struct
{
  const GgoLayerCacheClass *klass;
  gint64 n_heads;
  gint64 head_size;
  gint64 window; /* how many of the latest tokens it looks at, or 0 for all */
} GgoCacheShape;

/* What all caches of a sequence have in common. */
typedef struct
{
  GgoDataType type; /* of keys and values */
  int length;
  int n_threads;
  const char *const *backends;
  int max_picture_span; /* if that can exceed GGO_MAX_BATCH */
} GgoCacheSettings;

/* Each kind's struct starts with this. */
typedef struct
{
  GgoCacheShape shape;
  const GgoCacheSettings *settings;
  GgoTensor *state;
  gboolean has_snapshot[GGO_MAX_SNAPSHOTS];
} GgoLayerCache;

/* Beside the numbers of snapshots, the version that steps go on from. */
#define GGO_CURRENT_VERSION GGO_MAX_SNAPSHOTS

/* One version of one layer's cache, as it is copied and saved. */
typedef struct
{
  guint layer;
  int version;
  gint64 reach; /* a position that tells its kind how far it can go back */

  /* Where its contents lie. */
  GgoTensor *state;
  int axis;
  gint64 first, length;
} GgoCachePart;

GgoTensor *ggo_cache_part_get_rows (const GgoCachePart *self, GError **error);
gboolean ggo_cache_part_write (const GgoCachePart *self,
                               GgoTensor *rows,
                               const GgoCacheSettings *settings,
                               GCancellable *cancellable,
                               GError **error);

/* Positions count tokens. Snapshots are numbered by the caller, who keeps @has_snapshot. */
struct GgoLayerCacheClass
{
  gsize instance_size;
  gboolean is_recurrent; /* a step counts whole or not at all */
  gboolean (*init) (GgoLayerCache *self, GError **error);
  void (*clear) (GgoLayerCache *self); /* optional */

  /* The most bytes that it holds for @n_tokens, with its snapshots. */
  guint64 (*measure) (const GgoCacheShape *shape, const GgoCacheSettings *settings, int n_tokens);

  /* Whether it can go back to @position without a snapshot, even after a step up to @end. */
  gboolean (*reaches) (GgoLayerCache *self, int position, int end);
  void (*rewind) (GgoLayerCache *self, int position);

  /* A snapshot lets it return to a position that it reached when the snapshot was made. */
  gboolean (*save) (GgoLayerCache *self, int snapshot, GCancellable *cancellable, GError **error);
  gboolean (*restore) (GgoLayerCache *self,
                       int snapshot,
                       int position,
                       GCancellable *cancellable,
                       GError **error);

  /* The first fills @part, given its version, for a sequence of @n_tokens. The second makes room
   * in a new cache for a part of which the reach is given too. */
  void (*find_part) (GgoLayerCache *self, int n_tokens, GgoCachePart *part);
  gboolean (*add_part) (GgoLayerCache *self, const GgoCachePart *part, GError **error);

  /* A step that is begun and never ended loses only what @reaches said that it would. @slots are
   * for the kinds that tell the graph where to read and write. A step may end earlier than it
   * began to, unless the cache is recurrent. */
  void (*begin_step) (GgoLayerCache *self, int end, gint32 slots[2]);
  void (*end_step) (GgoLayerCache *self, int end);
};

/* Keys or values, as [heads, rows, head size]. If that is fewer rows than the context has tokens,
 * they are a ring. */
extern const GgoLayerCacheClass ggo_kv_cache_class;

/* A state that each token replaces, as F32 [slots, heads, head size]. A step reads one slot and
 * writes another. */
extern const GgoLayerCacheClass ggo_recurrent_cache_class;
