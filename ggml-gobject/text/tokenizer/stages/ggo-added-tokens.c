/* A trie over the bytes of the spellings. */
#include "ggml-gobject/text/tokenizer/stages/ggo-added-tokens-private.h"

#include "ggml-gobject/core/base/ggo-i18n-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

#include <string.h>

#define MAX_NODES 4194304

/* Index 0 is no node. */
typedef struct
{
  guint32 child, sibling;
  guint32 byte : 8;
  guint32 token : 24; /* index + 1 */
} Node;

struct _GgoAddedTokens
{
  guint32 roots[256];
  GArray *nodes, *tokens;
};

GgoAddedTokens *
ggo_added_tokens_new (void)
{
  GgoAddedTokens *self = g_new0 (GgoAddedTokens, 1);

  self->nodes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Node)), 1);
  self->tokens = g_array_new (FALSE, FALSE, sizeof (GgoAddedToken));
  return self;
}

void
ggo_added_tokens_free (GgoAddedTokens *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->tokens);
  g_free (self);
}

gsize
ggo_added_tokens_get_byte_size (const GgoAddedTokens *self)
{
  return sizeof *self + self->nodes->len * sizeof (Node) +
         self->tokens->len * sizeof (GgoAddedToken);
}

static inline Node *
node_at (const GgoAddedTokens *self, guint32 index)
{
  return &g_array_index (self->nodes, Node, index);
}

/* A @parent of 0 is the root. */
static guint32
find_child (const GgoAddedTokens *self, guint32 parent, guchar byte, GgoWork *work)
{
  guint32 index = parent == 0 ? self->roots[byte] : node_at (self, parent)->child;

  while (index != 0 && node_at (self, index)->byte != byte && ggo_work_step (work, 1))
    index = node_at (self, index)->sibling;
  return ggo_work_step (work, 1) ? index : 0;
}

gboolean
ggo_added_tokens_add (GgoAddedTokens *self,
                      const char *spelling,
                      gsize length,
                      const GgoAddedToken *token,
                      GgoWork *work)
{
  guint32 parent = 0;

  if (self->nodes->len + length > MAX_NODES || self->tokens->len >= MAX_NODES)
    return ggo_work_fail (work, GGO_ERROR_LIMIT, _ ("The added tokens pass the limit of 4 MiB"));
  for (gsize i = 0; i < length; i++)
    {
      guchar byte = spelling[i];
      guint32 index = find_child (self, parent, byte, work);

      if (index == 0)
        {
          guint32 *link = parent == 0 ? &self->roots[byte] : &node_at (self, parent)->child;
          Node node = { .sibling = *link, .byte = byte };

          index = *link = self->nodes->len;
          g_array_append_val (self->nodes, node);
        }
      parent = index;
    }
  g_array_append_vals (self->tokens, token, 1);
  node_at (self, parent)->token = self->tokens->len;
  return !work->failed;
}

/* The longest token at @start, leaving out control tokens that would take a guarded byte. */
static const GgoAddedToken *
match_longest (const GgoAddedTokens *self,
               const GgoText *text,
               gsize start,
               gsize *end,
               GgoWork *work)
{
  const GgoAddedToken *longest = NULL;
  gboolean guarded = FALSE;
  guint32 index = 0;

  for (gsize i = start;
       i < text->length && (index = find_child (self, index, text->data[i], work)) != 0; i++)
    {
      guint32 number = node_at (self, index)->token;
      const GgoAddedToken *token =
          number > 0 ? &g_array_index (self->tokens, GgoAddedToken, number - 1) : NULL;

      guarded |= text->guards != NULL && text->guards[i];
      if (token != NULL && !(guarded && (token->flags & GGO_TOKEN_CONTROL)))
        {
          longest = token;
          *end = i + 1;
        }
    }
  return longest;
}

static gboolean
is_word_at (const char *p)
{
  return (ggo_category (g_utf8_get_char (p)) & GGO_CATEGORIES_WORD) != 0;
}

static gboolean
is_whole_word (const GgoText *text, gsize start, gsize end)
{
  return (start == 0 || !is_word_at (g_utf8_prev_char (text->data + start))) &&
         (end == text->length || !is_word_at (text->data + end));
}

gint32
ggo_added_tokens_find (const GgoAddedTokens *self,
                       const GgoText *text,
                       gsize from,
                       gboolean parse_special,
                       gsize *start,
                       gsize *end,
                       GgoWork *work)
{
  const char *data = text->data;

  for (gsize i = from; i < text->length && self->tokens->len > 0 && ggo_work_step (work, 1); i++)
    {
      const GgoAddedToken *token =
          self->roots[(guchar) data[i]] != 0 ? match_longest (self, text, i, end, work) : NULL;

      if (token == NULL)
        continue;
      if (((token->flags & GGO_TOKEN_SPECIAL) && !parse_special) ||
          ((token->flags & GGO_TOKEN_SINGLE_WORD) && !is_whole_word (text, i, *end)))
        {
          i = *end - 1;
          continue;
        }
      *start = (token->flags & GGO_TOKEN_LSTRIP)
                   ? (gsize) (ggo_skip_spaces_back (data + from, data + i, work) - data)
                   : i;
      if (token->flags & GGO_TOKEN_RSTRIP)
        *end = ggo_skip_spaces (data + *end, data + text->length, work) - data;
      return token->id;
    }
  *start = *end = text->length;
  return -1;
}

gboolean
ggo_spelling_is_tag (const char *spelling, gsize length)
{
  /* Gemma has tokens for these, which are ordinary text. */
  static const char *const html[] = {
    "a",  "b",     "blockquote", "body",  "br",   "caption", "code", "div", "em",     "footer",
    "h1", "h2",    "h3",         "h4",    "h5",   "h6",      "html", "i",   "iframe", "img",
    "li", "ol",    "p",          "s",     "span", "strong",  "sub",  "sup", "table",  "tbody",
    "td", "tfoot", "th",         "thead", "tr",   "u",       "ul",   NULL,
  };
  g_autofree char *token = g_strstrip (g_strndup (spelling, length));
  char *name = g_str_has_prefix (token, GGO_SPACE_MARK) ? token + strlen (GGO_SPACE_MARK) : token;
  char opener = *name, closer;

  length = strlen (name);
  if (length < 3)
    return FALSE;
  closer = name[length - 1];
  name[length - 1] = '\0';
  name += name[1] == '/' ? 2 : 1;
  if (opener == '[' && closer == ']')
    return g_ascii_isalpha (*name);
  return opener == '<' && closer == '>' && !g_strv_contains (html, name);
}
