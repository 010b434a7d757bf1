/* Reads the keywords of a schema into a term. */
#pragma once

#include "ggml-gobject/text/grammar/schema/ggo-references-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-terms-private.h"

/* Also reads all that @root refers to. */
GgoTerm ggo_term_read (GgoTerms *terms, const GgoJson *root);

typedef struct
{
  GgoTerms *terms;
  GgoWork *work;
  const GgoJson *root;
  gboolean is_old;
  GgoReferences *references; /* made on first use */
  GArray *definitions;
  GHashTable *indices; /* of the definitions, plus 1, by schema */

  GString *path;
  gboolean error_has_path;
} GgoSchemaReader;

/* A keyword where it stands. */
typedef struct
{
  const char *name;
  const GgoJson *schema, *value;
  GgoValueType type; /* that it is about */
} GgoKeyword;

typedef struct
{
  const char *name; /* NULL ends a table */
  GgoTerm (*read) (GgoSchemaReader *reader, const GgoKeyword *keyword);
  GgoValueType type;
} GgoKeywordReader;

extern const GgoKeywordReader ggo_assertions[];

/* Fails, since the keyword's value is not @what. */
GgoTerm ggo_schema_reader_expect (GgoSchemaReader *reader, const char *what);
/* An atom that fails the compiling if a value of the keyword's type can come to it. */
GgoTerm
ggo_schema_reader_refuse (GgoSchemaReader *reader, const GgoKeyword *keyword, const char *reason);
