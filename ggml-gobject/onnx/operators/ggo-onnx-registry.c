/* The table of all operators. */
#include "ggml-gobject/onnx/operators/ggo-onnx-operator-private.h"

GHashTable *
ggo_onnx_get_operators (void)
{
  static const GgoOnnxOperator *const families[] = {
    ggo_onnx_attention_operators,     ggo_onnx_elementwise_operators,
    ggo_onnx_generating_operators,    ggo_onnx_indexing_operators,
    ggo_onnx_layout_operators,        ggo_onnx_neural_operators,
    ggo_onnx_quantizing_operators,    ggo_onnx_reducing_operators,
    ggo_onnx_resizing_operators,      ggo_onnx_vision_operators,
    ggo_onnx_block_product_operators, ggo_onnx_integer_product_operators,
  };
  static GHashTable *operators;
  static gsize made;

  if (g_once_init_enter (&made))
    {
      operators = g_hash_table_new (g_str_hash, g_str_equal);
      for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
        for (const GgoOnnxOperator *op = families[i]; op->name != NULL; op++)
          g_hash_table_insert (operators, (gpointer) op->name, (gpointer) op);
      g_once_init_leave (&made, TRUE);
    }
  return operators;
}
