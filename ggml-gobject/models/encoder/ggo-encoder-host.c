#include "ggml-gobject/models/encoder/ggo-encoder-host-private.h"

void
ggo_encoder_host_class_init (GObjectClass *klass)
{
  const GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  const GParamFlags writable = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  GParamSpec *properties[GGO_HOST_N_PROPS] = {
    [GGO_HOST_PROP_TOKENIZER] =
        g_param_spec_object ("tokenizer", NULL, NULL, GGO_TYPE_TOKENIZER, readable),
    [GGO_HOST_PROP_CONTEXT_LENGTH] =
        g_param_spec_int ("context-length", NULL, NULL, 0, G_MAXINT, 0, readable),
    [GGO_HOST_PROP_PROMPT_NAMES] =
        g_param_spec_boxed ("prompt-names", NULL, NULL, G_TYPE_STRV, readable),
    [GGO_HOST_PROP_TRUNCATE] = g_param_spec_boolean ("truncate", NULL, NULL, FALSE, writable),
    [GGO_HOST_PROP_PARSE_SPECIAL] =
        g_param_spec_boolean ("parse-special", NULL, NULL, FALSE, writable),
    [GGO_HOST_PROP_PRIORITY] =
        g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, 0, writable),
  };

  for (guint id = 1; id < GGO_HOST_N_PROPS; id++)
    g_object_class_install_property (klass, id, properties[id]);
  g_signal_new ("progress", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_DOUBLE);
}

void
ggo_encoder_host_init (GgoEncoderHost *self, gpointer instance)
{
  ggo_mutex_init (&self->mutex);
  self->instance = instance;
}

void
ggo_encoder_host_clear (GgoEncoderHost *self)
{
  g_clear_pointer (&self->encoder, ggo_encoder_unref);
  g_clear_object (&self->tokenizer);
  g_weak_ref_clear (&self->weak_tokenizer);
  g_strfreev (self->prompt_names);
  ggo_mutex_clear (&self->mutex);
}

void
ggo_encoder_host_set_encoder (GgoEncoderHost *self, GgoEncoder *encoder)
{
  self->encoder = encoder;
  g_weak_ref_set (&self->weak_tokenizer, encoder->tokenizer);
  self->context_length = encoder->max_tokens;
  self->prompt_names = g_strdupv (encoder->config.prompt_names);
}

/* The mutex is held. */
static GgoTokenizer *
hand_out_tokenizer (GgoEncoderHost *self)
{
  if (self->tokenizer == NULL)
    self->tokenizer = g_weak_ref_get (&self->weak_tokenizer);
  return self->tokenizer;
}

GgoTokenizer *
ggo_encoder_host_get_tokenizer (GgoEncoderHost *self)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  return hand_out_tokenizer (self);
}

void
ggo_encoder_host_get_property (GgoEncoderHost *self, guint id, GValue *value, GParamSpec *pspec)
{
  static const char *const none[] = { NULL };
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case GGO_HOST_PROP_TOKENIZER:
      g_value_set_object (value, hand_out_tokenizer (self));
      break;
    case GGO_HOST_PROP_CONTEXT_LENGTH:
      g_value_set_int (value, self->context_length);
      break;
    case GGO_HOST_PROP_PROMPT_NAMES:
      g_value_set_boxed (value,
                         self->prompt_names != NULL ? (gconstpointer) self->prompt_names : none);
      break;
    case GGO_HOST_PROP_TRUNCATE:
      g_value_set_boolean (value, self->truncate);
      break;
    case GGO_HOST_PROP_PARSE_SPECIAL:
      g_value_set_boolean (value, self->parse_special);
      break;
    case GGO_HOST_PROP_PRIORITY:
      g_value_set_int (value, self->priority);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (self->instance, id, pspec);
    }
}

void
ggo_encoder_host_set_property (GgoEncoderHost *self,
                               guint id,
                               const GValue *value,
                               GParamSpec *pspec)
{
  g_autoptr (GgoMutexLocker) locker = ggo_mutex_locker_new (&self->mutex);

  switch (id)
    {
    case GGO_HOST_PROP_TRUNCATE:
      self->truncate = g_value_get_boolean (value);
      break;
    case GGO_HOST_PROP_PARSE_SPECIAL:
      self->parse_special = g_value_get_boolean (value);
      break;
    case GGO_HOST_PROP_PRIORITY:
      self->priority = g_value_get_int (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (self->instance, id, pspec);
    }
}

void
ggo_encoder_host_release (GgoEncoderHost *self)
{
  g_autoptr (GgoEncoder) encoder = NULL;

  ggo_mutex_lock (&self->mutex);
  encoder = g_steal_pointer (&self->encoder);
  ggo_mutex_unlock (&self->mutex);
}
