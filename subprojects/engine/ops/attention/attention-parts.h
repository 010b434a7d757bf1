/* How the keys of a block are cut into parts, which threads attend to side by side.
 *
 * Merging parts rounds. So their ends are fixed positions, which depend neither on the length nor
 * on the other queries. To keep them few, their length doubles whenever the position does. */
#pragma once

#include "base/macros.h"
#include "kernels/neural.h"

typedef struct
{
  int64_t n_equal;   /* parts of each length; the shortest come twice as often */
  int max_doublings; /* of GGE_KEY_BLOCK */
} GgeKeyParts;

/* Any range that ends @window keys after its start, or that starts at 0 if @window is 0, has about
 * @n_shares parts or more, unless they would be shorter than GGE_KEY_BLOCK. */
static inline GgeKeyParts
gge_key_parts_make (int64_t n_shares, int64_t window)
{
  GgeKeyParts parts = { n_shares, 0 };
  int64_t longest = (window > 0 ? window : INT64_MAX) / n_shares / GGE_KEY_BLOCK;

  while (longest >> (parts.max_doublings + 1) > 0)
    parts.max_doublings++;
  return parts;
}

/* The number of the part that holds @key. */
static inline int64_t
gge_key_parts_find (GgeKeyParts parts, int64_t key)
{
  int64_t place = key / GGE_KEY_BLOCK;
  int doublings = 0;

  while (doublings < parts.max_doublings && place >> doublings >= 2 * parts.n_equal)
    doublings++;
  return doublings * parts.n_equal + (place >> doublings);
}

static inline int64_t
gge_key_parts_get_start (GgeKeyParts parts, int64_t part)
{
  int64_t doublings = GGE_CLAMP (part / parts.n_equal - 1, 0, parts.max_doublings);

  return ((part - doublings * parts.n_equal) << doublings) * GGE_KEY_BLOCK;
}

/* The most parts that any @n_keys neighbouring keys lie in. */
static inline int64_t
gge_key_parts_count (GgeKeyParts parts, int64_t n_keys)
{
  return gge_key_parts_find (parts, n_keys) + 2;
}
