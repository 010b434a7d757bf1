#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/core/base/ggo-mutex-private.h"
#include "ggml-gobject/core/call/ggo-call-private.h"
#include "ggml-gobject/text/tokenizer/ggo-pipeline-private.h"

/**
 * GgoTokenizer:
 *
 * Turns text into a model's token ids, and back.
 *
 * It reads byte-level BPE, SentencePiece-style BPE, Unigram and WordPiece, from a model's folder or
 * a GGUF file. Any number of threads may use one tokenizer at once.
 *
 * Once it is released, calls that can fail do so with %GGO_ERROR_INVALID_OBJECT, and the
 * others answer as for an empty vocabulary.
 */
struct _GgoTokenizer
{
  GObject parent_instance;

  GgoMutex mutex;
  GgoPipeline *pipeline;
};

G_DEFINE_FINAL_TYPE (GgoTokenizer, ggo_tokenizer, G_TYPE_OBJECT)

enum
{
  PROP_VOCABULARY_SIZE = 1,
  PROP_BOS_ID,
  PROP_EOS_ID,
  PROP_PAD_ID,
  PROP_UNKNOWN_ID,
  PROP_ADD_BOS,
  PROP_CHAT_TEMPLATE,
  N_PROPS,
};

GgoPipeline *
ggo_tokenizer_acquire (GgoTokenizer *self, GError **error)
{
  GgoPipeline *pipeline;

  g_return_val_if_fail (GGO_IS_TOKENIZER (self), NULL);

  ggo_mutex_lock (&self->mutex);
  pipeline = self->pipeline != NULL ? ggo_pipeline_ref (self->pipeline) : NULL;
  ggo_mutex_unlock (&self->mutex);
  if (pipeline == NULL)
    g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_OBJECT,
                         _ ("The tokenizer was released, or was never loaded"));
  return pipeline;
}

static gint32
get_role (GgoTokenizer *self, GgoTokenRole role)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL ? pipeline->roles[role] : -1;
}

static void
ggo_tokenizer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GgoTokenizer *self = GGO_TOKENIZER (object);

  switch (id)
    {
    case PROP_VOCABULARY_SIZE:
      g_value_set_int (value, ggo_tokenizer_get_vocabulary_size (self));
      break;
    case PROP_BOS_ID:
    case PROP_EOS_ID:
    case PROP_PAD_ID:
    case PROP_UNKNOWN_ID:
      g_value_set_int (value, get_role (self, GGO_ROLE_BOS + (id - PROP_BOS_ID)));
      break;
    case PROP_ADD_BOS:
      g_value_set_boolean (value, ggo_tokenizer_get_add_bos (self));
      break;
    case PROP_CHAT_TEMPLATE:
      g_value_take_string (value, ggo_tokenizer_dup_chat_template (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
ggo_tokenizer_finalize (GObject *object)
{
  GgoTokenizer *self = GGO_TOKENIZER (object);

  g_clear_pointer (&self->pipeline, ggo_pipeline_unref);
  ggo_mutex_clear (&self->mutex);
  G_OBJECT_CLASS (ggo_tokenizer_parent_class)->finalize (object);
}

static void
ggo_tokenizer_class_init (GgoTokenizerClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *props[N_PROPS] = { NULL };

  object_class->get_property = ggo_tokenizer_get_property;
  object_class->finalize = ggo_tokenizer_finalize;

  /**
   * GgoTokenizer:vocabulary-size:
   *
   * One more than the highest id. A model may have more logits than that.
   */
  props[PROP_VOCABULARY_SIZE] =
      g_param_spec_int ("vocabulary-size", NULL, NULL, 0, G_MAXINT, 0, flags);
  /**
   * GgoTokenizer:bos-id:
   *
   * The token that begins a text, or -1.
   */
  props[PROP_BOS_ID] = g_param_spec_int ("bos-id", NULL, NULL, -1, G_MAXINT, -1, flags);
  /**
   * GgoTokenizer:eos-id:
   *
   * The token that ends a text, or -1. See also [method@GGML.Tokenizer.get_end_ids].
   */
  props[PROP_EOS_ID] = g_param_spec_int ("eos-id", NULL, NULL, -1, G_MAXINT, -1, flags);
  /**
   * GgoTokenizer:pad-id:
   *
   * The token that fills up a batch, or -1.
   */
  props[PROP_PAD_ID] = g_param_spec_int ("pad-id", NULL, NULL, -1, G_MAXINT, -1, flags);
  /**
   * GgoTokenizer:unknown-id:
   *
   * The token for text that the vocabulary cannot spell, or -1.
   */
  props[PROP_UNKNOWN_ID] = g_param_spec_int ("unknown-id", NULL, NULL, -1, G_MAXINT, -1, flags);
  /**
   * GgoTokenizer:add-bos:
   *
   * Whether the model expects BOS first, so that %GGO_ENCODE_ADD_SPECIAL adds it.
   */
  props[PROP_ADD_BOS] = g_param_spec_boolean ("add-bos", NULL, NULL, FALSE, flags);
  /**
   * GgoTokenizer:chat-template: (getter dup_chat_template)
   *
   * The Jinja source of the model's default chat template, or `NULL`.
   */
  props[PROP_CHAT_TEMPLATE] = g_param_spec_string ("chat-template", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
ggo_tokenizer_init (GgoTokenizer *self)
{
  ggo_mutex_init (&self->mutex);
}

static gpointer
load_func (gpointer data, GCancellable *cancellable, GError **error)
{
  GgoPipeline *pipeline = ggo_pipeline_load (data, cancellable, error);
  GgoTokenizer *self;

  if (pipeline == NULL)
    return NULL;
  self = g_object_new (GGO_TYPE_TOKENIZER, NULL);
  self->pipeline = pipeline;
  return self;
}

/**
 * ggo_tokenizer_load:
 * @file: a model folder, a `tokenizer.json` or a GGUF file
 * @cancellable: (nullable): stops the loading
 * @error: return location for an error
 *
 * Loads a tokenizer. A `vocab.txt`, a `vocab.json` with its `merges.txt`, or a SentencePiece model
 * may stand in for `tokenizer.json`. The files beside it supply its settings, its special tokens
 * and the chat template, as they do in transformers. A kind or setting that is not supported is
 * refused by name, with %GGO_ERROR_UNSUPPORTED.
 *
 * Returns: (transfer full): the tokenizer
 */
GgoTokenizer *
ggo_tokenizer_load (GFile *file, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  return load_func (file, cancellable, error);
}

/**
 * ggo_tokenizer_load_async:
 * @file: a model folder, a `tokenizer.json` or a GGUF file
 * @cancellable: (nullable): stops the loading
 * @callback: (scope async): called when the loading has ended
 * @user_data: data for @callback
 *
 * Starts [func@GGML.Tokenizer.load] on another thread.
 */
void
ggo_tokenizer_load_async (GFile *file,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  GgoCallSpec spec = {
    .source_tag = ggo_tokenizer_load_async,
    .func = load_func,
    .data_free = g_object_unref,
    .result_free = g_object_unref,
  };

  g_return_if_fail (G_IS_FILE (file));

  spec.data = g_object_ref (file);
  ggo_call_start (&spec, cancellable, callback, user_data);
}

/**
 * ggo_tokenizer_load_finish:
 * @result: the result that the callback got
 * @error: return location for an error
 *
 * Finishes [func@GGML.Tokenizer.load_async].
 *
 * Returns: (transfer full): the tokenizer
 */
GgoTokenizer *
ggo_tokenizer_load_finish (GAsyncResult *result, GError **error)
{
  return ggo_call_finish (NULL, ggo_tokenizer_load_async, result, error);
}

/**
 * ggo_tokenizer_release:
 * @self: a tokenizer
 *
 * Frees the tables now, or when the calls in flight have ended. Releasing twice does no harm.
 */
void
ggo_tokenizer_release (GgoTokenizer *self)
{
  g_autoptr (GgoPipeline) pipeline = NULL;

  g_return_if_fail (GGO_IS_TOKENIZER (self));

  ggo_mutex_lock (&self->mutex);
  pipeline = g_steal_pointer (&self->pipeline);
  ggo_mutex_unlock (&self->mutex);
}

/**
 * ggo_tokenizer_id_to_token:
 * @self: a tokenizer
 * @id: a token's id
 * @error: return location for an error
 *
 * Gets a token as its vocabulary spells it, such as `Ġworld` or `##ing`.
 *
 * Returns: (transfer full): the spelling
 */
char *
ggo_tokenizer_id_to_token (GgoTokenizer *self, gint32 id, GError **error)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, error);
  GgoWork work = { .error = error };
  const char *spelling;
  gsize length;

  if (pipeline == NULL || !ggo_vocabulary_check_id (&pipeline->vocabulary, id, &work))
    return NULL;
  spelling = ggo_vocabulary_spell (&pipeline->vocabulary, id, &length);
  return g_utf8_make_valid (spelling, (gssize) length);
}

/**
 * ggo_tokenizer_token_to_id:
 * @self: a tokenizer
 * @token: a token as its vocabulary spells it
 *
 * Looks up a token.
 *
 * Returns: its id, or -1
 */
gint32
ggo_tokenizer_token_to_id (GgoTokenizer *self, const char *token)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL ? ggo_vocabulary_find_string (&pipeline->vocabulary, token) : -1;
}

/**
 * ggo_tokenizer_is_special:
 * @self: a tokenizer
 * @id: any number
 *
 * Tells whether the file marks a token as special, like BOS or the end of a turn.
 *
 * Returns: whether @id is such a token
 */
gboolean
ggo_tokenizer_is_special (GgoTokenizer *self, gint32 id)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL && ggo_vocabulary_has (&pipeline->vocabulary, id, GGO_TOKEN_SPECIAL);
}

gboolean
ggo_tokenizer_is_control (GgoTokenizer *self, gint32 id)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL && ggo_vocabulary_has (&pipeline->vocabulary, id, GGO_TOKEN_CONTROL);
}

/**
 * ggo_tokenizer_is_end:
 * @self: a tokenizer
 * @id: any number
 *
 * Tells whether a token ends a model's turn.
 *
 * Returns: whether @id is among [method@GGML.Tokenizer.get_end_ids]
 */
gboolean
ggo_tokenizer_is_end (GgoTokenizer *self, gint32 id)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL && ggo_pipeline_is_end (pipeline, id);
}

/**
 * ggo_tokenizer_get_end_ids:
 * @self: a tokenizer
 * @n_ids: (out): the number of ids
 *
 * Gets all tokens that end a model's turn: EOS, those that the model's files list, and the usual
 * end-of-turn tokens that the vocabulary has.
 *
 * Returns: (transfer full) (array length=n_ids): the ids
 */
gint32 *
ggo_tokenizer_get_end_ids (GgoTokenizer *self, gsize *n_ids)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  *n_ids = pipeline != NULL ? pipeline->end_ids->len : 0;
  return *n_ids > 0 ? g_memdup2 (pipeline->end_ids->data, *n_ids * sizeof (gint32))
                    : g_new0 (gint32, 1);
}

/**
 * ggo_tokenizer_get_vocabulary_size:
 * @self: a tokenizer
 *
 * Gets [property@GGML.Tokenizer:vocabulary-size].
 *
 * Returns: one more than the highest id
 */
int
ggo_tokenizer_get_vocabulary_size (GgoTokenizer *self)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL ? pipeline->vocabulary.size : 0;
}

/**
 * ggo_tokenizer_get_bos_id:
 * @self: a tokenizer
 *
 * Gets [property@GGML.Tokenizer:bos-id].
 *
 * Returns: the id, or -1
 */
gint32
ggo_tokenizer_get_bos_id (GgoTokenizer *self)
{
  return get_role (self, GGO_ROLE_BOS);
}

/**
 * ggo_tokenizer_get_eos_id:
 * @self: a tokenizer
 *
 * Gets [property@GGML.Tokenizer:eos-id].
 *
 * Returns: the id, or -1
 */
gint32
ggo_tokenizer_get_eos_id (GgoTokenizer *self)
{
  return get_role (self, GGO_ROLE_EOS);
}

/**
 * ggo_tokenizer_get_pad_id:
 * @self: a tokenizer
 *
 * Gets [property@GGML.Tokenizer:pad-id].
 *
 * Returns: the id, or -1
 */
gint32
ggo_tokenizer_get_pad_id (GgoTokenizer *self)
{
  return get_role (self, GGO_ROLE_PAD);
}

/**
 * ggo_tokenizer_get_unknown_id:
 * @self: a tokenizer
 *
 * Gets [property@GGML.Tokenizer:unknown-id].
 *
 * Returns: the id, or -1
 */
gint32
ggo_tokenizer_get_unknown_id (GgoTokenizer *self)
{
  return get_role (self, GGO_ROLE_UNKNOWN);
}

/**
 * ggo_tokenizer_get_add_bos:
 * @self: a tokenizer
 *
 * Gets [property@GGML.Tokenizer:add-bos].
 *
 * Returns: whether the model expects BOS first
 */
gboolean
ggo_tokenizer_get_add_bos (GgoTokenizer *self)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL && pipeline->roles[GGO_ROLE_BOS] >= 0 &&
         pipeline->post_processor.single.ids[0] == pipeline->roles[GGO_ROLE_BOS];
}

gboolean
ggo_tokenizer_file_truncates_left (GgoTokenizer *self)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL && pipeline->truncates_left;
}

/**
 * ggo_tokenizer_dup_chat_template:
 * @self: a tokenizer
 *
 * Gets [property@GGML.Tokenizer:chat-template].
 *
 * Returns: (transfer full) (nullable): the template's source, if the model has one
 */
char *
ggo_tokenizer_dup_chat_template (GgoTokenizer *self)
{
  return ggo_tokenizer_dup_template (self, GGO_TEMPLATE_DEFAULT);
}

char *
ggo_tokenizer_dup_template (GgoTokenizer *self, GgoTemplateKind kind)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL ? g_strdup (pipeline->templates[kind]) : NULL;
}

GHashTable *
ggo_tokenizer_dup_named_tokens (GgoTokenizer *self)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL ? g_hash_table_ref (pipeline->named_tokens) : NULL;
}

/**
 * ggo_tokenizer_get_byte_size:
 * @self: a tokenizer
 *
 * Gets the size of the tables that [method@GGML.Tokenizer.release] frees.
 *
 * Returns: a number of bytes
 */
guint64
ggo_tokenizer_get_byte_size (GgoTokenizer *self)
{
  g_autoptr (GgoPipeline) pipeline = ggo_tokenizer_acquire (self, NULL);

  return pipeline != NULL ? pipeline->byte_size + g_atomic_int_get (&pipeline->token_index_size)
                          : 0;
}
