#include "ggml-gobject/text/tools/ggo-adapters-private.h"

#include "ggml-gobject/text/template/ggo-chat-template-private.h"

/* A pass runs @body for each message `m`, and takes what that ADDs as the new conversation. No
 * source here has a line break, so that the lines of the model's template keep their numbers. */
#define PASS(body)                                                                                 \
  "{% set ggo = namespace(messages=[], calls=[]) %}"                                               \
  "{% for m in messages %}" body "{% endfor %}"                                                    \
  "{% set messages = ggo.messages %}"
#define ADD(message) "{% set ggo.messages = ggo.messages + [" message "] %}"
#define REPLACE(condition, body)                                                                   \
  PASS ("{% if " condition " %}" body "{% else %}" ADD ("m") "{% endif %}")

#define WITH_THOUGHT "reasoning_content=thought, thinking=thought, reasoning=thought"

/* Sets `call` for each call of `m`, and makes what @body prints part of the content. */
#define WRITE_CALLS(before, body, after)                                                           \
  REPLACE ("m.tool_calls",                                                                         \
           "{% set text %}{{ m.content or '' }}" before "{% for item in m.tool_calls %}"           \
           "{% set call = item.function or item %}" body "{% endfor %}" after                      \
           "{% endset %}" ADD ("{'role': m.role, 'content': text}"))
#define CALL_AS_JSON "{{ {'name': call.name, 'arguments': call.arguments} | tojson }}"

/* clang-format off */
static const char name_reasoning[] = REPLACE (
  "m.reasoning_content or m.thinking",
  "{% set thought = m.reasoning_content or m.thinking %}"
  ADD ("dict(m, " WITH_THOUGHT ")"));

static const char no_text_with_calls[] = REPLACE (
  "m.tool_calls and m.content",
  "{% set thought = ((m.reasoning_content or '') ~ '\\n\\n' ~ m.content) | trim %}"
  ADD ("dict(m, content='', " WITH_THOUGHT ")"));

static const char single_calls[] = PASS (
  "{% if m.role == 'tool' and ggo.calls and loop.previtem.role == 'tool' %}"
    ADD ("{'role': 'assistant', 'content': '', 'tool_calls': ggo.calls[:1]}")
    "{% set ggo.calls = ggo.calls[1:] %}"
  "{% endif %}"
  "{% if m.tool_calls %}"
    "{% set ggo.calls = m.tool_calls[1:] %}"
    ADD ("dict(m, tool_calls=m.tool_calls[:1])")
  "{% else %}" ADD ("m") "{% endif %}");

static const char end_turns[] = PASS (
  "{% if m.role == 'user' and not loop.first "
        "and (loop.previtem.role == 'tool' or loop.previtem.tool_calls) %}"
    ADD ("{'role': 'assistant', 'content': ' '}")
  "{% endif %}"
  ADD ("m"));

static const char write_python[] = WRITE_CALLS (
  "<|tool_call_start|>[",
  "{{ call.name }}("
  "{% for key, value in call.arguments.items() %}"
    "{{ key }}={{ value if value is boolean or value is none else value | tojson }}"
    "{{ ', ' if not loop.last }}"
  "{% endfor %}"
  "){{ ', ' if not loop.last }}",
  "]<|tool_call_end|>");

static const char write_list[] = WRITE_CALLS (
  "<|tool_call|>[", CALL_AS_JSON "{{ ', ' if not loop.last }}", "]");

static const char write_tags[] = WRITE_CALLS (
  "",
  "{{ '\\n' if m.content or not loop.first }}"
  "{{ '<tool_call>\\n' }}" CALL_AS_JSON "{{ '\\n</tool_call>' }}",
  "");

/* A result is quoted, so that it cannot pass for the user's words. Small models echo any tags
 * around it, or call again, unless they are told to answer. Many templates demand that the roles
 * alternate, so a user's messages in a row become one. */
static const char results_as_user[] = PASS (
  "{% set text = m.content %}"
  "{% if m.role == 'tool' %}"
    "{% set text = (m.name or 'The function') ~ ' returned: ' ~ m.content | tojson %}"
    "{% if loop.last or loop.nextitem.role == 'assistant' %}"
      "{% set text = text ~ '\\n\\nNow tell me the answer in words.' %}"
    "{% endif %}"
  "{% endif %}"
  "{% if m.role in ['tool', 'user'] and not loop.first and loop.previtem.role == 'tool' %}"
    "{% set text = ggo.messages[-1].content ~ '\\n' ~ text %}"
    "{% set ggo.messages = ggo.messages[:-1] %}"
    ADD ("{'role': 'user', 'content': text}")
  "{% else %}"
    ADD ("{'role': 'user', 'content': text} if m.role == 'tool' else m")
  "{% endif %}");

/* Without the examples, small models never call. As turns, those would leak into the answers. */
#define INSTRUCT(condition)                                                                        \
  "{% if tools %}"                                                                                 \
    "{% set ggo_text %}"                                                                           \
      "{{ 'You can call these functions:\\n' }}"                                                   \
      "{% for tool in tools %}{{ (tool.function or tool) | tojson ~ '\\n' }}{% endfor %}"          \
      "{{ '\\nTo call one, reply in this form, and wait for its result:\\n<tool_call>\\n"          \
      "{\"name\": \"function name\", \"arguments\": {\"argument name\": \"value\"}}\\n"            \
      "</tool_call>\\nIf you need none, or have the result, answer in plain words."                \
      "\\n\\nExamples, with another function:\\nUser: What is the time in Lima?\\n"                \
      "Assistant: <tool_call>\\n{\"name\": \"get_time\", \"arguments\": {\"city\": \"Lima\"}}"     \
      "\\n</tool_call>\\nUser: Thanks for being here.\\nAssistant: You are welcome.' }}"           \
    "{% endset %}"                                                                                 \
    "{% if " condition " %}"                                                                       \
      "{% set first = messages[0] %}"                                                              \
      "{% set parts = [first.content, ggo_text] %}"                                                \
      "{% set text = (parts if first.role == 'system' else parts[::-1]) | join('\\n\\n') %}"       \
      "{% set messages = [dict(first, content=text)] + messages[1:] %}"                            \
    "{% else %}"                                                                                   \
      "{% set messages = [{'role': 'system', 'content': ggo_text}] + messages %}"                  \
    "{% endif %}"                                                                                  \
    "{% set tools = none %}"                                                                       \
  "{% endif %}"
/* clang-format on */

GgoChatTemplate *
ggo_adapt_template (GgoChatTemplate *template, GgoAdapters adapters, GError **error)
{
  const struct
  {
    GgoAdapters adapter;
    const char *source;
  } passes[] = {
    { GGO_ADAPT_NO_TEXT_WITH_CALLS, no_text_with_calls },
    { GGO_ADAPT_SINGLE_CALLS, single_calls },
    { GGO_ADAPT_END_TURNS, end_turns },
    { GGO_ADAPT_WRITE_PYTHON, write_python },
    { GGO_ADAPT_WRITE_LIST, write_list },
    { GGO_ADAPT_WRITE_TAGS, write_tags },
    { GGO_ADAPT_INSTRUCT, results_as_user },
    { GGO_ADAPT_INSTRUCT, (adapters & GGO_ADAPT_NO_SYSTEM)
                              ? INSTRUCT ("true")
                              : INSTRUCT ("messages[0].role == 'system'") },
  };
  g_autoptr (GString) source = g_string_new (name_reasoning);

  for (gsize i = 0; i < G_N_ELEMENTS (passes); i++)
    if (adapters & passes[i].adapter)
      g_string_append (source, passes[i].source);

  /* A statement would swallow a line break that the template starts with. */
  g_string_append (source, "{{ '' }}");
  return ggo_chat_template_prepend (template, source->str, error);
}
