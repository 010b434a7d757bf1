#include "ggml-gobject/core/tensor/ggo-tensor-evict-private.h"

#include "ggml-gobject/core/tensor/ggo-tensor-private.h"

void
ggo_tensor_evict (GgoTensor *self)
{
  g_autoptr (GgeNode) node = ggo_tensor_dup_node (self, NULL);

  if (node != NULL && node->buffer != NULL)
    gge_buffer_evict (node->buffer, node->buffer->data, node->buffer->size);
}
