#include "ggml-gobject/core/plan/ggo-tensor-state-private.h"

#include "backends/residence.h"
#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

gboolean
ggo_tensor_was_lost (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, NULL);

  return node != NULL && node->op == &gge_op_state && gge_residence_was_lost (node->buffer);
}
