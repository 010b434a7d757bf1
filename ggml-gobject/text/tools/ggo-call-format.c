/* The template renders calls with made-up names and values, and what stands between those is the
 * format. It counts only if the reader then gets other calls back from their rendering. */
#include "ggml-gobject/text/tools/ggo-call-format-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/text/tools/ggo-adapters-private.h"
#include "ggml-gobject/text/tools/ggo-reasoning-format-private.h"
#include "ggml-gobject/text/tools/ggo-tool-call.h"

#include <string.h>

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define NAME "probe_first"
#define OTHER_NAME "probe_second"
#define DESCRIPTION "probe_description"
#define ANSWER "probe_answer"
#define THOUGHT "probe_thought"
#define RESULT "probe_result"
#define ID "probeid01"
#define OTHER_ID "probeid02"

#define NUMBERS "{\"key_a\":7171,\"key_b\":7272}"
#define TEXTS "{\"key_a\":\"text_a\",\"key_b\":\"text <&> b\"}"

#define PARAMETER(key) "\"" key "\":{\"type\":\"string\",\"description\":\"Any\"}"
#define PARAMETERS                                                                                 \
  "{\"type\":\"object\",\"properties\":{" PARAMETER ("key_a") "," PARAMETER (                      \
      "key_b") "},\"required\":[]}"
#define TOOL(name)                                                                                 \
  "{\"type\":\"function\",\"function\":{\"name\":\"" name "\",\"description\":\"" DESCRIPTION      \
  "\",\"parameters\":" PARAMETERS "}}"
#define VARIABLES "{\"tools\":[" TOOL (NAME) "," TOOL (OTHER_NAME) "]}"

#define CALL(id, name, arguments)                                                                  \
  "{\"id\":\"" id "\",\"type\":\"function\",\"function\":{\"name\":\"" name                        \
  "\",\"arguments\":" arguments "}}"
#define CALLING(calls) "{\"role\":\"assistant\",\"content\":\"\",\"tool_calls\":[" calls "]}"
#define ANSWERED                                                                                   \
  ",{\"role\":\"tool\",\"content\":\"" RESULT "\",\"name\":\"" NAME "\",\"tool_call_id\":\"" ID    \
  "\"}"

static void
format_free (gpointer data)
{
  g_autofree GgoCallFormat *self = data;

  g_clear_object (&self->template);
  g_strfreev (self->openings);
  g_strfreev (self->after_names);
  g_free (self->between_names);
  g_free (self->between);
  g_free (self->closing);
  g_free (self->quote);
  g_free (self->before_key);
  g_free (self->after_key);
  g_free (self->after_value);
  g_free (self->separator);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoCallFormat, format_free)

/* The pieces of a rendering before, between and after @slots, with ids as patterns. NULL if one of
 * @slots is missing. */
static char **
render_pieces (GgoProbe *probe, const char *messages, const char *const *slots)
{
  g_autofree char *rendered = ggo_probe_render_reply (probe, messages, VARIABLES);
  g_autoptr (GString) text = g_string_new (rendered);
  g_auto (GStrv) pieces = g_new0 (char *, g_strv_length ((char **) slots) + 2);
  const char *rest;
  gsize n = 0;

  g_string_replace (text, ID, (const char[]){ GGO_MARK_ID, '\0' }, 0);
  g_string_replace (text, OTHER_ID, (const char[]){ GGO_MARK_ID, '\0' }, 0);
  for (rest = text->str; slots[n] != NULL; n++)
    {
      const char *slot = strstr (rest, slots[n]);

      if (slot == NULL)
        return NULL;
      pieces[n] = g_strndup (rest, (gsize) (slot - rest));
      rest = slot + strlen (slots[n]);
    }
  pieces[n] = g_strdup (rest);
  return g_steal_pointer (&pieces);
}

/* In whole control tokens and characters. */
static gsize
measure_common_start (const char *a, const char *b)
{
  gsize length = 0;

  while (a[length] != '\0')
    {
      gsize unit = ggo_marked_measure_unit (a + length);

      while ((a[length + unit] & 0xc0) == 0x80)
        unit++;
      if (strncmp (a + length, b + length, unit) != 0)
        break;
      length += unit;
    }
  return length;
}

/* @text without @start and @end, or NULL if it lacks them. */
static char *
cut_ends (const char *text, const char *start, const char *end)
{
  gsize length = strlen (start) + strlen (end);

  return text != NULL && strlen (text) >= length && g_str_has_prefix (text, start) &&
                 g_str_has_suffix (text, end)
             ? g_strndup (text + strlen (start), strlen (text) - length)
             : NULL;
}

static const char *
find_end_token (GgoTokenizer *tokenizer, const char *text)
{
  while (*text != '\0' && !ggo_tokenizer_is_end (tokenizer, ggo_marked_get_token (tokenizer, text)))
    text += ggo_marked_measure_unit (text);
  return text;
}

static gboolean
has_end_token (GgoTokenizer *tokenizer, const char *text)
{
  return *find_end_token (tokenizer, text) != '\0';
}

/* What a reply with a call starts with, and a reply with an answer does not. */
static char *
find_opening (const char *before_call, const char *before_answer, const char *reasoning_close)
{
  gsize common = measure_common_start (before_call, before_answer);
  const char *start = before_call + common, *closed;

  for (gsize i = 0; i < common; i += ggo_marked_measure_unit (before_call + i))
    if (i + ggo_marked_measure_tag (before_call + i) > common)
      start = before_call + i;
  closed = reasoning_close != NULL ? ggo_marked_find (start, reasoning_close) : NULL;
  if (closed != NULL)
    start = closed + strlen (reasoning_close);
  return g_strdup (start + strspn (start, GGO_WHITE_SPACE));
}

/* @one is a call with two numbers, and @none one with no arguments. Where the parts meet is often
 * open to choice, and any choice that spells the same will do. */
static char *
learn_members (GgoCallFormat *self, char **one, char **none)
{
  const char *first = one[1], *middle = one[3], *last = one[5];

  for (gsize n = measure_common_start (first, none[1]) + 1; n-- > 0;)
    {
      g_autofree char *after_name = g_strndup (first, n);
      g_autofree char *after_value = cut_ends (last, "", none[1] + n);

      if (after_value == NULL || measure_common_start (first, after_name) != n)
        continue;
      self->separator = cut_ends (middle, after_value, first + n);
      if (self->separator == NULL)
        continue;

      self->before_key = g_strdup (first + n);
      self->after_key = g_strdup (one[2]);
      self->after_value = g_steal_pointer (&after_value);
      return g_steal_pointer (&after_name);
    }
  return NULL;
}

/* Gives what follows the name. */
static char *
learn_arguments (GgoCallFormat *self, GgoProbe *probe, char **one)
{
  g_auto (GStrv) texts =
      render_pieces (probe, CALLING (CALL (ID, NAME, TEXTS)), LIST (NAME, "key_a", "text_a"));
  g_auto (GStrv) none = render_pieces (probe, CALLING (CALL (ID, NAME, "{}")), LIST (NAME));
  g_autofree char *quote = texts != NULL ? cut_ends (texts[2], one[2], "") : NULL;

  if (quote == NULL || none == NULL)
    return NULL;
  if (g_str_has_suffix (one[1], "{\""))
    return cut_ends (one[1], "", "{\"");

  if (*quote == '\0' || *quote == GGO_MARK_START)
    self->quote = g_strdup (quote);
  return *quote == GGO_MARK_START ? cut_ends (one[1], "", "{") : learn_members (self, one, none);
}

static const char *
get_arguments_end (const GgoCallFormat *self)
{
  return self->after_value != NULL ? self->after_value : "}";
}

static void
learn_between (GgoCallFormat *self, GgoProbe *probe)
{
  g_auto (GStrv) two = render_pieces (
      probe, CALLING (CALL (ID, NAME, NUMBERS) "," CALL (OTHER_ID, OTHER_NAME, NUMBERS)),
      LIST (NAME, "7272", OTHER_NAME));

  if (two != NULL && !has_end_token (probe->tokenizer, two[2]))
    self->between = cut_ends (two[2], get_arguments_end (self), "");
}

/* @last ends the rendering of a call, and @after_answer that of an answer. */
static gboolean
learn_closing (GgoCallFormat *self, GgoProbe *probe, const char *last, const char *after_answer)
{
  g_auto (GStrv) answered =
      render_pieces (probe, CALLING (CALL (ID, NAME, NUMBERS)) ANSWERED, LIST ("7272", RESULT));
  g_autofree char *own = cut_ends (last, get_arguments_end (self), after_answer);
  const char *rest;
  gsize length;

  if (own == NULL)
    own = cut_ends (last, get_arguments_end (self), "");
  if (own == NULL || answered == NULL)
    return FALSE;

  self->closing =
      g_strchomp (g_strndup (own, (gsize) (find_end_token (self->tokenizer, own) - own)));
  length = strlen (self->closing);

  /* Gemma ends with the token that opens the results, and GLM with that of their role. */
  if (self->between != NULL)
    {
      gsize common = measure_common_start (self->closing, self->between);

      if (self->closing[common] == GGO_MARK_START &&
          common + ggo_marked_measure_unit (self->closing + common) == length)
        self->closing[length = common] = '\0';
    }
  rest = answered[1] + MIN (strlen (get_arguments_end (self)) + length, strlen (answered[1]));
  self->terminator = ggo_marked_get_token (self->tokenizer, rest + strspn (rest, GGO_WHITE_SPACE));
  return TRUE;
}

/* With no marker to hold them to the template's way, Llama's models start in several. */
static char **
vary_opening (GgoProbe *probe, const char *opening)
{
  const char *const *variants =
      LIST (opening, "{\"name\":\"", "{\"type\": \"function\", \"name\": \"");
  g_autoptr (GStrvBuilder) openings = g_strv_builder_new ();
  g_autofree char *tag = ggo_probe_mark (probe, "<|python_tag|>");

  if (!g_str_equal (opening, "{\"name\": \""))
    return g_strdupv ((char **) LIST (opening));

  for (; *variants != NULL; variants++)
    {
      g_autofree char *tagged = g_strconcat (tag, *variants, NULL);

      g_strv_builder_add_many (openings, *variants, *tag == GGO_MARK_START ? tagged : NULL, NULL);
    }
  return g_strv_builder_end (openings);
}

/* Whether the reader finds @n_calls with TEXTS in the rendering of @messages. */
static gboolean
can_read (GgoCallFormat *self, GgoProbe *probe, const char *messages, guint n_calls)
{
  g_autofree char *text = ggo_probe_render_reply (probe, messages, VARIABLES);
  g_autofree char *trigger =
      g_strndup (self->openings[0], strcspn (self->openings[0], (char[]){ GGO_MARK_ID, '\0' }));
  g_autoptr (GPtrArray) tools = g_ptr_array_new_with_free_func (g_object_unref);
  gboolean is_read = FALSE;

  for (int i = 0; i < 2 && probe->error == NULL; i++)
    {
      GgoTool *tool = ggo_tool_new (i == 0 ? NAME : OTHER_NAME, NULL, PARAMETERS, &probe->error);

      if (tool != NULL)
        g_ptr_array_add (tools, tool);
    }

  for (const char *start = text; !is_read && start != NULL && *start != '\0';
       start += ggo_marked_measure_unit (start))
    {
      g_autoptr (GPtrArray) calls = g_str_has_prefix (start, trigger)
                                        ? ggo_read_calls (self, tools, start, NULL, NULL)
                                        : NULL;

      is_read = calls != NULL && calls->len == n_calls;
      for (guint i = 0; is_read && i < n_calls; i++)
        is_read = g_str_equal (ggo_tool_call_get_arguments_json (calls->pdata[i]), TEXTS);
    }
  return is_read;
}

static gboolean
shows (GgoProbe *probe, const char *messages, const char *text)
{
  g_autofree char *rendered = ggo_probe_render (probe, messages, VARIABLES);

  return rendered != NULL && strstr (rendered, text) != NULL;
}

static gboolean
learn_calls (GgoCallFormat *self, GgoProbe *probe, const GgoReasoningFormat *reasoning)
{
  g_auto (GStrv) answer =
      render_pieces (probe, "{\"role\":\"assistant\",\"content\":\"" ANSWER "\"}", LIST (ANSWER));
  g_auto (GStrv) one = render_pieces (probe, CALLING (CALL (ID, NAME, NUMBERS)),
                                      LIST (NAME, "key_a", "7171", "key_b", "7272"));
  g_autofree char *opening = NULL, *after_name = NULL;

  if (answer == NULL || one == NULL ||
      !shows (probe, "{\"role\":\"user\",\"content\":\"Hi\"}", DESCRIPTION))
    return FALSE;

  opening = find_opening (one[0], answer[0], reasoning->close);
  after_name = learn_arguments (self, probe, one);
  if (*opening == '\0' || after_name == NULL || has_end_token (self->tokenizer, opening) ||
      has_end_token (self->tokenizer, after_name))
    return FALSE;

  self->openings = vary_opening (probe, opening);
  self->after_names = g_strdupv ((char **) LIST (after_name));
  learn_between (self, probe);
  if (!learn_closing (self, probe, one[5], answer[1]))
    return FALSE;

  if (!can_read (self, probe,
                 CALLING (CALL (ID, OTHER_NAME, TEXTS) "," CALL (OTHER_ID, NAME, TEXTS)), 2))
    g_clear_pointer (&self->between, g_free);
  return can_read (self, probe, CALLING (CALL (ID, OTHER_NAME, TEXTS)), 1);
}

/* The models put the recipient before or after the channel, and mostly not as the template does. */
static void
describe_harmony (GgoCallFormat *self, GgoProbe *probe)
{
  self->openings =
      ggo_probe_mark_all (probe, LIST ("to=functions.", "<|channel|>commentary to=functions.",
                                       "<|channel|>analysis to=functions."));
  self->after_names = ggo_probe_mark_all (
      probe,
      LIST ("<|channel|>commentary json<|message|>", "<|channel|>commentary<|message|>",
            "<|channel|>commentary <|constrain|>json<|message|>",
            "<|channel|>commentary <|constrain|> json<|message|>", " <|constrain|>json<|message|>",
            "<|constrain|>json<|message|>", " json<|message|>", "<|message|>"));
  self->closing = g_strdup ("");
  self->terminator = ggo_tokenizer_token_to_id (self->tokenizer, "<|call|>");
}

/* Each call is a message to its tool, and names that again. */
static void
describe_atem (GgoCallFormat *self, GgoProbe *probe)
{
  self->openings = ggo_probe_mark_all (probe, LIST ("to="));
  self->between_names =
      ggo_probe_mark (probe, "<|message|><atem:function_calls>\n<atem:invoke name=\"");
  self->after_names = ggo_probe_mark_all (probe, LIST ("\">\n"));
  self->between =
      ggo_probe_mark (probe, "</atem:invoke>\n</atem:function_calls><|eom|><|start|>assistant to=");
  self->closing = ggo_probe_mark (probe, "</atem:invoke>\n</atem:function_calls>");
  self->terminator = -1;

  self->quote = g_strdup ("");
  self->before_key = ggo_probe_mark (probe, "<atem:parameter name=\"");
  self->after_key = g_strdup ("\">");
  self->after_value = ggo_probe_mark (probe, "</atem:parameter>\n");
  self->separator = g_strdup ("");
}

/* gpt-oss refuses text beside reasoning and a call, and Gemma 4 ends its turn after such text. */
static gboolean
takes_text_with_calls (GgoProbe *probe)
{
  g_autofree char *text = ggo_probe_render_reply (
      probe,
      "{\"role\":\"assistant\",\"content\":\"" ANSWER "\",\"reasoning_content\":\"" THOUGHT
      "\",\"tool_calls\":[" CALL (ID, NAME, TEXTS) "]}" ANSWERED,
      VARIABLES);
  const char *result = text != NULL ? strstr (text, RESULT) : NULL;

  return result != NULL && strstr (result, ANSWER) == NULL;
}

/* Mistral counts only answers when it checks that the roles alternate. */
static gboolean
takes_user_after_result (GgoProbe *probe)
{
  g_autofree char *text = ggo_probe_render_reply (
      probe, CALLING (CALL (ID, NAME, TEXTS)) ANSWERED ",{\"role\":\"user\",\"content\":\"Hi\"}",
      VARIABLES);

  return text != NULL;
}

/* NULL if the template, so adapted, shows no calls that can be read. */
static GgoCallFormat *
try_adapters (GgoProbe *original, const GgoReasoningFormat *reasoning, GgoAdapters adapters)
{
  g_autoptr (GgoCallFormat) self = g_new0 (GgoCallFormat, 1);
  g_autoptr (GgoChatTemplate) adapted = ggo_adapt_template (original->template, adapters, NULL);
  GgoProbe probe = *original;
  gboolean is_known = TRUE;

  if (adapted == NULL || original->error != NULL)
    return NULL;

  probe.template = adapted;
  self->tokenizer = probe.tokenizer;
  if (ggo_probe_is_harmony (&probe))
    describe_harmony (self, &probe);
  else if (ggo_probe_is_atem (&probe))
    describe_atem (self, &probe);
  else
    is_known = learn_calls (self, &probe, reasoning);

  if (is_known)
    {
      adapters |= self->between == NULL ? GGO_ADAPT_SINGLE_CALLS : 0;
      adapters |= takes_text_with_calls (&probe) ? 0 : GGO_ADAPT_NO_TEXT_WITH_CALLS;
      adapters |= takes_user_after_result (&probe) ? 0 : GGO_ADAPT_END_TURNS;
      self->template = ggo_adapt_template (original->template, adapters, NULL);
    }
  original->error = probe.error;
  return is_known ? g_steal_pointer (&self) : NULL;
}

/* Some templates list the tools, and leave it to the app to write the calls into the content. */
static GgoAdapters
guess_writer (GgoProbe *probe)
{
  if (ggo_probe_has_token (probe, "<|tool_call_start|>") ||
      ggo_probe_mentions (probe, "List of tools: "))
    return GGO_ADAPT_WRITE_PYTHON;
  if (ggo_probe_mentions (probe, "<|tool_call|>"))
    return GGO_ADAPT_WRITE_LIST;
  return ggo_probe_mentions (probe, "<tool_call>") ? GGO_ADAPT_WRITE_TAGS : 0;
}

static gpointer
learn (GgoProbe *probe)
{
  const GgoAdapters instruct = GGO_ADAPT_WRITE_TAGS | GGO_ADAPT_INSTRUCT;
  const GgoAdapters attempts[] = { 0, guess_writer (probe), instruct,
                                   instruct | GGO_ADAPT_NO_SYSTEM };
  const GgoReasoningFormat *reasoning =
      ggo_reasoning_format_get (probe->template, probe->cancellable, &probe->error);
  GgoCallFormat *self = NULL;

  for (gsize i = 0; reasoning != NULL && self == NULL && i < G_N_ELEMENTS (attempts); i++)
    if (i == 0 || attempts[i] != 0)
      self = try_adapters (probe, reasoning, attempts[i]);
  return self != NULL ? self : g_new0 (GgoCallFormat, 1);
}

const GgoCallFormat *
ggo_call_format_get (GgoChatTemplate *template, GCancellable *cancellable, GError **error)
{
  return ggo_probe_once (template, g_quark_from_static_string ("ggo-call-format"), learn,
                         format_free, cancellable, error);
}
