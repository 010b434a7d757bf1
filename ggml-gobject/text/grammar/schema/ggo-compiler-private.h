/* Turns cases into rules. */
#pragma once

#include "ggml-gobject/text/grammar/schema/ggo-cases-private.h"
#include "ggml-gobject/text/grammar/schema/ggo-schema-private.h"

/* Rules that are declared when they are first asked for, by a key, and defined in that order. It
 * takes the place of recursion. */
typedef struct
{
  GgoInterner keys;
  GArray *rules;
  guint32 n_defined;
} GgoAgenda;

void ggo_agenda_clear (GgoAgenda *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgoAgenda, ggo_agenda_clear)

GgoRule
ggo_agenda_ask (GgoAgenda *self, GgoGrammarBuilder *builder, gconstpointer key, gsize n_words);
/* Defines all that was asked for, and what @define asks for in turn. */
void ggo_agenda_work (GgoAgenda *self,
                      GgoGrammarBuilder *builder,
                      GgoRule (*define) (gpointer data, gconstpointer key),
                      gpointer data);

typedef enum
{
  GGO_MARK_COMMA,
  GGO_MARK_COLON,
  GGO_MARK_OPEN_ARRAY,
  GGO_MARK_CLOSE_ARRAY,
  GGO_MARK_OPEN_OBJECT,
  GGO_MARK_CLOSE_OBJECT,
  GGO_N_MARKS,
} GgoMark;

typedef struct
{
  GgoGrammarBuilder *builder;
  GgoTerms terms;
  GgoMemberSyntax syntax;
  GgoAgenda values;
  GgoRule marks[GGO_N_MARKS];
} GgoCompiler;

GgoRule ggo_compiler_get_mark (GgoCompiler *self, GgoMark mark);
/* @is_bare is for a value of the members that stand without braces. */
GgoRule ggo_compiler_get_value (GgoCompiler *self, GgoTerm term, gboolean is_bare);
GgoRule ggo_compiler_add_quoted (GgoCompiler *self, const GgoAutomaton *automaton, GgoSize size);

/* What stands between the brackets of a case. */
GgoRule ggo_compiler_add_items (GgoCompiler *compiler, GgoTerm atoms);
GgoRule ggo_compiler_add_members (GgoCompiler *compiler, GgoTerm atoms, gboolean is_bare);

/* A negated atom about items or members is a duty: to break that atom at some place. The rules keep
 * a bit for each duty that is still open, which costs less than a case for each place. */
#define GGO_MAX_DUTIES 32

typedef struct
{
  GgoTerm value;
  guint32 met_by_presence; /* whatever the value */
  guint32 met_by_value;    /* if it fails its term in @to_fail */
  GgoTerm to_fail[GGO_MAX_DUTIES];
} GgoPlace;

typedef struct
{
  GgoTerm value;
  guint32 open;
} GgoOutcome;

/* Lists the negated atoms of @kind, and returns a bit for each. */
guint32 ggo_compiler_list_duties (GgoCompiler *self,
                                  GgoTerm atoms,
                                  GgoTermKind kind,
                                  const GgoTermNode *duties[GGO_MAX_DUTIES],
                                  guint *n_duties);
/* Notes that @duty is met by a value that fails @term. */
void ggo_place_add_duty (GgoPlace *place, GgoCompiler *compiler, guint duty, GgoTerm term);
/* The ways to fill @place, as GgoOutcome, that leave only duties in @later open. */
GArray *
ggo_place_list_outcomes (const GgoPlace *place, GgoCompiler *compiler, guint32 open, guint32 later);
