#include "ggml-gobject/text/tools/ggo-reply-parser-private.h"

#include <string.h>

#define IN(part) (1u << GGO_PART_##part)

typedef struct
{
  char *text;
  guint parts;      /* in which it counts */
  GgoPart leads_to; /* where it is met in that very part, it is just left out */
} Marker;

static void
clear_marker (gpointer data)
{
  g_free (((Marker *) data)->text);
}

static void
add (GArray *markers, const char *text, guint parts, GgoPart leads_to)
{
  Marker marker = { g_strdup (text + strspn (text, " ")), parts, leads_to };

  g_array_append_val (markers, marker);
}

/* Text that spells a marker may be about that marker, so it counts only where it is expected. */
static guint
if_token (const char *marker, guint parts)
{
  return *marker == GGO_MARK_START ? parts : 0;
}

static void
add_reasoning_markers (GArray *markers, const GgoReasoningFormat *format, guint in_answer)
{
  if (format->open != NULL)
    {
      add (markers, format->open,
           IN (OPENING) | if_token (format->open, IN (REASONING) | in_answer), GGO_PART_REASONING);
      add (markers, format->close, IN (REASONING) | if_token (format->close, IN (OPENING)),
           GGO_PART_OPENING);
    }
  if (format->bridge != NULL)
    add (markers, format->bridge, IN (OPENING), GGO_PART_OPENING);
  else if (format->close != NULL)
    add (markers, format->close, if_token (format->close, in_answer), GGO_PART_ANSWER);

  for (char **open = format->answer_opens; *open != NULL; open++)
    add (markers, *open, in_answer || format->bridge != NULL ? IN (OPENING) : 0, GGO_PART_ANSWER);
  for (char **close = format->answer_closes; *close != NULL; close++)
    add (markers, *close, in_answer, GGO_PART_OPENING);
}

/* An opening without a tag, such as Llama's {"name": ", is a call only with a tool's whole name,
 * and only at the start. */
static void
add_call_markers (GArray *markers,
                  const GgoCallFormat *format,
                  const GPtrArray *tools,
                  gboolean has_headers,
                  guint in_answer)
{
  for (char **opening = format->openings; *opening != NULL; opening++)
    {
      g_autofree char *tag = g_strndup (*opening, ggo_marked_measure_tag (*opening));
      g_autofree char *sign = g_strndup (
          format->between_names != NULL ? format->between_names : format->after_names[0], 1);

      if (has_headers && format->between_names == NULL)
        add (markers, *opening, IN (OPENING), GGO_PART_CALLS);
      else if (*tag != '\0' || **opening == '<')
        add (markers, *tag != '\0' ? tag : *opening, IN (OPENING) | in_answer, GGO_PART_CALLS);
      else
        for (guint i = 0; i < tools->len; i++)
          {
            g_autofree char *start =
                g_strconcat (*opening, ggo_tool_get_name (tools->pdata[i]), sign, NULL);

            add (markers, start, IN (OPENING), GGO_PART_CALLS);
          }
    }
}

GArray *
ggo_markers_new (const GgoReasoningFormat *reasoning,
                 const GgoCallFormat *calls,
                 const GPtrArray *tools,
                 gboolean is_held)
{
  GArray *markers = g_array_new (FALSE, FALSE, sizeof (Marker));
  guint in_answer = is_held ? 0 : IN (ANSWER);

  g_array_set_clear_func (markers, clear_marker);
  if (reasoning != NULL)
    add_reasoning_markers (markers, reasoning, in_answer);
  if (calls != NULL)
    add_call_markers (markers, calls, tools, reasoning != NULL && reasoning->bridge != NULL,
                      in_answer);
  return markers;
}

/* White space before a marker is left out, but an answer waits for no marker other than a call. */
static gboolean
swallows_space (const GgoReplyParser *self, const Marker *marker)
{
  return self->part != GGO_PART_ANSWER || marker->leads_to == GGO_PART_CALLS;
}

/* The marker at @text, or after the @n_spaces that it starts with. Without one, @may_come tells
 * whether more text could make one. */
static const Marker *
find_marker (const GgoReplyParser *self, const char *text, gsize n_spaces, gboolean *may_come)
{
  for (guint i = 0; i < self->markers->len; i++)
    {
      const Marker *marker = &g_array_index (self->markers, Marker, i);
      gsize length = 0;

      if (!(marker->parts & 1u << self->part) || (n_spaces > 0 && !swallows_space (self, marker)))
        continue;
      while (marker->text[length] != '\0' && marker->text[length] == text[n_spaces + length])
        length++;
      if (marker->text[length] == '\0')
        return marker;
      *may_come |= text[n_spaces + length] == '\0';
    }
  return NULL;
}

static void
pass_marker (GgoReplyParser *self, const Marker *marker)
{
  if (marker->leads_to != GGO_PART_CALLS)
    self->position += strlen (marker->text);
  if (marker->leads_to == self->part && self->part != GGO_PART_OPENING)
    return;

  if (marker->leads_to == GGO_PART_OPENING && self->part != GGO_PART_OPENING)
    self->opening_start = self->position;
  self->part = marker->leads_to;
  self->trims = self->part != GGO_PART_ANSWER;
}

static void
trim (GgoReplyParser *self, const char *text, gsize n_spaces)
{
  if (self->part == GGO_PART_REASONING || self->gap == NULL)
    self->position += n_spaces;
  else if (self->opening_start > 0 && g_str_has_prefix (text, self->gap))
    self->position += strlen (self->gap);
  self->trims = FALSE;
}

gboolean
ggo_reply_parser_next (GgoReplyParser *self,
                       const char *text,
                       gboolean is_complete,
                       GgoPiece *piece)
{
  while (self->part != GGO_PART_CALLS && text[self->position] != '\0')
    {
      const char *next = text + self->position;
      gsize n_spaces = strspn (next, GGO_WHITE_SPACE);
      gboolean may_come = FALSE;
      const Marker *marker = find_marker (self, next, n_spaces, &may_come);

      if (marker != NULL)
        {
          self->position += n_spaces;
          pass_marker (self, marker);
        }
      else if (may_come && !is_complete)
        return FALSE;
      else if (self->trims)
        trim (self, next, n_spaces);
      else
        {
          if (self->part == GGO_PART_OPENING)
            self->part = GGO_PART_ANSWER;
          *piece = (GgoPiece){ self->part, self->position,
                               n_spaces > 0 ? n_spaces : ggo_marked_measure_unit (next) };
          self->position += piece->length;
          return TRUE;
        }
    }
  return FALSE;
}
