/* The grammar of calls in a given format, and the reader of what it matches. */
#include "ggml-gobject/text/tools/ggo-call-format-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/grammar/ggo-matcher-private.h"
#include "ggml-gobject/text/template/ggo-json-writer-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"
#include "ggml-gobject/text/tools/ggo-tool-call-private.h"

#include <string.h>

/* A message holds the arguments four levels down, and a saved session a few more. */
#define MAX_DEPTH (GGO_JSON_MAX_DEPTH - 16)

/* In one reply. A small model may never stop by itself. */
#define MAX_CALLS 32

typedef struct
{
  const GgoCallFormat *format;
  const char *next;
  GPtrArray *ids;
  GCancellable *cancellable;
  GError *error; /* a failure other than bad syntax */
} Reader;

static gboolean
has_bare_strings (const GgoCallFormat *format)
{
  return format->quote != NULL && *format->quote == '\0';
}

char *
ggo_call_format_dup_value_end (const GgoCallFormat *self)
{
  gsize space = strspn (self->after_value, GGO_WHITE_SPACE);
  gsize tag = ggo_marked_measure_tag (self->after_value + space);

  return tag > 0 ? g_strndup (self->after_value, space + tag) : g_strdup (self->after_value);
}

static GgoRule
rule_arguments (GgoGrammarBuilder *builder, const GgoCallFormat *format, const GgoJson *schema)
{
  GgoTokenizer *tokenizer = format->tokenizer;
  g_autofree char *end = NULL;

  if (format->after_key == NULL && format->quote == NULL)
    return ggo_rule_schema (builder, schema, &(GgoValueSyntax){ .closed = TRUE });
  if (format->after_key == NULL)
    return ggo_rule_schema (builder, schema,
                            &(GgoValueSyntax){
                                .quote_token = ggo_marked_get_token (tokenizer, format->quote),
                                .python = TRUE,
                                .sort_keys = TRUE,
                                .closed = TRUE,
                            });

  end = ggo_call_format_dup_value_end (format);
  return ggo_rule_members (
      builder, schema,
      &(GgoMemberSyntax){
          .before_key = ggo_rule_marked (builder, tokenizer, format->before_key),
          .after_key = ggo_rule_marked (builder, tokenizer, format->after_key),
          .after_value = ggo_rule_marked (builder, tokenizer, format->after_value),
          .separator = ggo_rule_marked (builder, tokenizer, format->separator),
          .values = { .python = TRUE, .closed = TRUE, .single_quotes = !has_bare_strings (format) },
          .bare_strings = has_bare_strings (format),
          .bare_end = end[ggo_marked_measure_text (end)] == '\0' && *end != '\0' ? end : NULL,
      });
}

GgoRule
ggo_rule_calls (GgoGrammarBuilder *builder, const GgoCallFormat *format, const GPtrArray *tools)
{
  GgoTokenizer *tokenizer = format->tokenizer;
  GgoRule after_name = ggo_rule_any_marked (builder, tokenizer, format->after_names);
  GgoRule call, more = GGO_RULE_EMPTY, terminator = GGO_RULE_EMPTY;
  g_autofree GgoRule *each = g_new (GgoRule, tools->len);

  for (guint i = 0; i < tools->len; i++)
    {
      GgoRule name = ggo_rule_literal (builder, ggo_tool_get_name (tools->pdata[i]));

      if (format->between_names != NULL)
        name = GGO_SEQUENCE (builder, name,
                             ggo_rule_marked (builder, tokenizer, format->between_names), name);
      each[i] =
          GGO_SEQUENCE (builder, name, after_name,
                        rule_arguments (builder, format, ggo_tool_get_schema (tools->pdata[i])));
    }
  call = ggo_rule_choice (builder, each, tools->len);

  if (format->between != NULL)
    more = GGO_SEQUENCE (builder, ggo_rule_marked (builder, tokenizer, format->between), call);
  if (ggo_tokenizer_is_control (tokenizer, format->terminator) &&
      !ggo_tokenizer_is_end (tokenizer, format->terminator))
    terminator = ggo_rule_repeat (builder, ggo_rule_token (builder, format->terminator), 0, 1);
  return GGO_SEQUENCE (builder, ggo_rule_any_marked (builder, tokenizer, format->openings), call,
                       format->between != NULL ? ggo_rule_repeat (builder, more, 0, MAX_CALLS - 1)
                                               : more,
                       ggo_rule_marked (builder, tokenizer, format->closing),
                       ggo_rule_regex (builder, "\\n{0,2}"), terminator);
}

/* Passes @pattern if it comes next. */
static gboolean
skip (Reader *self, const char *pattern)
{
  const char *next = self->next, *id = NULL;

  for (; *pattern != '\0'; pattern++)
    if (*pattern == GGO_MARK_ID)
      {
        for (id = next; next < id + GGO_CALL_ID_LENGTH; next++)
          if (!g_ascii_isalnum (*next))
            return FALSE;
      }
    else if (*next++ != *pattern)
      return FALSE;

  if (id != NULL)
    g_ptr_array_add (self->ids, g_strndup (id, GGO_CALL_ID_LENGTH));
  self->next = next;
  return TRUE;
}

static gboolean
skip_any (Reader *self, char *const *patterns)
{
  while (*patterns != NULL && !skip (self, *patterns))
    patterns++;
  return *patterns != NULL;
}

static gboolean
skip_sign (Reader *self, const char *sign)
{
  self->next += strspn (self->next, GGO_WHITE_SPACE);
  return skip (self, sign);
}

/* Passes the text up to @end, and appends it as a JSON string. */
static gboolean
read_until (Reader *self, const char *end, GString *out)
{
  const char *found = ggo_marked_find (self->next, end);

  if (found == NULL)
    return FALSE;
  ggo_json_append_string (out, self->next, found - self->next);
  self->next = found;
  return TRUE;
}

static gboolean
read_string (Reader *self, GString *out)
{
  const char *quote = self->format->quote;
  char mark = *self->next;

  if (quote != NULL && *quote != '\0')
    return skip (self, quote) && read_until (self, quote, out) && skip (self, quote);
  if (mark != '"' && mark != '\'')
    return FALSE;

  g_string_append_c (out, '"');
  for (self->next++; *self->next != mark; self->next++)
    {
      if (*self->next == '\0' || (*self->next == '\\' && self->next[1] == '\0'))
        return FALSE;
      if (*self->next == '"' || (*self->next == '\\' && *++self->next != '\''))
        g_string_append_c (out, '\\');
      g_string_append_c (out, *self->next);
    }
  g_string_append_c (out, '"');
  self->next++;
  return TRUE;
}

/* Numbers keep their digits. The JSON reader checks them in the end. */
static gboolean
read_scalar (Reader *self, GString *out)
{
  static const char *const words[][2] = { { "true", "True" },
                                          { "false", "False" },
                                          { "null", "None" } };
  gsize length = strspn (self->next, "0123456789+-.eE");

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (skip (self, words[i][0]) || skip (self, words[i][1]))
      {
        g_string_append (out, words[i][0]);
        return TRUE;
      }

  g_string_append_len (out, self->next, (gssize) length);
  self->next += length;
  return length > 0 || read_string (self, out);
}

/* Whether a value is at @at, and not the rest of a key that @sign follows. */
static gboolean
is_at_value (Reader at, const char *sign)
{
  g_autoptr (GString) scalar = g_string_new (NULL);

  return has_bare_strings (at.format) || skip_sign (&at, "{") || skip (&at, "[") ||
         (read_scalar (&at, scalar) && !g_ascii_isalnum (*at.next) && *at.next != '_' &&
          !g_str_has_prefix (at.next, sign));
}

/* Passes a key without quotes up to @sign, which it may also hold, as in dc:title:1. */
static gboolean
read_bare_key (Reader *self, const char *sign, GString *out)
{
  Reader at = *self;
  const char *end;

  while ((end = ggo_marked_find (at.next, sign)) != NULL)
    {
      at.next = end + strlen (sign);
      if (is_at_value (at, sign))
        {
          ggo_json_append_string (out, self->next, end - self->next);
          self->next = end;
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
read_key (Reader *self, GString *out)
{
  const char *quote = self->format->quote;

  self->next += strspn (self->next, GGO_WHITE_SPACE);
  if (!(quote != NULL && *quote != '\0' ? read_bare_key (self, ":", out) : read_string (self, out)))
    return FALSE;
  g_string_append_c (out, ':');
  return skip_sign (self, ":");
}

/* Appends a value in JSON's, Python's or Gemma's syntax as JSON. */
static gboolean
read_value (Reader *self, GString *out, guint depth) /* NOLINT(misc-no-recursion) */
{
  gboolean is_object = skip_sign (self, "{");
  const char *close = is_object ? "}" : "]";

  if (!is_object && !skip (self, "["))
    return read_scalar (self, out);
  if (depth == MAX_DEPTH)
    return FALSE;

  g_string_append_c (out, is_object ? '{' : '[');
  for (gboolean is_first = TRUE; !skip_sign (self, close); is_first = FALSE)
    {
      ggo_json_separate (out);
      if ((!is_first && !skip (self, ",")) || (is_object && !read_key (self, out)) ||
          !read_value (self, out, depth + 1))
        return FALSE;
    }
  g_string_append (out, close);
  return TRUE;
}

/* Whether the tool's arguments can start with @start. */
static gboolean
can_start_with (Reader *self, GgoTool *tool, const GString *start)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GgoMatcher) matcher = ggo_matcher_new (ggo_tool_get_grammar (tool), NULL,
                                                    GGO_MATCHER_NONE, self->cancellable, &failure);

  if (matcher != NULL &&
      ggo_matcher_accept_text (matcher, start->str, start->len, self->cancellable, &failure))
    return TRUE;
  if (self->error == NULL && !g_error_matches (failure, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT))
    self->error = g_steal_pointer (&failure);
  return FALSE;
}

/* Without quotes, only the schema tells whether 12 is a number or a string. */
static gboolean
read_bare_value (Reader *self, GgoTool *tool, GString *out)
{
  const GgoCallFormat *format = self->format;
  g_autofree char *end = ggo_call_format_dup_value_end (format);
  gsize before = out->len;
  Reader typed = *self;

  if (!g_ascii_isspace (*self->next) && *self->next != '"' && *self->next != '\'' &&
      read_value (&typed, out, 1) && typed.next == ggo_marked_find (self->next, end))
    {
      Reader rest = typed;
      gboolean goes_on = skip (&rest, format->after_value) && skip (&rest, format->separator) &&
                         skip (&rest, format->before_key);

      g_string_append_c (out, goes_on ? ',' : '}');
      if (can_start_with (self, tool, out))
        {
          g_string_truncate (out, out->len - 1);
          self->next = typed.next;
          return TRUE;
        }
    }
  g_string_truncate (out, before);
  return self->error == NULL && read_until (self, end, out);
}

static gboolean
is_at_member (Reader *self, gboolean is_first)
{
  const GgoCallFormat *format = self->format;
  const char *start = self->next;

  /* With nothing before a key, the closing is all that is not one. */
  if ((is_first || skip (self, format->separator)) && skip (self, format->before_key) &&
      (*format->before_key != '\0' || *self->next != *format->closing))
    return TRUE;
  self->next = start;
  return FALSE;
}

static gboolean
read_members (Reader *self, GgoTool *tool, GString *out)
{
  const GgoCallFormat *format = self->format;

  g_string_append_c (out, '{');
  while (is_at_member (self, out->len == 1))
    {
      ggo_json_separate (out);
      if (*format->after_key == '\0' || !read_bare_key (self, format->after_key, out) ||
          !skip (self, format->after_key))
        return FALSE;
      g_string_append_c (out, ':');
      if (!(has_bare_strings (format) ? read_bare_value (self, tool, out)
                                      : read_value (self, out, 1)) ||
          !skip (self, format->after_value))
        return FALSE;
    }
  g_string_append_c (out, '}');

  /* A later argument can show that an earlier one was meant as a string. */
  if (!has_bare_strings (format) || can_start_with (self, tool, out))
    return TRUE;
  if (self->error == NULL)
    g_set_error (
        &self->error, GGO_ERROR, GGO_ERROR_MALFORMED,
        _ ("The model writes strings without quotes, and its arguments for “%s” could not be "
           "read so that they fit the schema"),
        ggo_tool_get_name (tool));
  return FALSE;
}

static GgoTool *
read_name (Reader *self, const GPtrArray *tools)
{
  GgoTool *longest = NULL;

  for (guint i = 0; i < tools->len; i++)
    {
      const char *name = ggo_tool_get_name (tools->pdata[i]);

      if (strncmp (self->next, name, strlen (name)) == 0 &&
          (longest == NULL || strlen (name) > strlen (ggo_tool_get_name (longest))))
        longest = tools->pdata[i];
    }
  return longest != NULL && skip (self, ggo_tool_get_name (longest)) ? longest : NULL;
}

static gboolean
read_call (Reader *self, const GPtrArray *tools, GPtrArray *calls)
{
  g_autoptr (GString) arguments = g_string_new (NULL);
  g_autoptr (GgoJsonDocument) document = NULL;
  GgoTool *tool = read_name (self, tools);

  if (tool != NULL && self->format->between_names != NULL &&
      !(skip (self, self->format->between_names) && skip (self, ggo_tool_get_name (tool))))
    return FALSE;
  if (tool == NULL || !skip_any (self, self->format->after_names) ||
      !(self->format->after_key != NULL ? read_members (self, tool, arguments)
                                        : read_value (self, arguments, 0)))
    return FALSE;

  document = ggo_json_parse (arguments->str, arguments->len, NULL, NULL);
  g_ptr_array_add (calls, ggo_tool_call_new (NULL, ggo_tool_get_name (tool), arguments->str));
  return ggo_json_type (ggo_json_document_get_root (document)) == GGO_JSON_OBJECT;
}

GPtrArray *
ggo_read_calls (const GgoCallFormat *format,
                const GPtrArray *tools,
                const char *text,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GPtrArray) calls = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) ids = g_ptr_array_new_with_free_func (g_free);
  Reader reader = { format, text, ids, cancellable, NULL };
  gboolean is_good = skip_any (&reader, format->openings) && read_call (&reader, tools, calls);

  while (is_good && format->between != NULL && skip (&reader, format->between))
    is_good = read_call (&reader, tools, calls);

  if (is_good && skip (&reader, format->closing))
    {
      for (guint i = 0; ids->len == calls->len && i < ids->len; i++)
        ggo_tool_call_set_id (calls->pdata[i], ids->pdata[i]);
      return g_steal_pointer (&calls);
    }

  if (reader.error != NULL)
    g_propagate_error (error, reader.error);
  else
    g_set_error (error, GGO_ERROR, GGO_ERROR_MALFORMED,
                 _ ("The model's call of a tool cannot be read from byte %td on"),
                 reader.next - text);
  return NULL;
}
