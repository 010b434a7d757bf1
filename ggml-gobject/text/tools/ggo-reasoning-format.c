#include "ggml-gobject/text/tools/ggo-reasoning-format-private.h"

#include "ggml-gobject/text/template/ggo-json-writer-private.h"
#include "ggml-gobject/text/tools/ggo-probe-private.h"

#include <string.h>

#define THOUGHT "probe_thought"
#define ANSWER "probe_answer"
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Many templates never write reasoning back, so that no probe can show their markers. */
static const struct
{
  const char *open, *before_close, *close, *after_close;
} known_markers[] = {
  { "<|channel>thought", "\n", "<channel|>", "" },
  { "<|START_THINKING|>", "", "<|END_THINKING|>", "" },
  { "[THINK]", "", "[/THINK]", "" },
  { "Here are my reasoning steps:", "\n", "[BEGIN FINAL RESPONSE]", "\n" },
  { "<think>", "\n", "</think>", "\n\n" },
};

static const char *const known_wrappers[][2] = {
  { "<|START_RESPONSE|>", "<|END_RESPONSE|>" },
  { "<|START_TEXT|>", "<|END_TEXT|>" },
  { NULL, "[END FINAL RESPONSE]" },
};

static void
format_free (gpointer data)
{
  g_autofree GgoReasoningFormat *self = data;

  g_free (self->open);
  g_free (self->close);
  g_free (self->before_close);
  g_free (self->after_close);
  g_strfreev (self->answer_opens);
  g_strfreev (self->answer_closes);
  g_free (self->bridge);
  g_clear_object (&self->empty_reply);
}

/* Looks for a tag, the thought, another tag and the answer, with only white space between. */
static gboolean
find_rendered_markers (GgoReasoningFormat *self, GgoProbe *probe)
{
  g_autofree char *text = ggo_probe_render_reply (probe,
                                                  "{\"role\":\"assistant\",\"content\":\"" ANSWER
                                                  "\",\"reasoning_content\":\"" THOUGHT
                                                  "\",\"thinking\":\"" THOUGHT "\"}",
                                                  "{\"enable_thinking\":true}");
  const char *thought = text != NULL ? strstr (text, THOUGHT) : NULL, *open_end = thought;
  const char *thought_end, *close, *gap;
  gsize n_open;

  if (thought == NULL)
    return FALSE;

  while (open_end > text && g_ascii_isspace (open_end[-1]))
    open_end--;
  n_open = ggo_marked_measure_last_tag (text, (gsize) (open_end - text));
  thought_end = thought + strlen (THOUGHT);
  close = thought_end + strspn (thought_end, GGO_WHITE_SPACE);
  gap = close + ggo_marked_measure_tag (close);
  if (n_open == 0 || gap == close ||
      !g_str_has_prefix (gap + strspn (gap, GGO_WHITE_SPACE), ANSWER))
    return FALSE;

  self->open = g_strndup (open_end - n_open, n_open);
  self->before_close = g_strndup (thought_end, (gsize) (close - thought_end));
  self->close = g_strndup (close, (gsize) (gap - close));
  self->after_close = g_strndup (gap, strspn (gap, GGO_WHITE_SPACE));
  return TRUE;
}

static gboolean
find_known_markers (GgoReasoningFormat *self,
                    GgoProbe *probe,
                    gboolean (*is_there) (GgoProbe *probe, const char *marker))
{
  for (gsize i = 0; i < G_N_ELEMENTS (known_markers); i++)
    if (is_there (probe, known_markers[i].open) || is_there (probe, known_markers[i].close))
      {
        self->open = ggo_probe_mark (probe, known_markers[i].open);
        self->before_close = g_strdup (known_markers[i].before_close);
        self->close = ggo_probe_mark (probe, known_markers[i].close);
        self->after_close = g_strdup (known_markers[i].after_close);
        return TRUE;
      }
  return FALSE;
}

static void
find_wrapper (GgoReasoningFormat *self, GgoProbe *probe)
{
  const char *open = NULL, *close = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (known_wrappers); i++)
    if (ggo_probe_mentions (probe, known_wrappers[i][known_wrappers[i][0] == NULL]))
      {
        open = known_wrappers[i][0];
        close = known_wrappers[i][1];
      }

  /* Granite 3 asks for these in its system prompt. Others put the same around a tool's result. */
  if (ggo_probe_mentions (probe, "<response></response>"))
    {
      open = "<response>";
      close = "</response>";
    }
  self->answer_opens = ggo_probe_mark_all (probe, LIST (open));
  self->answer_closes = ggo_probe_mark_all (probe, LIST (close));
}

/* Commentary that is addressed to no tool is meant for the user. */
static void
describe_harmony (GgoReasoningFormat *self, GgoProbe *probe)
{
  self->open = ggo_probe_mark (probe, "<|channel|>analysis<|message|>");
  self->before_close = g_strdup ("");
  self->close = ggo_probe_mark (probe, "<|end|>");
  self->after_close = g_strdup ("");
  self->answer_opens = ggo_probe_mark_all (
      probe, LIST ("<|channel|>final<|message|>", "<|channel|>final <|constrain|>json<|message|>",
                   "<|channel|>commentary<|message|>"));
  self->answer_closes = ggo_probe_mark_all (probe, LIST ("<|end|>"));
  self->bridge = ggo_probe_mark (probe, "<|start|>assistant");
}

/* Each message names its recipient: the model itself, the user or a tool. */
static void
describe_atem (GgoReasoningFormat *self, GgoProbe *probe)
{
  self->open = ggo_probe_mark (probe, " to=self<|message|>");
  self->before_close = g_strdup ("");
  self->close = ggo_probe_mark (probe, "<|eom|>");
  self->after_close = g_strdup ("");
  self->answer_opens = ggo_probe_mark_all (probe, LIST (" to=user<|message|>", "<|message|>"));
  self->answer_closes = ggo_probe_mark_all (probe, LIST ("<|eom|>"));
  self->bridge = ggo_probe_mark (probe, "<|start|>assistant");
}

static gpointer
learn (GgoProbe *probe)
{
  GgoReasoningFormat *self = g_new0 (GgoReasoningFormat, 1);
  g_autofree char *empty =
      ggo_probe_render_reply (probe, "{\"role\":\"assistant\",\"content\":\"\"}", NULL);

  if (empty == NULL)
    self->empty_reply = ggo_chat_message_new ("assistant", " ");
  if (ggo_probe_is_harmony (probe))
    describe_harmony (self, probe);
  else if (ggo_probe_is_atem (probe))
    describe_atem (self, probe);
  else
    {
      if (!find_rendered_markers (self, probe) &&
          !find_known_markers (self, probe, ggo_probe_mentions))
        find_known_markers (self, probe, ggo_probe_has_token);
      find_wrapper (self, probe);
    }
  return self;
}

const GgoReasoningFormat *
ggo_reasoning_format_get (GgoChatTemplate *template, GCancellable *cancellable, GError **error)
{
  return ggo_probe_once (template, g_quark_from_static_string ("ggo-reasoning-format"), learn,
                         format_free, cancellable, error);
}

void
ggo_append_thinking_variables (GString *variables, gboolean think)
{
  ggo_json_separate (variables);
  g_string_append (variables, think ? "\"enable_thinking\":true,\"thinking\":true"
                                    : "\"enable_thinking\":false,\"thinking\":false,"
                                      "\"reasoning_effort\":\"low\",\"thinking_budget\":0");
}
