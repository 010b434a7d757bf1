/* The workloads of sessions. */
#include "soak.h"

#define N_LETTERS 26
#define SHORT_REPLY 4
#define LONG_REPLY 32

#define SCHEMA                                                                                     \
  "{\"type\": \"array\", \"items\": {\"enum\": [1, \"one\", null]}, \"minItems\": 2, "             \
  "\"maxItems\": 3}"

/* On other back ends than the CPU, logits depend on how a prompt is cut into batches, and so on what
 * the cache holds. These are always cut alike: a prompt is one token, and a session that is sent a
 * message is new. */
static const char *const prompts[N_VARIANTS] = { "a", "b", "c" };
static const char *const texts[N_VARIANTS] = { "one", "two", "a" };

static GgoGenerateOptions *short_options, *greedy_options;
static GgoChatMessage *image_messages[N_VARIANTS];
static GFile *saved_file;

/* Picks a letter by a hash, so that the text depends on every bit of the logits. */
G_DECLARE_FINAL_TYPE (SoakSampler, soak_sampler, SOAK, SAMPLER, GgoSampler)

struct _SoakSampler
{
  GgoSampler parent_instance;
};

G_DEFINE_FINAL_TYPE (SoakSampler, soak_sampler, GGO_TYPE_SAMPLER)

static gboolean
soak_sampler_choose (GgoSampler *self,
                     GgoTensor *logits,
                     GArray *tokens,
                     GCancellable *cancellable,
                     gint32 *token,
                     GError **error)
{
  g_autoptr (GBytes) bytes = MUST (ggo_tensor_get_bytes, logits);

  assert_on_caller ();
  *token = (gint32) (g_bytes_hash (bytes) % N_LETTERS);
  return TRUE;
}

static void
soak_sampler_class_init (SoakSamplerClass *klass)
{
  GGO_SAMPLER_CLASS (klass)->choose = soak_sampler_choose;
}

static void
soak_sampler_init (SoakSampler *self)
{
}

/* Takes over @sampler. */
static GgoGenerateOptions *
options_new (int max_tokens, gpointer sampler)
{
  g_autoptr (GgoSampler) owned = sampler;

  return g_object_new (GGO_TYPE_GENERATE_OPTIONS, "max-tokens", max_tokens, "sampler", owned,
                       "log-probabilities", TRUE, "allow-repetition", TRUE, NULL);
}

static GgoSampler *
seeded_sampler_new (double temperature)
{
  return g_object_new (GGO_TYPE_STANDARD_SAMPLER, "temperature", temperature, "seed", (gint64) 1,
                       NULL);
}

/* The variants differ in shape, and so in their tiles. */
static GgoChatMessage *
image_message_new (int variant)
{
  const gint64 shape[] = { 12, 5 + 7 * variant, 3 };
  gsize n_values = shape[0] * shape[1] * shape[2];
  g_autofree double *values = g_new (double, n_values);
  g_autoptr (GgoTensor) image = NULL;

  for (gsize i = 0; i < n_values; i++)
    values[i] = (double) (i * i % 251);
  image = MUST (ggo_tensor_new_from_doubles, GGO_DATA_TYPE_U8, shape, 3, values, n_values);
  return MUST (ggo_chat_message_new_with_images, "user", "see", &image, 1);
}

void
sessions_set_up (void)
{
  short_options = options_new (SHORT_REPLY, g_object_new (soak_sampler_get_type (), NULL));
  greedy_options = options_new (SHORT_REPLY, seeded_sampler_new (0));
  for (int i = 0; i < N_VARIANTS; i++)
    image_messages[i] = image_message_new (i);
  saved_file = file_new ("session.gguf");
}

void
sessions_tear_down (void)
{
  g_object_unref (short_options);
  g_object_unref (greedy_options);
  g_object_unref (saved_file);
  for (int i = 0; i < N_VARIANTS; i++)
    g_object_unref (image_messages[i]);
}

static GObject *
create_session (const Settings *settings)
{
  return g_object_new (GGO_TYPE_SESSION, "model", get_model ("llama", settings->backend),
                       "priority", settings->priority, NULL);
}

/* Only replies of one priority share their steps. */
static GObject *
create_companion (const Settings *settings)
{
  return G_OBJECT (ggo_session_new (get_model ("llama", settings->backend)));
}

static GObject *
create_drafting (const Settings *settings)
{
  GObject *session = create_session (settings);

  g_object_set (session, "draft-model", get_model ("draft", settings->backend), NULL);
  return session;
}

static GObject *
create_seeing (const Settings *settings)
{
  return G_OBJECT (ggo_session_new (get_model ("smolvlm", settings->backend)));
}

/* Each log probability depends on all logits of its step. */
static GBytes *
reply_to_bytes (GgoReply *reply)
{
  g_autoptr (GgoReply) owned = reply;
  g_autoptr (GArray) scores = NULL;
  GString *bytes;

  if (owned == NULL)
    return NULL;

  scores = ggo_reply_get_log_probabilities (owned);
  g_assert_cmpuint (scores->len, >=, SHORT_REPLY);
  bytes = g_string_new (ggo_reply_get_text (owned));
  g_string_append_len (bytes, scores->data,
                       (gssize) scores->len * g_array_get_element_size (scores));
  return g_string_free_to_bytes (bytes);
}

static GBytes *
json_reply_to_bytes (GgoReply *reply)
{
  g_assert_true (reply == NULL || ggo_reply_get_json (reply, NULL) != NULL);
  return reply_to_bytes (reply);
}

/* A sampler's random sequence goes on from call to call, so each call gets new options. */
static GgoGenerateOptions *
lend (GObject *session, GgoGenerateOptions *options)
{
  g_object_set_data_full (session, "options", options, g_object_unref);
  return options;
}

/* The first variant repeats itself, so guesses are right; with the second some are wrong. The third
 * goes to the caller's context for each token. */
static GgoGenerateOptions *
long_options (GObject *session, int variant)
{
  return lend (session, options_new (LONG_REPLY,
                                     variant < 2 ? seeded_sampler_new (0.3 * variant)
                                                 : g_object_new (soak_sampler_get_type (), NULL)));
}

static GgoGenerateOptions *
schema_options (GObject *session)
{
  GgoGenerateOptions *options = options_new (-1, seeded_sampler_new (1));

  g_object_set (options, "json-schema", SCHEMA, NULL);
  return lend (session, options);
}

DEFINE_CALLS (generate, ggo_session_generate, reply_to_bytes, prompts[variant], short_options)
DEFINE_CALLS (send, ggo_session_send, reply_to_bytes, texts[variant], short_options)
DEFINE_CALLS (long,
              ggo_session_generate,
              reply_to_bytes,
              prompts[variant],
              long_options (self, variant))
DEFINE_CALLS (json, ggo_session_send, json_reply_to_bytes, texts[variant], schema_options (self))
DEFINE_CALLS (see, ggo_session_send_message, reply_to_bytes, image_messages[variant], short_options)

static GObject *
create_conversation (const Settings *settings)
{
  GObject *session = create_seeing (settings);

  g_object_unref (MUST (ggo_session_send_message, GGO_SESSION (session), image_messages[0],
                        greedy_options, NULL));
  return session;
}

static GObject *
create_seeing_model (const Settings *settings)
{
  return g_object_ref (get_model ("smolvlm", settings->backend));
}

/* A copy or a load is judged by how the conversation goes on, from its cache. */
static GBytes *
session_to_bytes (GgoSession *session)
{
  g_autoptr (GgoSession) owned = session;
  GgoReply *reply;

  if (owned == NULL)
    return NULL;

  reply = MUST (ggo_session_send, owned, "more", greedy_options, NULL);
  g_assert_cmpint (ggo_reply_get_n_reused_tokens (reply), >, 0);
  return reply_to_bytes (reply);
}

/* All saves replace one file with equal contents, so whoever loads it must find it whole. */
static GBytes *
saved_to_bytes (gboolean is_saved)
{
  return is_saved ? session_to_bytes (
                        MUST (ggo_session_load, get_model ("smolvlm", "cpu"), saved_file, NULL))
                  : NULL;
}

DEFINE_CALLS (copy, ggo_session_copy, session_to_bytes)
DEFINE_CALLS (save, ggo_session_save, saved_to_bytes, saved_file)

#define ggo_session_load_finish(self, ...) ggo_session_load_finish (__VA_ARGS__)
DEFINE_CALLS (load, ggo_session_load, session_to_bytes, saved_file)

#define ALIKE (TRAIT_CPU_ONLY | TRAIT_ONE_VARIANT)

const Workload session_workloads[] = {
  { "a warm session", SCOPE_LANE, create_session, CALLS (generate), TRAIT_NONE },
  { "a shared session", SCOPE_PROCESS, create_session, CALLS (generate), TRAIT_NONE },
  { "a chat turn", SCOPE_CALL, create_session, CALLS (send), TRAIT_NONE },
  { "shared steps", SCOPE_CALL, create_companion, CALLS (long), TRAIT_CPU_ONLY | TRAIT_CROWD },
  { "guesses", SCOPE_LANE, create_companion, CALLS (long), TRAIT_CPU_ONLY },
  { "a draft model", SCOPE_LANE, create_drafting, CALLS (long), TRAIT_CPU_ONLY },
  { "a schema", SCOPE_CALL, create_seeing, CALLS (json), TRAIT_CPU_ONLY },
  { "an image", SCOPE_CALL, create_seeing, CALLS (see), TRAIT_NONE },
  { "copying", SCOPE_PROCESS, create_conversation, CALLS (copy), TRAIT_ONE_VARIANT },
  { "saving", SCOPE_PROCESS, create_conversation, CALLS (save), ALIKE | TRAIT_LASTING },
  { "restoring what was saved", SCOPE_PROCESS, create_seeing_model, CALLS (load), ALIKE },
  { NULL },
};
