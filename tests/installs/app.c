/* An app's own introspected library, whose GIR includes ours. */
#include "app.h"

/**
 * app_negate:
 * @tensor: a tensor
 * @error: return location for an error
 *
 * Returns: (transfer full): the negated tensor
 */
GgoTensor *
app_negate (GgoTensor *tensor, GError **error)
{
  return ggo_tensor_negative (tensor, error);
}
