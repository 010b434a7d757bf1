/* A session with a language model, the images for its next message, and its file. */
#include "ggml-gobject/cli/cli.h"

#include <glib/gstdio.h>

static char *conversation_path;
static char **image_paths;

const GOptionEntry cli_conversation_options[] = {
  { "image", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &image_paths,
    "Show this with the first message (repeatable)", "FILE" },
  { "conversation", 0, 0, G_OPTION_ARG_FILENAME, &conversation_path,
    "Go on with this saved chat, and keep it saved", "FILE" },
  G_OPTION_ENTRY_NULL,
};

gboolean
cli_options_imply_chat (void)
{
  return conversation_path != NULL || image_paths != NULL;
}

/* mktemp leaves an empty file. */
static gboolean
has_contents (const char *path)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 && (status.st_size > 0 || !S_ISREG (status.st_mode));
}

/* A slip of the hand must not replace a model or a document. */
static gboolean
check_replaceable (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (GgoWeightFile) contents = NULL;
  g_autoptr (GVariant) version = NULL;

  if (!has_contents (path))
    return TRUE;

  contents = ggo_weight_file_load (file, cli_cancellable, NULL);
  if (contents != NULL)
    version = ggo_weight_file_get_metadata (contents, "conversation.version", NULL);
  return !g_cancellable_set_error_if_cancelled (cli_cancellable, error) &&
         (version != NULL ||
          cli_fail (error, CLI_IO, "“%s” exists, and is no saved conversation", shown));
}

static gboolean
save (GgoSession *session, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return ggo_session_save (session, file, cancellable, error);
}

gboolean
cli_conversation_save (CliConversation *self, const char *path, GError **error)
{
  return check_replaceable (path, error) && save (self->session, path, cli_cancellable, error);
}

/* The cache may have gigabytes, so it is written only at the end. This is quick, and no signal
 * stops it. */
gboolean
cli_conversation_keep_messages (CliConversation *self, GError **error)
{
  g_autoptr (GPtrArray) messages = ggo_session_get_messages (self->session);
  g_autoptr (GPtrArray) tools = ggo_session_get_tools (self->session);
  g_autoptr (GgoSession) bare = NULL;
  g_autofree char *system_prompt = NULL;
  gboolean drops_turns;

  if (self->path == NULL)
    return TRUE;

  bare = ggo_session_new (self->model);
  g_object_get (self->session, "system-prompt", &system_prompt, "drop-old-turns", &drops_turns,
                NULL);
  g_object_set (bare, "system-prompt", system_prompt, "drop-old-turns", drops_turns, NULL);
  return ggo_session_set_tools (bare, (GgoTool **) tools->pdata, tools->len, error) &&
         ggo_session_set_messages (bare, (GgoChatMessage **) messages->pdata, messages->len,
                                   error) &&
         save (bare, self->path, NULL, error);
}

gboolean
cli_conversation_close_file (CliConversation *self, GError **error)
{
  const char *path = g_steal_pointer (&self->path);

  return path == NULL || save (self->session, path, cli_cancellable, error);
}

/* Takes over @session, which is NULL after an error. */
static gboolean
use_session (CliConversation *self, GgoSession *session, GError **error)
{
  g_autoptr (GgoSession) own = session;

  if (own == NULL || !cli_equip_session (own, self->model, error))
    return FALSE;

  cli_follow_session (own);
  if (self->drops_turns)
    g_object_set (own, "drop-old-turns", TRUE, NULL);
  g_set_object (&self->session, own);
  return TRUE;
}

static GgoSession *
load (CliConversation *self, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return ggo_session_load (self->model, file, cli_cancellable, error);
}

gboolean
cli_conversation_load (CliConversation *self, const char *path, GError **error)
{
  g_autoptr (GgoSession) session = load (self, path, error);

  return session != NULL && cli_conversation_close_file (self, error) &&
         use_session (self, g_steal_pointer (&session), error);
}

static GgoReply *
send_images (GgoSession *session,
             const char *text,
             GPtrArray *images,
             GgoGenerateOptions *options,
             GError **error)
{
  g_autoptr (GgoChatMessage) message = ggo_chat_message_new_with_images (
      "user", text, (GgoTensor **) images->pdata, images->len, error);

  g_ptr_array_set_size (images, 0);
  return message != NULL
             ? ggo_session_send_message (session, message, options, cli_cancellable, error)
             : NULL;
}

/* The library tells why a model cannot see only when it is sent an image. */
static gboolean
check_vision (CliConversation *self, GError **error)
{
  g_autoptr (GgoSession) trial = NULL;
  g_autoptr (GgoReply) reply = NULL;

  if (self->images->len == 0 || ggo_language_model_get_has_vision (self->model))
    return TRUE;

  trial = ggo_session_new (self->model);
  reply = send_images (trial, "", self->images, NULL, error);
  return reply != NULL;
}

static gboolean
add_image (CliConversation *self, const char *path, GError **error)
{
  GgoTensor *image = cli_load_image (path, error);

  if (image != NULL)
    g_ptr_array_add (self->images, image);
  return image != NULL;
}

gboolean
cli_conversation_attach (CliConversation *self, const char *path, GError **error)
{
  return add_image (self, path, error) && check_vision (self, error);
}

gboolean
cli_conversation_start (CliConversation *self, const char *model, gboolean is_chat, GError **error)
{
  gboolean is_saved = conversation_path != NULL && has_contents (conversation_path);

  /* What fails quickly comes before the model. */
  self->images = g_ptr_array_new_with_free_func (g_object_unref);
  for (char **path = image_paths; path != NULL && *path != NULL; path++)
    if (!add_image (self, *path, error))
      return FALSE;
  if (conversation_path != NULL && !check_replaceable (conversation_path, error))
    return FALSE;

  self->model = cli_load_language_model (model, error);
  if (self->model == NULL || (is_chat && !cli_check_template (self->model, error)) ||
      !check_vision (self, error) ||
      !use_session (
          self, is_saved ? load (self, conversation_path, error) : ggo_session_new (self->model),
          error))
    return FALSE;

  /* A file that cannot be written is to fail before anything is said. */
  self->path = conversation_path;
  return is_saved || cli_conversation_keep_messages (self, error);
}

GgoReply *
cli_conversation_send (CliConversation *self,
                       const char *text,
                       GgoGenerateOptions *options,
                       GError **error)
{
  return send_images (self->session, text, self->images, options, error);
}

void
cli_conversation_clear (CliConversation *self)
{
  g_clear_object (&self->session);
  g_clear_object (&self->model);
  g_clear_pointer (&self->images, g_ptr_array_unref);
}
