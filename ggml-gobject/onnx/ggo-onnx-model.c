#include "ggml-gobject/onnx/ggo-onnx-model-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/onnx/operators/ggo-onnx-operator-private.h"

#include <string.h>

#define DEFAULT_MAX_PLANS 8

/**
 * GgoOnnxModel:
 *
 * A model from an ONNX file, which runs as a graph of ordinary [class@GGML.Tensor] operations.
 *
 * Each call binds the open dimensions to those of its inputs. The plans for the latest shapes are
 * kept, and share their packed weights.
 */

G_DEFINE_FINAL_TYPE (GgoOnnxModel, ggo_onnx_model, G_TYPE_OBJECT)

enum
{
  PROP_N_THREADS = 1,
  PROP_PRIORITY,
  PROP_BACKENDS,
  PROP_MAX_PLANS,
  N_PROPS
};

static void
ggo_onnx_model_finalize (GObject *object)
{
  GgoOnnxModel *self = GGO_ONNX_MODEL (object);

  g_clear_pointer (&self->plans, ggo_onnx_plans_unref);
  g_strfreev (self->backends);
  ggo_mutex_clear (&self->mutex);

  G_OBJECT_CLASS (ggo_onnx_model_parent_class)->finalize (object);
}

static void
ggo_onnx_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoOnnxModel *self = GGO_ONNX_MODEL (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case PROP_N_THREADS:
      g_value_set_int (value, self->n_threads);
      break;
    case PROP_PRIORITY:
      g_value_set_int (value, self->priority);
      break;
    case PROP_BACKENDS:
      g_value_set_boxed (value, self->backends);
      break;
    case PROP_MAX_PLANS:
      g_value_set_int (value, self->max_plans);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_onnx_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoOnnxModel *self = GGO_ONNX_MODEL (object);
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case PROP_N_THREADS:
      self->n_threads = g_value_get_int (value);
      break;
    case PROP_PRIORITY:
      self->priority = g_value_get_int (value);
      break;
    case PROP_BACKENDS:
      g_strfreev (self->backends);
      self->backends = g_value_dup_boxed (value);
      break;
    case PROP_MAX_PLANS:
      self->max_plans = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_onnx_model_class_init (GgoOnnxModelClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_onnx_model_finalize;
  object_class->get_property = ggo_onnx_model_get_property;
  object_class->set_property = ggo_onnx_model_set_property;

  /**
   * GgoOnnxModel:n-threads:
   *
   * As [property@GGML.ComputePlan:n-threads].
   */
  properties[PROP_N_THREADS] =
      g_param_spec_int ("n-threads", NULL, NULL, G_MININT, G_MAXINT, 0, flags);

  /**
   * GgoOnnxModel:priority:
   *
   * As [property@GGML.ComputePlan:priority].
   */
  properties[PROP_PRIORITY] =
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, 0, flags);

  /**
   * GgoOnnxModel:backends:
   *
   * As [property@GGML.ComputePlan:backends].
   */
  properties[PROP_BACKENDS] = g_param_spec_boxed ("backends", NULL, NULL, G_TYPE_STRV, flags);

  /**
   * GgoOnnxModel:max-plans:
   *
   * How many plans are kept. The latest one always is.
   */
  properties[PROP_MAX_PLANS] =
      g_param_spec_int ("max-plans", NULL, NULL, G_MININT, G_MAXINT, DEFAULT_MAX_PLANS, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_onnx_model_init (GgoOnnxModel *self)
{
  ggo_mutex_init (&self->mutex);
  self->max_plans = DEFAULT_MAX_PLANS;
}

gboolean
ggo_onnx_model_check (GgoOnnxModel *self, GError **error)
{
  if (self->plans == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The ONNX model was released, or never loaded"));
  return self->plans != NULL;
}

/**
 * ggo_onnx_model_list_operators:
 *
 * Lists the operators that a model may use. One from outside ONNX's own domain has that domain and
 * a dot before its name.
 *
 * Returns: (transfer full): their names, sorted
 */
char **
ggo_onnx_model_list_operators (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GList) sorted =
      g_list_sort (g_hash_table_get_keys (ggo_onnx_get_operators ()), (GCompareFunc) strcmp);

  for (GList *link = sorted; link != NULL; link = link->next)
    g_strv_builder_add (names, link->data);
  return g_strv_builder_end (names);
}

static char **
list_ports (GgoOnnxModel *self, gboolean outputs)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  if (self->plans != NULL)
    {
      const GgoOnnxFile *file = self->plans->graph->file;
      GArray *ports = outputs ? file->outputs : file->inputs;

      for (guint i = 0; i < ports->len; i++)
        g_strv_builder_add (names, g_array_index (ports, GgoOnnxPort, i).name);
    }
  return g_strv_builder_end (names);
}

/**
 * ggo_onnx_model_get_input_names:
 * @self: a model
 *
 * Lists the inputs that each call must give.
 *
 * Returns: (transfer full): their names; none after a release
 */
char **
ggo_onnx_model_get_input_names (GgoOnnxModel *self)
{
  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self), NULL);

  return list_ports (self, FALSE);
}

/**
 * ggo_onnx_model_get_output_names:
 * @self: a model
 *
 * Lists the outputs, in the order of a call's results.
 *
 * Returns: (transfer full): their names; none after a release
 */
char **
ggo_onnx_model_get_output_names (GgoOnnxModel *self)
{
  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self), NULL);

  return list_ports (self, TRUE);
}

/* The mutex must be held for as long as the port is used. */
static const GgoOnnxPort *
find_port (GgoOnnxModel *self, const char *name, GError **error)
{
  if (!ggo_onnx_model_check (self, error))
    return NULL;

  for (int side = 0; side < 2; side++)
    {
      const GgoOnnxFile *file = self->plans->graph->file;
      GArray *ports = side == 0 ? file->inputs : file->outputs;

      for (guint i = 0; i < ports->len; i++)
        if (g_str_equal (g_array_index (ports, GgoOnnxPort, i).name, name))
          return &g_array_index (ports, GgoOnnxPort, i);
    }

  g_set_error (error, GGO_ERROR, GGO_ERROR_NOT_FOUND, _ ("The model has no input or output “%s”"),
               name);
  return NULL;
}

static const GgoOnnxPort *
find_shaped_port (GgoOnnxModel *self, const char *name, GError **error)
{
  const GgoOnnxPort *port = find_port (self, name, error);

  if (port == NULL || port->rank >= 0)
    return port;
  g_set_error (error, GGO_ERROR, GGO_ERROR_NOT_FOUND, _ ("The model declares no shape for “%s”"),
               name);
  return NULL;
}

/**
 * ggo_onnx_model_get_data_type:
 * @self: a model
 * @name: the name of an input or output
 * @error: return location for an error
 *
 * Gets the type that the model declares. Fails with %GGO_ERROR_NOT_FOUND for an unknown name.
 *
 * Returns: the type, or %GGO_DATA_TYPE_INVALID if it declares none
 */
GgoDataType
ggo_onnx_model_get_data_type (GgoOnnxModel *self, const char *name, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  const GgoOnnxPort *port;

  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self) && name != NULL, GGO_DATA_TYPE_INVALID);

  locker = ggo_mutex_locker_new (&self->mutex);
  port = find_port (self, name, error);
  return port != NULL ? port->type : GGO_DATA_TYPE_INVALID;
}

/**
 * ggo_onnx_model_get_shape:
 * @self: a model
 * @name: the name of an input or output
 * @error: return location for an error
 *
 * Gets the shape that the model declares. Fails with %GGO_ERROR_NOT_FOUND if there is none.
 *
 * Returns: (element-type gint64) (transfer full): the length of each axis, or -1 where it is open
 */
GArray *
ggo_onnx_model_get_shape (GgoOnnxModel *self, const char *name, GError **error)
{
  g_autoptr (GgoMutexLocker) locker = NULL;
  const GgoOnnxPort *port;

  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self) && name != NULL, NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  port = find_shaped_port (self, name, error);
  if (port == NULL)
    return NULL;
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gint64)), port->shape,
                              (guint) port->rank);
}

/**
 * ggo_onnx_model_get_axis_names:
 * @self: a model
 * @name: the name of an input or output
 * @error: return location for an error
 *
 * Gets the symbols, such as "batch_size", that go with [method@GGML.OnnxModel.get_shape].
 *
 * Returns: (transfer full): a name for each axis, which is empty if it has none
 */
char **
ggo_onnx_model_get_axis_names (GgoOnnxModel *self, const char *name, GError **error)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GgoMutexLocker) locker = NULL;
  const GgoOnnxPort *port;

  g_return_val_if_fail (GGO_IS_ONNX_MODEL (self) && name != NULL, NULL);

  locker = ggo_mutex_locker_new (&self->mutex);
  port = find_shaped_port (self, name, error);
  if (port == NULL)
    return NULL;

  for (int i = 0; i < port->rank; i++)
    g_strv_builder_add (names, port->symbols[i] != NULL ? port->symbols[i] : "");
  return g_strv_builder_end (names);
}

/**
 * ggo_onnx_model_release:
 * @self: a model
 *
 * Frees the weights and plans, as soon as no call uses them.
 */
void
ggo_onnx_model_release (GgoOnnxModel *self)
{
  GgoOnnxPlans *plans;

  g_return_if_fail (GGO_IS_ONNX_MODEL (self));

  ggo_mutex_lock (&self->mutex);
  plans = g_steal_pointer (&self->plans);
  ggo_mutex_unlock (&self->mutex);
  g_clear_pointer (&plans, ggo_onnx_plans_unref);
}
