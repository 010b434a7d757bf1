#pragma once

#include "ggml-gobject/core/tensor/ggo-tensor.h"

G_BEGIN_DECLS

#define GGO_TYPE_TRACED_NODE (ggo_traced_node_get_type ())

GGO_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (GgoTracedNode, ggo_traced_node, GGO, TRACED_NODE, GObject)

GGO_AVAILABLE_IN_ALL
const char *ggo_traced_node_get_name (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_traced_node_get_operation (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
GgoDataType ggo_traced_node_get_data_type (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
const char *ggo_traced_node_get_elided_values (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
double ggo_traced_node_get_sum (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
double ggo_traced_node_get_minimum (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
double ggo_traced_node_get_maximum (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
gint64 ggo_traced_node_get_n_non_finite (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
const gint64 *ggo_traced_node_get_shape (GgoTracedNode *self, gsize *rank);
GGO_AVAILABLE_IN_ALL
const char *const *ggo_traced_node_get_input_names (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
const gint64 *
ggo_traced_node_get_input_shape (GgoTracedNode *self, int index, gsize *rank, GError **error);
GGO_AVAILABLE_IN_ALL
GgoTensor *ggo_traced_node_dup_value (GgoTracedNode *self);
GGO_AVAILABLE_IN_ALL
char *ggo_traced_node_to_string (GgoTracedNode *self);

G_END_DECLS
