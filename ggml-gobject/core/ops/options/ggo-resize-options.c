#include "ggml-gobject/core/ops/options/ggo-resize-options-private.h"

#include "ggml-gobject/core/ops/options/ggo-resize-onnx-private.h"
#include "ggml-gobject/ggo-enum-types.h"

#include <math.h>

/**
 * GgoResizeOptions:
 *
 * How [method@GGML.Tensor.resize] works. The defaults are those of ONNX's linear Resize.
 *
 * The options are read when an operation is built, so one object can serve many.
 */

G_DEFINE_FINAL_TYPE (GgoResizeOptions, ggo_resize_options, G_TYPE_OBJECT)

enum
{
  PROP_FILTER = 1,
  PROP_COORDINATES,
  PROP_ANTIALIAS,
  PROP_EXCLUDE_OUTSIDE,
  PROP_CUBIC_COEFFICIENT,
  PROP_EXTRAPOLATION,
  N_PROPS
};

static void
ggo_resize_options_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoResizeOptions *self = GGO_RESIZE_OPTIONS (object);

  switch (id)
    {
    case PROP_FILTER:
      g_value_set_enum (value, self->filter);
      break;
    case PROP_COORDINATES:
      g_value_set_enum (value, self->coordinates);
      break;
    case PROP_ANTIALIAS:
      g_value_set_boolean (value, self->antialias);
      break;
    case PROP_EXCLUDE_OUTSIDE:
      g_value_set_boolean (value, self->exclude_outside);
      break;
    case PROP_CUBIC_COEFFICIENT:
      g_value_set_double (value, self->cubic_coefficient);
      break;
    case PROP_EXTRAPOLATION:
      g_value_set_double (value, self->extrapolation);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_resize_options_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoResizeOptions *self = GGO_RESIZE_OPTIONS (object);

  switch (id)
    {
    case PROP_FILTER:
      self->filter = g_value_get_enum (value);
      break;
    case PROP_COORDINATES:
      self->coordinates = g_value_get_enum (value);
      break;
    case PROP_ANTIALIAS:
      self->antialias = g_value_get_boolean (value);
      break;
    case PROP_EXCLUDE_OUTSIDE:
      self->exclude_outside = g_value_get_boolean (value);
      break;
    case PROP_CUBIC_COEFFICIENT:
      self->cubic_coefficient = g_value_get_double (value);
      break;
    case PROP_EXTRAPOLATION:
      self->extrapolation = g_value_get_double (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_resize_options_class_init (GgoResizeOptionsClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  static GParamSpec *properties[N_PROPS];

  object_class->get_property = ggo_resize_options_get_property;
  object_class->set_property = ggo_resize_options_set_property;

  /**
   * GgoResizeOptions:filter:
   *
   * How values between elements are found.
   */
  properties[PROP_FILTER] = g_param_spec_enum ("filter", NULL, NULL, GGO_TYPE_RESIZE_FILTER,
                                               GGO_RESIZE_FILTER_LINEAR, flags);

  /**
   * GgoResizeOptions:coordinates:
   *
   * Where the elements of the result lie in the original.
   */
  properties[PROP_COORDINATES] =
      g_param_spec_enum ("coordinates", NULL, NULL, GGO_TYPE_RESIZE_COORDINATES,
                         GGO_RESIZE_COORDINATES_HALF_PIXEL, flags);

  /**
   * GgoResizeOptions:antialias:
   *
   * Whether a filter that interpolates widens when shrinking, so that every element counts.
   */
  properties[PROP_ANTIALIAS] = g_param_spec_boolean ("antialias", NULL, NULL, FALSE, flags);

  /**
   * GgoResizeOptions:exclude-outside:
   *
   * Whether a filter ignores what lies past the edge, rather than repeating the edge.
   */
  properties[PROP_EXCLUDE_OUTSIDE] =
      g_param_spec_boolean ("exclude-outside", NULL, NULL, FALSE, flags);

  /**
   * GgoResizeOptions:cubic-coefficient:
   *
   * The parameter of the cubic filter: -0.75 in PyTorch, -0.5 in Pillow.
   */
  properties[PROP_CUBIC_COEFFICIENT] = g_param_spec_double (
      "cubic-coefficient", NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, -0.75, flags);

  /**
   * GgoResizeOptions:extrapolation:
   *
   * The value where the region reaches outside the original.
   */
  properties[PROP_EXTRAPOLATION] =
      g_param_spec_double ("extrapolation", NULL, NULL, -INFINITY, INFINITY, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
ggo_resize_options_init (GgoResizeOptions *self)
{
}

/**
 * ggo_resize_options_new:
 *
 * Makes options for linear interpolation between pixel centres, without antialiasing.
 *
 * Returns: (transfer full): the options
 */
GgoResizeOptions *
ggo_resize_options_new (void)
{
  return g_object_new (GGO_TYPE_RESIZE_OPTIONS, NULL);
}

GgoResizeOptions *
ggo_resize_options_new_for_onnx (void)
{
  GgoResizeOptions *self = ggo_resize_options_new ();

  self->for_onnx = TRUE;
  return self;
}

static void
list_set (GgoResizeList *list, const double *values, gsize n_values)
{
  list->length = values != NULL ? n_values : 0;
  for (gsize i = 0; i < MIN (list->length, G_N_ELEMENTS (list->values)); i++)
    list->values[i] = values[i];
}

/**
 * ggo_resize_options_set_scales:
 * @self: resize options
 * @values: (array length=n_values) (nullable): a positive factor for each resized axis
 * @n_values: the length of @values, or 0 for the default
 *
 * Sets the scales that map positions. By default, each is the new length over the old.
 */
void
ggo_resize_options_set_scales (GgoResizeOptions *self, const double *values, gsize n_values)
{
  g_return_if_fail (GGO_IS_RESIZE_OPTIONS (self));

  list_set (&self->scales, values, n_values);
}

/**
 * ggo_resize_options_set_region:
 * @self: resize options
 * @values: (array length=n_values) (nullable): the starts on all resized axes, then the ends
 * @n_values: the length of @values, or 0 for the default
 *
 * Sets the part that %GGO_RESIZE_COORDINATES_TF_CROP_AND_RESIZE shows, where 0 is the first
 * element and 1 the last. The default is the whole.
 */
void
ggo_resize_options_set_region (GgoResizeOptions *self, const double *values, gsize n_values)
{
  g_return_if_fail (GGO_IS_RESIZE_OPTIONS (self));

  list_set (&self->region, values, n_values);
}
