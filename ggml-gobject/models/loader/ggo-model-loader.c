#include "ggml-gobject/models/loader/ggo-model-loader-private.h"

#include "ggml-gobject/ggo-enum-types.h"

/**
 * GgoModelLoader:
 *
 * Loads a model with options and progress, and tells beforehand how much memory that takes.
 * All properties are set at construction.
 */

G_DEFINE_FINAL_TYPE (GgoModelLoader, ggo_model_loader, G_TYPE_OBJECT)

enum
{
  PROP_FILE = 1,
  PROP_PROJECTOR_FILE,
  PROP_CONTEXT_LENGTH,
  PROP_N_THREADS,
  PROP_WEIGHT_TYPE,
  PROP_WEIGHT_MIX,
  PROP_CACHE_TYPE,
  PROP_UNMAPPED,
  PROP_MAPPED,
  PROP_BACKENDS,
  N_PROPS
};

static void
ggo_model_loader_finalize (GObject *object)
{
  GgoModelLoader *self = GGO_MODEL_LOADER (object);

  g_clear_object (&self->settings.file);
  g_clear_object (&self->settings.projector_file);
  g_strfreev (self->settings.backends);

  G_OBJECT_CLASS (ggo_model_loader_parent_class)->finalize (object);
}

static void
ggo_model_loader_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoModelLoader *self = GGO_MODEL_LOADER (object);

  switch (id)
    {
    case PROP_FILE:
      g_value_set_object (value, self->settings.file);
      break;
    case PROP_PROJECTOR_FILE:
      g_value_set_object (value, self->settings.projector_file);
      break;
    case PROP_CONTEXT_LENGTH:
      g_value_set_int (value, self->settings.context_length);
      break;
    case PROP_N_THREADS:
      g_value_set_int (value, self->settings.n_threads);
      break;
    case PROP_WEIGHT_TYPE:
      g_value_set_enum (value, (int) self->settings.weight_type);
      break;
    case PROP_WEIGHT_MIX:
      g_value_set_enum (value, (int) self->settings.weight_mix);
      break;
    case PROP_CACHE_TYPE:
      g_value_set_enum (value, (int) self->settings.cache_type);
      break;
    case PROP_UNMAPPED:
      g_value_set_boolean (value, self->settings.file_flags & GGO_WEIGHT_FILE_FLAGS_UNMAPPED);
      break;
    case PROP_MAPPED:
      g_value_set_boolean (value, self->settings.file_flags & GGO_WEIGHT_FILE_FLAGS_MAPPED);
      break;
    case PROP_BACKENDS:
      g_value_set_boxed (value, self->settings.backends);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_model_loader_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GgoModelLoader *self = GGO_MODEL_LOADER (object);

  switch (id)
    {
    case PROP_FILE:
      self->settings.file = g_value_dup_object (value);
      break;
    case PROP_PROJECTOR_FILE:
      self->settings.projector_file = g_value_dup_object (value);
      break;
    case PROP_CONTEXT_LENGTH:
      self->settings.context_length = g_value_get_int (value);
      break;
    case PROP_N_THREADS:
      self->settings.n_threads = g_value_get_int (value);
      break;
    case PROP_WEIGHT_TYPE:
      self->settings.weight_type = (GgoDataType) g_value_get_enum (value);
      break;
    case PROP_WEIGHT_MIX:
      self->settings.weight_mix = (GgoWeightMix) g_value_get_enum (value);
      break;
    case PROP_CACHE_TYPE:
      self->settings.cache_type = (GgoDataType) g_value_get_enum (value);
      break;
    case PROP_UNMAPPED:
      if (g_value_get_boolean (value))
        self->settings.file_flags |= GGO_WEIGHT_FILE_FLAGS_UNMAPPED;
      break;
    case PROP_MAPPED:
      if (g_value_get_boolean (value))
        self->settings.file_flags |= GGO_WEIGHT_FILE_FLAGS_MAPPED;
      break;
    case PROP_BACKENDS:
      self->settings.backends = g_value_dup_boxed (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_model_loader_class_init (GgoModelLoaderClass *klass)
{
  const GParamFlags fixed = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = ggo_model_loader_finalize;
  object_class->get_property = ggo_model_loader_get_property;
  object_class->set_property = ggo_model_loader_set_property;

  /**
   * GgoModelLoader:file:
   *
   * A GGUF or ONNX file, or a Hugging Face model folder.
   */
  properties[PROP_FILE] = g_param_spec_object ("file", NULL, NULL, G_TYPE_FILE, fixed);

  /**
   * GgoModelLoader:projector-file:
   *
   * The “mmproj” file with the vision tower of a GGUF model. By default, one that fits is looked for
   * beside the model.
   *
   * Since: 0.2
   */
  properties[PROP_PROJECTOR_FILE] =
      g_param_spec_object ("projector-file", NULL, NULL, G_TYPE_FILE, fixed);

  /**
   * GgoModelLoader:context-length:
   *
   * How many tokens a session, or a text to embed, may have. With 0, a language model gets
   * its own limit or 32768 if that is lower, and an embedding model what its files say. On a GPU, a
   * language model's is halved, down to 4096, until two sessions fit there beside the weights.
   */
  properties[PROP_CONTEXT_LENGTH] =
      g_param_spec_int ("context-length", NULL, NULL, G_MININT, G_MAXINT, 0, fixed);

  /**
   * GgoModelLoader:n-threads:
   *
   * As [property@GGML.ComputePlan:n-threads], for all of the model's work.
   */
  properties[PROP_N_THREADS] =
      g_param_spec_int ("n-threads", NULL, NULL, G_MININT, G_MAXINT, 0, fixed);

  /**
   * GgoModelLoader:weight-type:
   *
   * The type that float matrices are converted to while loading, such as Q8_0. They stay as
   * they are stored if this is invalid.
   */
  properties[PROP_WEIGHT_TYPE] = g_param_spec_enum ("weight-type", NULL, NULL, GGO_TYPE_DATA_TYPE,
                                                    GGO_DATA_TYPE_INVALID, fixed);

  /**
   * GgoModelLoader:weight-mix:
   *
   * Quantizes float matrices while loading, each by its place in the model. It takes the place of
   * [property@GGML.ModelLoader:weight-type].
   *
   * Since: 0.2
   */
  properties[PROP_WEIGHT_MIX] =
      g_param_spec_enum ("weight-mix", NULL, NULL, GGO_TYPE_WEIGHT_MIX, GGO_WEIGHT_MIX_NONE, fixed);

  /**
   * GgoModelLoader:cache-type:
   *
   * The type of the KV cache: F32, F16, BF16 or Q8_0. If this is invalid, it is F16 for a quantized
   * model, and otherwise F32.
   */
  properties[PROP_CACHE_TYPE] = g_param_spec_enum ("cache-type", NULL, NULL, GGO_TYPE_DATA_TYPE,
                                                   GGO_DATA_TYPE_INVALID, fixed);

  /**
   * GgoModelLoader:unmapped:
   *
   * Whether to read the files whole while loading, and never again, which takes more memory; see
   * [flags@GGML.WeightFileFlags].
   */
  properties[PROP_UNMAPPED] = g_param_spec_boolean ("unmapped", NULL, NULL, FALSE, fixed);

  /**
   * GgoModelLoader:mapped:
   *
   * Whether to map the files into memory, which is only safe if nothing overwrites or truncates
   * them; see [flags@GGML.WeightFileFlags].
   *
   * Since: 0.2
   */
  properties[PROP_MAPPED] = g_param_spec_boolean ("mapped", NULL, NULL, FALSE, fixed);

  /**
   * GgoModelLoader:backends:
   *
   * As [property@GGML.ComputePlan:backends], but for text models the default is the CPU alone, so
   * that one packed copy of the weights serves prompts and decoding.
   */
  properties[PROP_BACKENDS] = g_param_spec_boxed ("backends", NULL, NULL, G_TYPE_STRV, fixed);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * GgoModelLoader::progress:
   * @self: the object
   * @fraction: the share of the load that is done
   *
   * Emitted while weights are converted and packed, on the caller's thread or main context.
   */
  g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

static void
ggo_model_loader_init (GgoModelLoader *self)
{
  self->settings.progress = ggo_model_post_progress;
  self->settings.loader = G_OBJECT (self);
}

/**
 * ggo_model_loader_new:
 * @file: a GGUF or ONNX file, or a Hugging Face model folder
 *
 * Makes a loader with the default options.
 *
 * Returns: (transfer full): the loader
 */
GgoModelLoader *
ggo_model_loader_new (GFile *file)
{
  return g_object_new (GGO_TYPE_MODEL_LOADER, "file", file, NULL);
}
