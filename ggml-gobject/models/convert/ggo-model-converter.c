#include "ggml-gobject/models/convert/ggo-model-converter.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/formats/weights/ggo-weight-writer-private.h"
#include "ggml-gobject/ggo-enum-types.h"
#include "ggml-gobject/models/checkpoint/ggo-load-settings-private.h"
#include "ggml-gobject/models/convert/ggo-conversion-private.h"
#include "ggml-gobject/models/vision/ggo-projector-file-private.h"

/**
 * GgoModelConverter:
 *
 * Writes a model as one GGUF file, quantized or not, which this library and llama.cpp both load.
 *
 * From a Hugging Face folder it takes the weights, the settings, the tokenizer and the chat
 * template. From a GGUF file, of any architecture, it keeps all metadata. All properties are set
 * at construction.
 *
 * ```python
 * converter = GGML.ModelConverter("SmolLM2-135M-Instruct", GGML.DataType.Q8_0)
 * converter.save("smollm2.gguf")
 * ```
 */

struct _GgoModelConverter
{
  GObject parent_instance;

  GFile *file;
  GgoDataType weight_type;
  GgoWeightMix weight_mix;
  gboolean text_only;
};

G_DEFINE_FINAL_TYPE (GgoModelConverter, ggo_model_converter, G_TYPE_OBJECT)

enum
{
  PROP_FILE = 1,
  PROP_WEIGHT_TYPE,
  PROP_WEIGHT_MIX,
  PROP_TEXT_ONLY,
  N_PROPS
};

static void
ggo_model_converter_finalize (GObject *object)
{
  g_clear_object (&GGO_MODEL_CONVERTER (object)->file);

  G_OBJECT_CLASS (ggo_model_converter_parent_class)->finalize (object);
}

static void
ggo_model_converter_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoModelConverter *self = GGO_MODEL_CONVERTER (object);

  if (id == PROP_FILE)
    g_value_set_object (value, self->file);
  else if (id == PROP_WEIGHT_TYPE)
    g_value_set_enum (value, (int) self->weight_type);
  else if (id == PROP_WEIGHT_MIX)
    g_value_set_enum (value, (int) self->weight_mix);
  else if (id == PROP_TEXT_ONLY)
    g_value_set_boolean (value, self->text_only);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
ggo_model_converter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoModelConverter *self = GGO_MODEL_CONVERTER (object);

  if (id == PROP_FILE)
    self->file = g_value_dup_object (value);
  else if (id == PROP_WEIGHT_TYPE)
    self->weight_type = (GgoDataType) g_value_get_enum (value);
  else if (id == PROP_WEIGHT_MIX)
    self->weight_mix = (GgoWeightMix) g_value_get_enum (value);
  else if (id == PROP_TEXT_ONLY)
    self->text_only = g_value_get_boolean (value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
ggo_model_converter_class_init (GgoModelConverterClass *klass)
{
  const GParamFlags fixed = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_model_converter_finalize;
  object_class->get_property = ggo_model_converter_get_property;
  object_class->set_property = ggo_model_converter_set_property;

  /**
   * GgoModelConverter:file:
   *
   * The model to convert: a GGUF file, or a Hugging Face model folder.
   */
  properties[PROP_FILE] = g_param_spec_object ("file", NULL, NULL, G_TYPE_FILE, fixed);

  /**
   * GgoModelConverter:weight-type:
   *
   * The type of the matrices: F32, F16, BF16, Q8_0, Q6_K, Q5_K, Q5_0, Q4_K or Q4_0. They stay as
   * they are stored if this is invalid and there is no mix, but FP8 becomes F16.
   *
   * Below 6 bits, the matrix that gives the logits is Q6_K. Rows that do not fill a type's
   * blocks get Q5_0 in place of Q4_K, Q5_1 for Q5_K, Q8_0 for Q6_K, and otherwise stay as they are.
   */
  properties[PROP_WEIGHT_TYPE] = g_param_spec_enum ("weight-type", NULL, NULL, GGO_TYPE_DATA_TYPE,
                                                    GGO_DATA_TYPE_INVALID, fixed);

  /**
   * GgoModelConverter:weight-mix:
   *
   * A type for each matrix by its place in the model, in place of
   * [property@GGML.ModelConverter:weight-type].
   *
   * Since: 0.2
   */
  properties[PROP_WEIGHT_MIX] =
      g_param_spec_enum ("weight-mix", NULL, NULL, GGO_TYPE_WEIGHT_MIX, GGO_WEIGHT_MIX_NONE, fixed);

  /**
   * GgoModelConverter:text-only:
   *
   * Whether a vision tower is left out, so that no `mmproj` file is written.
   *
   * Since: 0.2
   */
  properties[PROP_TEXT_ONLY] = g_param_spec_boolean ("text-only", NULL, NULL, FALSE, fixed);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoModelConverter::progress:
   * @self: the converter
   * @fraction: how much is saved, from 0 to 1
   *
   * Emitted while saving, on the caller's thread or main context.
   */
  g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

static void
ggo_model_converter_init (GgoModelConverter *self)
{
}

/**
 * ggo_model_converter_new:
 * @file: a GGUF file, or a Hugging Face model folder
 *
 * Makes a converter that keeps the types of the weights. To quantize, construct one with
 * [property@GGML.ModelConverter:weight-type].
 *
 * Returns: (transfer full): the converter
 */
GgoModelConverter *
ggo_model_converter_new (GFile *file)
{
  return g_object_new (GGO_TYPE_MODEL_CONVERTER, "file", file, NULL);
}

typedef struct
{
  GgoModelConverter *converter;
  GFile *file;
} Request;

static void
request_free (gpointer data)
{
  g_autofree Request *request = data;

  g_object_unref (request->converter);
  g_object_unref (request->file);
}

/* The writer's signal already comes on the caller's thread or main context. */
static void
relay_progress (GgoWeightWriter *writer, double fraction, gpointer converter)
{
  g_signal_emit_by_name (converter, "progress", fraction);
}

/* A name by which loading finds it. */
static GFile *
name_projector (GFile *model)
{
  g_autofree char *own = g_file_get_basename (model);
  g_autofree char *name = ggo_projector_file_name (own != NULL ? own : "");
  g_autoptr (GFile) folder = g_file_resolve_relative_path (model, "..");

  return g_file_get_child (folder, name);
}

static gboolean
save_both (GgoModelConverter *self,
           GgoWeightWriter *writer,
           GFile *file,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GFile) beside = name_projector (file);
  g_autoptr (GgoWeightWriter) projector = NULL;

  if (!self->text_only &&
      !ggo_conversion_prepare_projector (self->file, self->weight_type, self->weight_mix, beside,
                                         &projector, cancellable, error))
    return FALSE;

  return ggo_weight_writer_save_all ((GgoWeightWriter *[]){ writer, projector },
                                     (GFile *[]){ file, beside }, projector != NULL ? 2 : 1,
                                     cancellable, error);
}

static gpointer
convert (gpointer data, GCancellable *cancellable, GError **error)
{
  const Request *request = data;
  GgoModelConverter *self = request->converter;
  g_autoptr (GgoWeightWriter) writer = NULL;
  gboolean ok;

  if (self->file == NULL)
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT,
                           _ ("The converter has no file"));
      return NULL;
    }

  writer = ggo_conversion_prepare (self->file, self->weight_type, self->weight_mix, request->file,
                                   cancellable, error);
  if (writer == NULL)
    return NULL;

  g_signal_connect (writer, "progress", G_CALLBACK (relay_progress), self);
  ok = save_both (self, writer, request->file, cancellable, error);

  /* Or the last report, which holds the writer, would free its weights on the main context. */
  ggo_weight_writer_release (writer);
  return GINT_TO_POINTER (ok);
}

static GgoCallSpec
describe_save (GgoModelConverter *self, GFile *file)
{
  Request request = { g_object_ref (self), g_object_ref (file) };

  return (GgoCallSpec){
    .source = self,
    .source_tag = ggo_model_converter_save_async,
    .func = convert,
    .data = g_memdup2 (&request, sizeof request),
    .data_free = request_free,
  };
}

/**
 * ggo_model_converter_save:
 * @self: a converter
 * @file: the local GGUF file to write
 * @cancellable: (nullable): ends the call early
 * @error: return location for an error
 *
 * Converts the model, one tensor at a time. As with [method@GGML.WeightWriter.save], @file is
 * replaced only by a whole file. It must not be one of the model's own files, under any name:
 * that fails with %GGO_ERROR_INVALID_ARGUMENT, since a conversion cannot be undone.
 *
 * If the model can see pictures, its vision tower goes into a second file beside @file, which has
 * `mmproj-` before that name. Both are replaced or neither. Any quantized type or mix makes the
 * tower Q8_0. A folder whose tower cannot be used fails with the cause, unless
 * [property@GGML.ModelConverter:text-only] is set.
 *
 * A folder with a setting or a tokenizer that GGUF cannot describe fails with
 * %GGO_ERROR_UNSUPPORTED, before anything is written.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_model_converter_save (GgoModelConverter *self,
                          GFile *file,
                          GCancellable *cancellable,
                          GError **error)
{
  GgoCallSpec spec;

  g_return_val_if_fail (GGO_IS_MODEL_CONVERTER (self) && G_IS_FILE (file), FALSE);

  spec = describe_save (self, file);
  return ggo_call_run (&spec, cancellable, error) != NULL;
}

/**
 * ggo_model_converter_save_async:
 * @self: a converter
 * @file: the local GGUF file to write
 * @cancellable: (nullable): ends the call early
 * @callback: (scope async) (nullable): called on the thread-default main context at the end
 * @user_data: data for @callback
 *
 * Starts [method@GGML.ModelConverter.save] on another thread.
 */
void
ggo_model_converter_save_async (GgoModelConverter *self,
                                GFile *file,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GgoCallSpec spec;

  g_return_if_fail (GGO_IS_MODEL_CONVERTER (self) && G_IS_FILE (file));

  spec = describe_save (self, file);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_model_converter_save_finish:
 * @self: a converter
 * @result: what the callback was given
 * @error: return location for an error
 *
 * Ends [method@GGML.ModelConverter.save_async]. A cancel that came after the file was replaced
 * is too late, and the call succeeds.
 *
 * Returns: %TRUE on success
 */
gboolean
ggo_model_converter_save_finish (GgoModelConverter *self, GAsyncResult *result, GError **error)
{
  if (g_async_result_is_tagged (result, ggo_model_converter_save_async))
    g_task_set_check_cancellable (G_TASK (result), FALSE);
  return ggo_call_finish (self, ggo_model_converter_save_async, result, error) != NULL;
}
