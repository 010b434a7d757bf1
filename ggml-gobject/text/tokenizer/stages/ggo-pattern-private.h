/* The regular expressions of tokenizer files: a subset of Oniguruma's syntax.
 *
 * GRegex will not do. A match cannot be cancelled there, a long run of spaces passes its limits,
 * and its \s is another set. Groups repeat only possessively here, so the stack
 * is bounded by the pattern. */
#pragma once

#include "ggml-gobject/formats/json/ggo-json-private.h"
#include "ggml-gobject/text/tokenizer/stages/ggo-work-private.h"

typedef enum
{
  GGO_PATTERN_SET,
  GGO_PATTERN_JUMP,
  GGO_PATTERN_BRANCH, /* tries other, then next */
  GGO_PATTERN_IF,     /* lookahead at other */
  GGO_PATTERN_UNLESS,
  GGO_PATTERN_LOOP, /* matches other as often as it can, and gives nothing back */
  GGO_PATTERN_LINE_START,
  GGO_PATTERN_LINE_END,
  GGO_PATTERN_START,
  GGO_PATTERN_END,
  GGO_PATTERN_ACCEPT,
} GgoPatternKind;

typedef struct _GgoPatternNode GgoPatternNode;

struct _GgoPatternNode
{
  GgoPatternKind kind;
  GgoPatternNode *next, *other;

  /* A set of characters, repeated. */
  guint32 min, max;
  gboolean possessive, negated;
  guint32 categories; /* of ggo_category() */
  gboolean is_dated;  /* or of ggo_category_dated() */
  GArray *ranges;     /* first and last gunichar of each */
  guint8 ascii[128];  /* all of the above, worked out */
};

typedef struct
{
  GgoPatternNode *start;
  GPtrArray *nodes;
} GgoPattern;

#define GGO_CATEGORY(name) (1u << G_UNICODE_##name)
#define GGO_CATEGORY_SPACING_CONTROL (1u << 31)
#define GGO_CATEGORIES_SPACE                                                                       \
  (GGO_CATEGORY_SPACING_CONTROL | GGO_CATEGORY (SPACE_SEPARATOR) | GGO_CATEGORY (LINE_SEPARATOR) | \
   GGO_CATEGORY (PARAGRAPH_SEPARATOR))
#define GGO_CATEGORIES_WORD                                                                        \
  (GGO_CATEGORY (LOWERCASE_LETTER) | GGO_CATEGORY (UPPERCASE_LETTER) |                             \
   GGO_CATEGORY (TITLECASE_LETTER) | GGO_CATEGORY (MODIFIER_LETTER) |                              \
   GGO_CATEGORY (OTHER_LETTER) | GGO_CATEGORY (SPACING_MARK) | GGO_CATEGORY (ENCLOSING_MARK) |     \
   GGO_CATEGORY (NON_SPACING_MARK) | GGO_CATEGORY (DECIMAL_NUMBER) |                               \
   GGO_CATEGORY (LETTER_NUMBER) | GGO_CATEGORY (CONNECT_PUNCTUATION))

/* One bit: the general category, but with the controls that are white space set apart. */
static inline guint32
ggo_category (gunichar c)
{
  return (c >= '\t' && c <= '\r') || c == 0x85 ? GGO_CATEGORY_SPACING_CONTROL
                                               : 1u << g_unichar_type (c);
}

/* The same, but marks, punctuation and format characters are those of Unicode 8. The tokenizers
 * library goes by that version for BERT, and takes the newer ones for letters. */
guint32 ggo_category_dated (gunichar c);

/* A pattern that could match nothing at all is refused. */
GgoPattern *ggo_pattern_new (const char *source, GgoWork *work);
GgoPattern *ggo_pattern_new_literal (const char *text, GgoWork *work);
/* The same as ggo_pattern_new(), with the categories of ggo_category_dated(). */
GgoPattern *ggo_pattern_new_dated (const char *source, GgoWork *work);
/* From {"Regex": …} or {"String": …}. */
GgoPattern *ggo_pattern_new_from_json (const GgoJson *json, GgoWork *work);
void ggo_pattern_free (GgoPattern *pattern); /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgoPattern, ggo_pattern_free)

gboolean ggo_pattern_set_contains (const GgoPatternNode *set, gunichar c);

/* Returns the start of the first match at or after @from in the text from @start to @end. With
 * no match, or once @work has failed, both that and @match_end are @end. */
const char *ggo_pattern_find (const GgoPattern *pattern,
                              const char *start,
                              const char *from,
                              const char *end,
                              const char **match_end,
                              GgoWork *work);

/* The end of the white space at @start, and the start of that before @end. */
const char *ggo_skip_spaces (const char *start, const char *end, GgoWork *work);
const char *ggo_skip_spaces_back (const char *start, const char *end, GgoWork *work);
