/* Backtracking over a compiled pattern. */
#include "ggml-gobject/text/tokenizer/stages/ggo-pattern-private.h"

typedef struct
{
  const char *start, *end;
  GgoWork *work;
} Subject;

gboolean
ggo_pattern_set_contains (const GgoPatternNode *set, gunichar c)
{
  gboolean found =
      set->categories != 0 &&
      (set->categories & (set->is_dated ? ggo_category_dated (c) : ggo_category (c))) != 0;

  for (guint i = 0; !found && i < set->ranges->len; i += 2)
    found = c >= g_array_index (set->ranges, gunichar, i) &&
            c <= g_array_index (set->ranges, gunichar, i + 1);
  return found != set->negated;
}

/* Moves @position over as many of @set's characters as it allows, and returns their number. */
static inline guint32
skip_set (const GgoPatternNode *set, const char **position, const Subject *subject)
{
  const char *p = *position;
  guint32 count = 0;

  while (count < set->max && p < subject->end)
    {
      gboolean ascii = (guchar) *p < 0x80;

      if (!ggo_work_step (subject->work, ascii ? 1 : 1 + set->ranges->len / 64) ||
          !(ascii ? set->ascii[(guchar) *p] : ggo_pattern_set_contains (set, g_utf8_get_char (p))))
        break;
      p = g_utf8_next_char (p);
      count++;
    }
  *position = p;
  return count;
}

/* A quick test that rules out most places in ASCII. */
static inline gboolean
may_start (const GgoPatternNode *node, const char *p, const char *end)
{
  return node->kind != GGO_PATTERN_SET || node->min == 0 ||
         (p < end && ((guchar) *p >= 0x80 || node->ascii[(guchar) *p]));
}

/* Returns the end of the match that starts at @p, or NULL. */
static const char *
match (const GgoPatternNode *node, const char *p, const Subject *subject)
{
  for (; ggo_work_step (subject->work, 1); node = node->next)
    {
      const char *end;
      guint32 count;

      switch (node->kind)
        {
        case GGO_PATTERN_SET:
          count = skip_set (node, &p, subject);
          if (count < node->min)
            return NULL;
          for (; count > node->min && !node->possessive; count--, p = g_utf8_prev_char (p))
            if ((end = match (node->next, p, subject)) != NULL || subject->work->failed)
              return end;
          break;
        case GGO_PATTERN_BRANCH:
          if (may_start (node->other, p, subject->end) &&
              (end = match (node->other, p, subject)) != NULL)
            return end;
          break;
        case GGO_PATTERN_IF:
        case GGO_PATTERN_UNLESS:
          if ((match (node->other, p, subject) != NULL) != (node->kind == GGO_PATTERN_IF))
            return NULL;
          break;
        case GGO_PATTERN_LOOP:
          while ((end = match (node->other, p, subject)) != NULL && end != p)
            p = end;
          break;
        case GGO_PATTERN_LINE_START:
          if (p > subject->start && p[-1] != '\n')
            return NULL;
          break;
        case GGO_PATTERN_LINE_END:
          if (p < subject->end && *p != '\n')
            return NULL;
          break;
        case GGO_PATTERN_START:
        case GGO_PATTERN_END:
          if (p != (node->kind == GGO_PATTERN_START ? subject->start : subject->end))
            return NULL;
          break;
        case GGO_PATTERN_JUMP:
          break;
        case GGO_PATTERN_ACCEPT:
          return p;
        }
    }
  return NULL;
}

const char *
ggo_pattern_find (const GgoPattern *pattern,
                  const char *start,
                  const char *from,
                  const char *end,
                  const char **match_end,
                  GgoWork *work)
{
  const Subject subject = { start, end, work };
  const GgoPatternNode *first = pattern->start;

  for (const char *p = from; p < end && ggo_work_step (work, 1); p = g_utf8_next_char (p))
    {
      if (!may_start (first, p, end))
        continue;
      *match_end = match (first, p, &subject);
      if (*match_end != NULL)
        return p;
    }
  *match_end = end;
  return end;
}

const char *
ggo_skip_spaces (const char *start, const char *end, GgoWork *work)
{
  while (start < end && ggo_category (g_utf8_get_char (start)) & GGO_CATEGORIES_SPACE &&
         ggo_work_step (work, 1))
    start = g_utf8_next_char (start);
  return start;
}

const char *
ggo_skip_spaces_back (const char *start, const char *end, GgoWork *work)
{
  while (start < end &&
         ggo_category (g_utf8_get_char (g_utf8_prev_char (end))) & GGO_CATEGORIES_SPACE &&
         ggo_work_step (work, 1))
    end = g_utf8_prev_char (end);
  return end;
}
