#include "ggml-gobject/core/ops/options/ggo-window-options-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"

/**
 * GgoWindowOptions:
 *
 * How the window of a convolution or of pooling moves over its input.
 *
 * The options are read when an operation is built, so one object can serve many. A list that is
 * empty stands for its default, and one value serves all spatial axes.
 */

/* A list that is too long keeps its length, for the error. */
typedef struct
{
  gint64 values[2 * GGE_WINDOW_AXES];
  gsize length;
} List;

struct _GgoWindowOptions
{
  GObject parent_instance;

  List strides;
  List dilations;
  List padding;
  List output_padding;
  gint64 groups;
  gboolean ceil_mode;
  gboolean count_padding;
};

G_DEFINE_FINAL_TYPE (GgoWindowOptions, ggo_window_options, G_TYPE_OBJECT)

enum
{
  PROP_GROUPS = 1,
  PROP_CEIL_MODE,
  PROP_COUNT_PADDING,
  N_PROPS
};

static void
ggo_window_options_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoWindowOptions *self = GGO_WINDOW_OPTIONS (object);

  switch (id)
    {
    case PROP_GROUPS:
      g_value_set_int64 (value, self->groups);
      break;
    case PROP_CEIL_MODE:
      g_value_set_boolean (value, self->ceil_mode);
      break;
    case PROP_COUNT_PADDING:
      g_value_set_boolean (value, self->count_padding);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_window_options_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoWindowOptions *self = GGO_WINDOW_OPTIONS (object);

  switch (id)
    {
    case PROP_GROUPS:
      self->groups = g_value_get_int64 (value);
      break;
    case PROP_CEIL_MODE:
      self->ceil_mode = g_value_get_boolean (value);
      break;
    case PROP_COUNT_PADDING:
      self->count_padding = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_window_options_class_init (GgoWindowOptionsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  static GParamSpec *properties[N_PROPS];

  object_class->get_property = ggo_window_options_get_property;
  object_class->set_property = ggo_window_options_set_property;

  /**
   * GgoWindowOptions:groups:
   *
   * Into how many independent parts a convolution splits its channels. As many groups as channels
   * make it depthwise.
   */
  properties[PROP_GROUPS] =
      g_param_spec_int64 ("groups", NULL, NULL, G_MININT64, G_MAXINT64, 1, flags);

  /**
   * GgoWindowOptions:ceil-mode:
   *
   * Whether pooling keeps a last window that starts in the input but ends past the padding.
   */
  properties[PROP_CEIL_MODE] = g_param_spec_boolean ("ceil-mode", NULL, NULL, FALSE, flags);

  /**
   * GgoWindowOptions:count-padding:
   *
   * Whether average pooling counts the padding, as zeros.
   */
  properties[PROP_COUNT_PADDING] = g_param_spec_boolean ("count-padding", NULL, NULL, FALSE, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_window_options_init (GgoWindowOptions *self)
{
}

/**
 * ggo_window_options_new:
 *
 * Makes options for a dense window that moves by one element, without padding.
 *
 * Returns: (transfer full): the options
 */
GgoWindowOptions *
ggo_window_options_new (void)
{
  return g_object_new (GGO_TYPE_WINDOW_OPTIONS, NULL);
}

static void
list_set (List *list, const gint64 *values, gsize n_values)
{
  list->length = values != NULL ? n_values : 0;
  for (gsize i = 0; i < MIN (list->length, G_N_ELEMENTS (list->values)); i++)
    list->values[i] = values[i];
}

static gint64
list_get (const List *list, int index, gint64 fallback)
{
  return list->length > 0 ? list->values[index % list->length] : fallback;
}

static gboolean
list_check (const List *list, const char *user, const char *name, gsize n_axes, GError **error)
{
  if (list->length <= 1 || list->length == n_axes)
    return TRUE;

  g_set_error (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
               _ ("%s: %zu values of %s do not fit %zu spatial axes"), user, list->length, _ (name),
               n_axes);
  return FALSE;
}

/**
 * ggo_window_options_set_strides:
 * @self: window options
 * @values: (array length=n_values) (nullable): a value for each spatial axis
 * @n_values: the length of @values
 *
 * Sets how far the window moves at a time. The default is 1.
 */
void
ggo_window_options_set_strides (GgoWindowOptions *self, const gint64 *values, gsize n_values)
{
  g_return_if_fail (GGO_IS_WINDOW_OPTIONS (self));

  list_set (&self->strides, values, n_values);
}

/**
 * ggo_window_options_set_dilations:
 * @self: window options
 * @values: (array length=n_values) (nullable): a value for each spatial axis
 * @n_values: the length of @values
 *
 * Sets the distance between the taps of the window. The default is 1.
 */
void
ggo_window_options_set_dilations (GgoWindowOptions *self, const gint64 *values, gsize n_values)
{
  g_return_if_fail (GGO_IS_WINDOW_OPTIONS (self));

  list_set (&self->dilations, values, n_values);
}

/**
 * ggo_window_options_set_padding:
 * @self: window options
 * @values: (array length=n_values) (nullable): a value for both ends of each spatial axis, or
 *   those for all starts followed by those for all ends
 * @n_values: the length of @values
 *
 * Sets what is added around the input, or cut from the result of a transposed convolution.
 * The default is 0.
 */
void
ggo_window_options_set_padding (GgoWindowOptions *self, const gint64 *values, gsize n_values)
{
  g_return_if_fail (GGO_IS_WINDOW_OPTIONS (self));

  list_set (&self->padding, values, n_values);
}

/**
 * ggo_window_options_set_output_padding:
 * @self: window options
 * @values: (array length=n_values) (nullable): a value for each spatial axis
 * @n_values: the length of @values
 *
 * Sets what a transposed convolution adds to the end of its result. The default is 0.
 */
void
ggo_window_options_set_output_padding (GgoWindowOptions *self, const gint64 *values, gsize n_values)
{
  g_return_if_fail (GGO_IS_WINDOW_OPTIONS (self));

  list_set (&self->output_padding, values, n_values);
}

gboolean
ggo_window_options_resolve (GgoWindowOptions *self,
                            const char *user,
                            int n_axes,
                            GgeWindow *window,
                            GError **error)
{
  static const GgoWindowOptions defaults = { .groups = 1 };
  const GgoWindowOptions *options = self != NULL ? self : &defaults;

  g_return_val_if_fail (self == NULL || GGO_IS_WINDOW_OPTIONS (self), FALSE);

  *window = (GgeWindow){
    .groups = options->groups,
    .ceil_mode = options->ceil_mode,
    .count_padding = options->count_padding,
  };

  /* The shape rule reports a wrong rank. */
  if (n_axes < 1 || n_axes > GGE_WINDOW_AXES)
    return TRUE;

  if (!list_check (&options->strides, user, N_ ("strides"), n_axes, error) ||
      !list_check (&options->dilations, user, N_ ("dilations"), n_axes, error) ||
      !list_check (&options->output_padding, user, N_ ("output padding"), n_axes, error) ||
      (options->padding.length != 2 * (gsize) n_axes &&
       !list_check (&options->padding, user, N_ ("padding"), n_axes, error)))
    return FALSE;

  for (int i = 0; i < n_axes; i++)
    window->axes[i] = (GgeWindowAxis){
      .stride = list_get (&options->strides, i, 1),
      .dilation = list_get (&options->dilations, i, 1),
      .before = list_get (&options->padding, i, 0),
      .after = list_get (&options->padding, n_axes + i, 0),
      .extra = list_get (&options->output_padding, i, 0),
    };
  return TRUE;
}
