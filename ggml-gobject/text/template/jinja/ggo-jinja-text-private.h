/* Strings that know which of their bytes came from the caller and not from the template. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-run-private.h"

/* The unused end of an allocation. Only the string or list that ends at @tip may grow into it,
 * so values stay immutable and yet `a = a + b` in a loop takes linear time. */
typedef struct
{
  char *tip, *end;
} JinjaRoom;

/* Where a byte came from. */
typedef enum
{
  JINJA_MARK_TEMPLATE,
  JINJA_MARK_CALLER,
  JINJA_MARK_TOKEN_START, /* of a control token that a model produced */
  JINJA_MARK_TOKEN_REST,
} JinjaMark;

/* Valid UTF-8, not terminated. */
typedef struct
{
  const char *data;    /* never NULL */
  const guint8 *marks; /* a JinjaMark for each byte, or NULL if all are the template's */
  gsize length;
  JinjaRoom *room;
} JinjaText;

#define JINJA_EMPTY_TEXT ((JinjaText){ .data = "" })

/* For "%.*s" in a message: the start of @text, in whole characters. */
#define JINJA_EXCERPT(text) jinja_text_excerpt_length (text), (text).data

typedef enum
{
  JINJA_LEFT = 1,
  JINJA_RIGHT = 2,
  JINJA_BOTH = JINJA_LEFT | JINJA_RIGHT,
} JinjaSides;

typedef enum
{
  JINJA_LOWER,
  JINJA_UPPER,
  JINJA_CAPITALIZED,
  JINJA_TITLE,       /* Python's, in which any letter after a non-letter starts a word */
  JINJA_TITLE_WORDS, /* Jinja's, in which spaces, hyphens and opening brackets part words */
} JinjaCase;

/* Borrows @string. */
JinjaText jinja_text (const char *string);
JinjaText jinja_text_cut (JinjaText text, gsize start, gsize end);
/* The character that starts at the byte @offset. */
JinjaText jinja_text_char (JinjaText text, gsize offset);
gboolean jinja_text_is (JinjaText text, const char *string);
int jinja_text_excerpt_length (JinjaText text);

void jinja_text_append (JinjaRun *run, JinjaText *text, JinjaText more);
void
jinja_text_write (JinjaRun *run, JinjaText *text, const char *data, gsize length, gboolean mark);
void jinja_text_write_token (JinjaRun *run, JinjaText *text, JinjaText token);

gsize jinja_text_count_chars (JinjaRun *run, JinjaText text);
/* The byte offset of the first @needle at or after @start, or -1. */
gssize jinja_text_find (JinjaRun *run, JinjaText text, gsize start, JinjaText needle);
/* Strips @chars, or white space if that is NULL. */
JinjaText
jinja_text_strip (JinjaRun *run, JinjaText text, const JinjaText *chars, JinjaSides sides);
JinjaText jinja_text_recase (JinjaRun *run, JinjaText text, JinjaCase to);

/* Whether the character at @p is white space to Python. */
gboolean jinja_is_space (const char *p);
