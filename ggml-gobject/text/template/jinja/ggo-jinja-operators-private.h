/* Operators, subscripts and attributes, with Python's meaning. */
#pragma once

#include "ggml-gobject/text/template/jinja/ggo-jinja-value-private.h"

typedef enum
{
  JINJA_ADD,
  JINJA_SUBTRACT,
  JINJA_MULTIPLY,
  JINJA_DIVIDE,
  JINJA_FLOOR_DIVIDE,
  JINJA_REMAINDER,
  JINJA_POWER,
  JINJA_CONCATENATE,
  JINJA_EQUAL,
  JINJA_NOT_EQUAL,
  JINJA_LESS,
  JINJA_LESS_EQUAL,
  JINJA_GREATER,
  JINJA_GREATER_EQUAL,
  JINJA_IN,
  JINJA_NOT_IN,
  JINJA_AND, /* these two are the evaluator's */
  JINJA_OR,
} JinjaOperator;

JinjaValue jinja_operate (JinjaRun *run, JinjaOperator operation, JinjaValue a, JinjaValue b);
JinjaValue jinja_negate (JinjaRun *run, JinjaValue value);

/* `value[key]` looks for an item and then an attribute, `value.name` the other way round. */
JinjaValue jinja_get_item (JinjaRun *run, JinjaValue value, JinjaValue key);
JinjaValue jinja_get_attribute (JinjaRun *run, JinjaValue value, JinjaText name);
/* @bounds are the start, stop and step. */
JinjaValue jinja_slice (JinjaRun *run, JinjaValue value, const JinjaValue bounds[3]);
