/* Filters, tests, methods and global functions, which share one calling convention. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-operators-private.h"
#include "ggml-gobject/text/template/jinja/ggo-jinja-print-private.h"

#define JINJA_MAX_PARAMETERS 4

typedef struct
{
  JinjaValue *values;
  const char *const *names; /* NULL for each positional one, and those come first */
  gsize count;
} JinjaArguments;

typedef struct
{
  JinjaValue self; /* what is filtered or tested, or the receiver of a method */
  int variant;
  JinjaValue args[JINJA_MAX_PARAMETERS]; /* by parameter; JINJA_ABSENT if left out */
  JinjaArguments all;
} JinjaCall;

/* Tables of these end with a NULL name. */
struct _JinjaBuiltin
{
  const char *name;
  JinjaValue (*func) (JinjaRun *run, const JinjaCall *call);
  int variant;                                  /* lets related builtins share a function */
  const char *parameters[JINJA_MAX_PARAMETERS]; /* or "*" to take any arguments */
};

const JinjaBuiltin *jinja_find_builtin (const JinjaBuiltin *table, JinjaText name);

/* These two fail the run if there is none. */
const JinjaBuiltin *jinja_require_filter (JinjaRun *run, JinjaText name);
const JinjaBuiltin *jinja_require_test (JinjaRun *run, JinjaText name);

const JinjaBuiltin *jinja_find_filter (JinjaText name);
const JinjaBuiltin *jinja_find_test (JinjaText name);
const JinjaBuiltin *jinja_find_function (JinjaText name);
const JinjaBuiltin *jinja_find_method (JinjaKind kind, JinjaText name);

/* @builtin may be NULL once the run has failed. */
JinjaValue
jinja_call (JinjaRun *run, const JinjaBuiltin *builtin, JinjaValue self, JinjaArguments arguments);

/* Both string methods and filters. */
JinjaValue jinja_builtin_strip (JinjaRun *run, const JinjaCall *call);
JinjaValue jinja_builtin_recase (JinjaRun *run, const JinjaCall *call);
JinjaValue jinja_builtin_replace (JinjaRun *run, const JinjaCall *call);
