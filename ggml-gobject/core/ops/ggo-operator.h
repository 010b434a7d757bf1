#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

/**
 * GgoTileView: (skip)
 * @data: the elements, row-major, aligned and without gaps
 * @type: their type
 * @rank: the number of axes
 * @shape: the length of each axis
 * @n_elements: the product of the shape
 *
 * The memory of a whole operand or result, for as long as a tile is computed.
 */
typedef struct
{
  gpointer data;
  GgoDataType type;
  int rank;
  const gint64 *shape;
  gint64 n_elements;

  /*< private >*/
  gpointer padding[4];
} GgoTileView;

/**
 * GgoTile: (skip)
 * @index: which tile this is
 * @n_tiles: how many there are
 * @inputs: the operands, which must not be written to
 * @n_inputs: the number of operands
 * @output: the result, which all tiles share
 *
 * One piece of the work of a thread-safe [class@GGML.Operator].
 */
typedef struct
{
  gint64 index;
  gint64 n_tiles;
  const GgoTileView *inputs;
  gsize n_inputs;
  GgoTileView output;

  /*< private >*/
  gpointer worker;
} GgoTile;

GGO_AVAILABLE_IN_ALL
gboolean ggo_tile_should_stop (const GgoTile *tile);

#define GGO_TYPE_OPERATOR (ggo_operator_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_DERIVABLE_TYPE (GgoOperator, ggo_operator, GGO, OPERATOR, GObject)

/**
 * GgoOperatorClass:
 * @parent_class: the parent class
 * @infer: the shape rule; by default the result is like the first operand
 * @compute: computes the result, on the caller's thread or main context
 * @count_tiles: C only: given the operands, says into how many tiles the work is cut; by default
 *   one. A run can be cancelled between tiles, so each should take a millisecond at most
 * @compute_tile: C only: writes the part of the result that is one `GgoTile`, or returns %FALSE to
 *   fail the run. Tiles run in any order, on any threads, and together write every element
 *
 * An operator implements either @compute or, if it is thread-safe, @compute_tile.
 */
struct _GgoOperatorClass
{
  GObjectClass parent_class;

  GgoTensor *(*infer) (GgoOperator *self, GPtrArray *operands, GError **error);
  GgoTensor *(*compute) (GgoOperator *self,
                         GPtrArray *inputs,
                         GCancellable *cancellable,
                         GError **error);

  /* g-ir-compiler cannot skip a virtual function. */
#ifdef __GI_SCANNER__
  gpointer count_tiles;
  gpointer compute_tile;
#else
  gint64 (*count_tiles) (GgoOperator *self, GPtrArray *operands);
  gboolean (*compute_tile) (GgoOperator *self, const GgoTile *tile, GError **error);
#endif

  /*< private >*/
  gpointer padding[12];
};

GGO_AVAILABLE_IN_ALL
GgoTensor *
ggo_operator_apply (GgoOperator *self, GgoTensor **operands, gsize n_operands, GError **error);
GGO_AVAILABLE_IN_ALL
void ggo_operator_fail (GgoOperator *self, const char *message);
GGO_AVAILABLE_IN_ALL
const char *ggo_operator_get_name (GgoOperator *self);
GGO_AVAILABLE_IN_ALL
gboolean ggo_operator_get_thread_safe (GgoOperator *self);

G_END_DECLS
