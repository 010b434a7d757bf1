/* Composes one Tensor operation from others. A recipe is a builder that reports its first error
 * at once, under the operation's name. */
#pragma once

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/ops/ggo-tensor-arithmetic.h"
#include "ggml-gobject/core/ops/ggo-tensor-layout.h"
#include "ggml-gobject/core/tensor/ggo-tensor-builder-private.h"
#include "graph/shape.h"

/* Start it as `g_auto (GgoRecipe) r = { .name = "pad", .error = error };`. */
typedef struct
{
  const char *name;
  GError **error;
  gboolean failed;

  /*< private >*/
  GgoBuilder builder;
} GgoRecipe;

/* Has room for the axes of two tensors. */
typedef struct
{
  int rank;
  gint64 dims[2 * GGE_MAX_RANK];
} GgoDims;

/* GGO_STEP (r, add, x, y) is ggo_tensor_add (x, y), and never NULL. */
#define GGO_STEP(recipe, operation, ...)                                                           \
  ggo_recipe_keep (recipe, ggo_tensor_##operation (__VA_ARGS__, &(recipe)->builder.latest))

#define GGO_RESHAPE(recipe, tensor, ...) GGO_STEP (recipe, reshape, tensor, GGO_DIMS (__VA_ARGS__))

GgoTensor *ggo_recipe_keep (GgoRecipe *recipe, GgoTensor *tensor);

/* Returns NULL. The message goes on with the type and shape of @operand, if there is one. */
gpointer
ggo_recipe_fail (GgoRecipe *recipe, GgoTensor *operand, GgoError code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Gives the shape of a tensor from outside. FALSE if it is unsound or has too few axes. */
gboolean ggo_recipe_inspect (GgoRecipe *recipe, GgoTensor *tensor, int min_rank, GgoDims *shape);

/* Turns a negative @axis into its positive twin, or fails. */
gboolean ggo_recipe_resolve_axis (GgoRecipe *recipe, GgoTensor *tensor, int rank, int *axis);

/* An I64 scalar. */
GgoTensor *ggo_recipe_integer (GgoRecipe *recipe, gint64 value);

/* The I64 tensor [0, @step, 2 * @step, ...], which is computed only when it is needed. */
GgoTensor *ggo_recipe_range (GgoRecipe *recipe, gint64 length, gint64 step);

/* @vector with @n_axes axes of length 1 added at the end, for broadcasting. */
GgoTensor *ggo_recipe_lift (GgoRecipe *recipe, GgoTensor *vector, int n_axes);

/* A reference to @result, or NULL if the recipe has failed. */
GgoTensor *ggo_recipe_finish (GgoRecipe *recipe, GgoTensor *result);

void ggo_recipe_clear (GgoRecipe *recipe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoRecipe, ggo_recipe_clear)

static inline gint64
ggo_dims_product (const GgoDims *shape, int first, int end)
{
  gint64 product = 1;

  for (int i = first; i < end; i++)
    product *= shape->dims[i];
  return product;
}
