#include "ggml-gobject/text/tools/ggo-reply-guide-private.h"

#include "ggml-gobject/core/base/ggo-error.h"
#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/ggo-tokenizer-private.h"

#include <string.h>

/* Enough for a marker and the white space after it, in tokens of one byte. */
#define PROMPT_END_LENGTH 96

struct _GgoReplyGuide
{
  GgoReplyRules rules;
  GgoPieceFunc func;
  gpointer data;

  GString *text; /* marked */
  GArray *markers;
  GgoReplyParser parser;
  guint n_tokens;
  int n_reasoning_tokens;
  gboolean prompt_closes; /* the template has written an empty reasoning */

  GgoMatcher *matcher; /* NULL while the text is free */
  GgoGrammar *calls;   /* made when first needed */
  GArray *refused;     /* of gint32: those that did not fit since the last that did */
  GgoTokenMask mask;   /* without them */
};

static gboolean
has_reasoning (GgoReplyGuide *self)
{
  return self->rules.reasoning != NULL && self->rules.reasoning->open != NULL;
}

static gboolean
has_headers (GgoReplyGuide *self)
{
  return self->rules.reasoning != NULL && self->rules.reasoning->bridge != NULL;
}

static gboolean
owes_content (GgoReplyGuide *self)
{
  return self->rules.grammar != NULL || self->rules.must_call;
}

static gboolean
make_calls_grammar (GgoReplyGuide *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoGrammarBuilder) builder = NULL;

  if (self->calls != NULL || self->rules.calls == NULL)
    return TRUE;

  builder = ggo_grammar_builder_new (cancellable);
  self->calls = ggo_grammar_builder_finish (
      builder, ggo_rule_calls (builder, self->rules.calls, self->rules.tools), error);
  return self->calls != NULL;
}

/* The parser leaves out just the white space that this allows before an answer. */
static GgoRule
rule_answer (GgoReplyGuide *self, GgoGrammarBuilder *builder, GgoRule space, gboolean after_close)
{
  GgoRule before = GGO_RULE_EMPTY;

  if (has_headers (self))
    before =
        ggo_rule_any_marked (builder, self->rules.tokenizer, self->rules.reasoning->answer_opens);
  else if (self->parser.gap == NULL && (after_close || self->prompt_closes))
    before = space;
  else if (after_close)
    before = ggo_rule_literal (builder, self->parser.gap);

  if (self->rules.must_call)
    return GGO_RULE_NEVER;
  return GGO_SEQUENCE (builder, before,
                       self->rules.grammar != NULL ? ggo_rule_grammar (builder, self->rules.grammar)
                                                   : GGO_RULE_EMPTY);
}

/* All that may follow an opening: the marker of reasoning, calls, or the answer. */
static GgoGrammar *
make_opening_grammar (GgoReplyGuide *self,
                      gboolean after_close,
                      GCancellable *cancellable,
                      GError **error)
{
  GgoTokenizer *tokenizer = self->rules.tokenizer;
  g_autoptr (GgoGrammarBuilder) builder = ggo_grammar_builder_new (cancellable);
  GgoRule space = ggo_rule_regex (builder, "[ \\n]{0,3}");
  GgoRule reasoning = GGO_RULE_NEVER, calls = GGO_RULE_NEVER, bridge = GGO_RULE_EMPTY, root;

  if (!make_calls_grammar (self, cancellable, error))
    return NULL;

  if (self->calls != NULL && !self->rules.must_not_call)
    calls = ggo_rule_grammar (builder, self->calls);
  if (has_reasoning (self) && !after_close && !self->prompt_closes &&
      self->rules.max_reasoning_tokens != 0)
    reasoning = GGO_SEQUENCE (
        builder, ggo_rule_marked (builder, tokenizer, self->rules.reasoning->open), space);
  if (has_headers (self) && after_close)
    bridge = ggo_rule_marked (builder, tokenizer, self->rules.reasoning->bridge);

  root = GGO_SEQUENCE (builder, space, GGO_CHOICE (builder, reasoning, calls));
  root = GGO_SEQUENCE (builder, bridge,
                       GGO_CHOICE (builder, rule_answer (self, builder, space, after_close), root));
  if (!owes_content (self))
    root = GGO_CHOICE (builder, root, GGO_RULE_EMPTY);
  return ggo_grammar_builder_finish (builder, root, error);
}

/* A matcher that has taken the text from @start on. */
static GgoMatcher *
start_matcher (GgoReplyGuide *self,
               GgoGrammar *grammar,
               gsize start,
               GCancellable *cancellable,
               GError **error)
{
  GgoTokenizer *tokenizer = self->rules.tokenizer;
  gboolean starts_message = self->rules.reasoning != NULL && self->text->len == 0;
  g_autoptr (GgoMatcher) matcher = ggo_matcher_new (
      grammar, tokenizer, starts_message ? GGO_MATCHER_STARTS_TEXT : GGO_MATCHER_NONE, cancellable,
      error);

  for (const char *next = self->text->str + start; matcher != NULL && *next != '\0';)
    {
      gsize length = ggo_marked_measure_text (next);

      if (length > 0 ? !ggo_matcher_accept_text (matcher, next, length, cancellable, error)
                     : !ggo_matcher_accept (matcher, ggo_marked_get_token (tokenizer, next),
                                            cancellable, error))
        return NULL;
      next += length > 0 ? length : ggo_marked_measure_unit (next);
    }
  return g_steal_pointer (&matcher);
}

static GgoMatcher *
start_opening (GgoReplyGuide *self, gsize start, GCancellable *cancellable, GError **error)
{
  g_autoptr (GgoGrammar) grammar = has_reasoning (self) || self->rules.calls != NULL
                                       ? make_opening_grammar (self, start > 0, cancellable, error)
                                       : g_object_ref (self->rules.grammar);

  return grammar != NULL ? start_matcher (self, grammar, start, cancellable, error) : NULL;
}

static gboolean
is_free (GgoReplyGuide *self, GgoPart part)
{
  if (part == GGO_PART_OPENING)
    return !owes_content (self) && !has_headers (self);
  return part == GGO_PART_REASONING || (part == GGO_PART_ANSWER && !owes_content (self));
}

static void
read_prompt_end (GgoReplyGuide *self, const GArray *prompt)
{
  g_autoptr (GString) end = g_string_new (NULL);

  for (guint i = prompt->len - MIN (prompt->len, PROMPT_END_LENGTH); i < prompt->len; i++)
    ggo_marked_append_token (end, self->rules.tokenizer, g_array_index (prompt, gint32, i));
  g_strchomp (end->str);

  if (g_str_has_suffix (end->str, self->rules.reasoning->open))
    self->parser.part = GGO_PART_REASONING;
  self->prompt_closes = g_str_has_suffix (end->str, self->rules.reasoning->close);
  self->parser.trims = self->prompt_closes || self->parser.part == GGO_PART_REASONING;
}

GgoReplyGuide *
ggo_reply_guide_new (const GgoReplyRules *rules,
                     const GArray *prompt,
                     GgoPieceFunc func,
                     gpointer data,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GgoReplyGuide) self = g_new0 (GgoReplyGuide, 1);

  self->rules = *rules;
  self->func = func;
  self->data = data;
  self->text = g_string_new (NULL);
  self->refused = g_array_new (FALSE, FALSE, sizeof (gint32));
  self->markers =
      ggo_markers_new (rules->reasoning, rules->calls, rules->tools, rules->grammar != NULL);
  self->parser.markers = self->markers;

  if (has_reasoning (self))
    read_prompt_end (self, prompt);
  if (has_reasoning (self) && rules->grammar != NULL && !ggo_grammar_is_json (rules->grammar))
    self->parser.gap = rules->reasoning->after_close;

  if (!is_free (self, self->parser.part) &&
      (self->matcher = start_opening (self, 0, cancellable, error)) == NULL)
    return NULL;
  return g_steal_pointer (&self);
}

void
ggo_reply_guide_free (GgoReplyGuide *self)
{
  g_string_free (self->text, TRUE);
  g_array_unref (self->markers);
  g_clear_pointer (&self->matcher, ggo_matcher_free);
  g_clear_object (&self->calls);
  g_array_unref (self->refused);
  g_free ((gpointer) self->mask.words);
  g_free (self);
}

GgoPart
ggo_reply_guide_get_part (GgoReplyGuide *self)
{
  return self->parser.part;
}

static void
append_text (GString *marked, const char *text)
{
  ggo_marked_append_bytes (marked, text, strlen (text));
}

GArray *
ggo_reply_guide_spell_start (GgoReplyGuide *self,
                             const char *reasoning,
                             const char *answer,
                             GCancellable *cancellable,
                             GError **error)
{
  const GgoReasoningFormat *format = self->rules.reasoning;
  g_autoptr (GString) start = g_string_new (NULL);
  gboolean is_open = self->parser.part == GGO_PART_REASONING;
  gboolean goes_on = *answer == '\0' && self->rules.max_reasoning_tokens != 0;

  if (!is_open && *reasoning != '\0' && has_reasoning (self) && !self->prompt_closes &&
      self->rules.max_reasoning_tokens != 0)
    {
      g_string_append_printf (start, "%s%s", format->open, format->before_close);
      is_open = TRUE;
    }
  if (is_open)
    append_text (start, reasoning);
  if (is_open && !goes_on)
    g_string_append_printf (start, "%s%s%s%s", format->before_close, format->close,
                            format->after_close, has_headers (self) ? format->bridge : "");
  if (*answer != '\0' && has_headers (self))
    g_string_append (start, format->answer_opens[0]);
  append_text (start, answer);
  return ggo_marked_encode (self->rules.tokenizer, start->str, cancellable, error);
}

gboolean
ggo_reply_guide_get_mask (GgoReplyGuide *self,
                          gsize n_tokens,
                          const GgoTokenMask **mask,
                          GCancellable *cancellable,
                          GError **error)
{
  guint32 *words;

  *mask = self->matcher != NULL ? ggo_matcher_get_mask (self->matcher, cancellable, error) : NULL;
  if (self->matcher != NULL && *mask == NULL)
    return FALSE;
  if (self->refused->len == 0)
    return TRUE;

  if (*mask != NULL)
    n_tokens = (*mask)->n_tokens;
  words = g_renew (guint32, (gpointer) self->mask.words, n_tokens / 32 + 1);
  for (gsize i = 0; 32 * i < n_tokens; i++)
    words[i] = *mask != NULL ? (*mask)->words[i] : G_MAXUINT32;
  for (guint i = 0; i < self->refused->len; i++)
    {
      gsize token = (gsize) g_array_index (self->refused, gint32, i);

      if (token < n_tokens)
        words[token / 32] &= ~(1u << token % 32);
    }
  self->mask = (GgoTokenMask){ words, n_tokens };
  *mask = &self->mask;
  return TRUE;
}

/* SentencePiece starts a message with a space that is not part of it. */
static gboolean
has_false_space (GgoReplyGuide *self, gint32 token)
{
  g_autofree char *decoded = NULL;

  if (self->rules.reasoning == NULL || self->n_tokens > 0 || self->text->str[0] != ' ')
    return FALSE;

  decoded = ggo_tokenizer_decode (self->rules.tokenizer, &token, 1, NULL);
  return decoded != NULL && strlen (decoded) + 1 == self->text->len;
}

/* Where a tag is text, a reply is kept from starting it at all. Refusing only its last token would
 * leave the model to go on with a broken call. */
static gboolean
starts_call (GgoReplyGuide *self, const GgoReplyParser *parser)
{
  const char *opening = self->rules.calls->openings[0], *held = self->text->str + parser->position;

  held += strspn (held, GGO_WHITE_SPACE);
  return parser->part == GGO_PART_CALLS ||
         (parser->part == GGO_PART_OPENING && self->matcher == NULL && *held == '<' &&
          g_str_has_prefix (opening, held) &&
          !(has_reasoning (self) && g_str_has_prefix (self->rules.reasoning->open, held)));
}

/* Brings the matcher to the end of the text, whose last token is @token. The token may cross any
 * number of markers, and the matcher starts anew at the last that needs one. */
static gboolean
follow (GgoReplyGuide *self, gint32 token, GCancellable *cancellable, GError **error)
{
  GgoReplyParser ahead = self->parser;
  GgoMatcher *matcher = NULL;
  GgoPiece piece;

  while (ggo_reply_parser_next (&ahead, self->text->str, FALSE, &piece))
    ;

  if (self->rules.must_not_call && starts_call (self, &ahead))
    {
      g_set_error_literal (error, GGO_ERROR, GGO_ERROR_INVALID_ARGUMENT, _ ("Calls are forbidden"));
      return FALSE;
    }

  if (ahead.part == GGO_PART_CALLS && self->parser.part != GGO_PART_CALLS)
    {
      if (make_calls_grammar (self, cancellable, error))
        matcher = start_matcher (self, self->calls, ahead.position, cancellable, error);
      if (matcher == NULL)
        return FALSE;
    }
  else if (!is_free (self, ahead.part) && ahead.opening_start == self->parser.opening_start)
    return ggo_matcher_accept (self->matcher, token, cancellable, error);
  else if (!is_free (self, ahead.part))
    {
      matcher = start_opening (self, ahead.opening_start, cancellable, error);
      if (matcher == NULL)
        return FALSE;
    }

  g_clear_pointer (&self->matcher, ggo_matcher_free);
  self->matcher = matcher;
  return TRUE;
}

static void
give_pieces (GgoReplyGuide *self, gboolean is_complete)
{
  GgoPiece piece;

  while (ggo_reply_parser_next (&self->parser, self->text->str, is_complete, &piece))
    {
      const char *bytes = self->text->str + piece.start;

      self->func (piece.part, ggo_marked_get_token (self->rules.tokenizer, bytes), bytes,
                  piece.length, self->data);
    }
}

gboolean
ggo_reply_guide_accept (GgoReplyGuide *self,
                        gint32 token,
                        GCancellable *cancellable,
                        GError **error)
{
  gsize before = self->text->len;

  ggo_marked_append_token (self->text, self->rules.tokenizer, token);
  if (has_false_space (self, token))
    g_string_erase (self->text, 0, 1);

  if (!follow (self, token, cancellable, error))
    {
      g_string_truncate (self->text, before);
      g_array_append_val (self->refused, token);
      return FALSE;
    }

  g_array_set_size (self->refused, 0);
  self->n_tokens++;
  self->n_reasoning_tokens += self->parser.part == GGO_PART_REASONING;
  give_pieces (self, FALSE);
  return TRUE;
}

GArray *
ggo_reply_guide_find_forced (GgoReplyGuide *self, GCancellable *cancellable, GError **error)
{
  return self->matcher != NULL ? ggo_matcher_find_forced (self->matcher, cancellable, error)
                               : g_array_new (FALSE, FALSE, sizeof (gint32));
}

gboolean
ggo_reply_guide_must_close (GgoReplyGuide *self)
{
  return self->parser.part == GGO_PART_REASONING && self->rules.max_reasoning_tokens >= 0 &&
         self->n_reasoning_tokens >= self->rules.max_reasoning_tokens;
}

GArray *
ggo_reply_guide_spell_close (GgoReplyGuide *self, GCancellable *cancellable, GError **error)
{
  const GgoReasoningFormat *format = self->rules.reasoning;
  g_autofree char *close = g_strconcat (format->before_close, format->close, NULL);
  g_autoptr (GArray) ids = ggo_marked_encode (self->rules.tokenizer, close, cancellable, error);

  if (ids == NULL || ids->len > 0)
    return g_steal_pointer (&ids);
  g_set_error_literal (error, GGO_ERROR, GGO_ERROR_UNSUPPORTED,
                       _ ("The tokenizer cannot spell the marker that ends the model's reasoning"));
  return NULL;
}

gboolean
ggo_reply_guide_is_end (GgoReplyGuide *self, gint32 token)
{
  return ggo_tokenizer_is_end (self->rules.tokenizer, token) ||
         (self->parser.part == GGO_PART_CALLS && token == self->rules.calls->terminator &&
          ggo_matcher_may_end (self->matcher));
}

gboolean
ggo_reply_guide_may_end (GgoReplyGuide *self)
{
  return self->matcher != NULL ? ggo_matcher_may_end (self->matcher) : !owes_content (self);
}

gboolean
ggo_reply_guide_must_end (GgoReplyGuide *self)
{
  return self->matcher != NULL && ggo_matcher_must_end (self->matcher);
}

GPtrArray *
ggo_reply_guide_finish (GgoReplyGuide *self, GCancellable *cancellable, GError **error)
{
  give_pieces (self, TRUE);
  if (self->parser.part != GGO_PART_CALLS)
    return g_ptr_array_new_with_free_func (g_object_unref);
  return ggo_read_calls (self->rules.calls, self->rules.tools,
                         self->text->str + self->parser.position, cancellable, error);
}
