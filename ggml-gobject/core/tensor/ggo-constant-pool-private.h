/* Finds constants by their contents. Packed weights hang on the buffer that they were made from,
 * so plans share them only if equal constants are one buffer. All calls are thread-safe. */
#pragma once

#include "graph/node.h"
#include "runtime/control.h"

#include <glib.h>

typedef struct _GgoConstantPool GgoConstantPool;

GgoConstantPool *ggo_constant_pool_new (void);
GgoConstantPool *ggo_constant_pool_ref (GgoConstantPool *self);
void ggo_constant_pool_unref (GgoConstantPool *self);

/* Gives a reference to an equal buffer that the pool has seen, or else to @value, which must never
 * change. It gives up the search once @control aborts. */
GgeBuffer *
ggo_constant_pool_share (GgoConstantPool *self, GgeBuffer *value, const GgeControl *control);

/* Frees the buffers that nobody else holds. */
void ggo_constant_pool_trim (GgoConstantPool *self);

/* While a scope lasts, the operations of its thread take constants that are younger than the scope
 * through the pool. */
typedef struct GgoConstantScope
{
  GgoConstantPool *pool;
  const GgeControl *control;
  guint64 first_serial; /* set by begin: no older node has it, or a higher one */

  /*< private >*/
  GHashTable *substitutes; /* by the serial of the node that each stands for */
  struct GgoConstantScope *outer;
} GgoConstantScope;

gboolean ggo_constant_scope_begin (GgoConstantScope *scope, GError **error);
void ggo_constant_scope_end (GgoConstantScope *scope);

/* Takes over @operand, and gives a reference to the node to build on. */
GgeNode *ggo_constant_scope_substitute (GgeNode *operand);
