/* The values of the keyword “format” that can be enforced. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *name;
  /* For strings. It may leave out rare spellings. NULL if any string will do. */
  const char *pattern;
  guint32 max_length;           /* or 0 */
  const char *lowest, *highest; /* for numbers, or NULL */
  const char *below, *above;    /* their neighbours outside */
} GgoFormat;

const GgoFormat *ggo_format_find (const char *name);
