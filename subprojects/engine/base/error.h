/* Failures that the engine reports to its caller. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define GGE_PRINTF(format_index, first_argument)                                                   \
  __attribute__ ((format (printf, format_index, first_argument)))

typedef enum
{
  GGE_OK,
  GGE_ERROR_ARGUMENT, /* an axis, count or option makes no sense */
  GGE_ERROR_SHAPE,
  GGE_ERROR_TYPE,
  GGE_ERROR_INPUT, /* a run lacks an input, or two inputs share a name */
  GGE_ERROR_RANGE, /* an index or position, met while running */
  GGE_ERROR_MEMORY,
  GGE_ERROR_LIMIT, /* a size overflows or passes a stated limit */
  GGE_ERROR_STATE, /* two writes to one version */
  GGE_ERROR_OPERATOR,
  GGE_ERROR_BACKEND,
  GGE_ERROR_ABORTED, /* the abort callback returned true */
  GGE_ERROR_STOPPED, /* the observer returned false */
  GGE_ERROR_CHANGED, /* the file of a constant is no longer what was opened */
  GGE_ERROR_IO,
  GGE_ERROR_LOST, /* a device is gone, and with it the state that it held */
} GgeStatus;

/* Holds its text inline, so that running out of memory can be reported too. */
typedef struct
{
  GgeStatus status;
  char message[768];
} GgeError;

/* These return false, for `return gge_error_set (...)`. @error is never NULL. */
bool gge_error_set (GgeError *error, GgeStatus status, const char *format, ...) GGE_PRINTF (3, 4);
bool gge_error_set_valist (GgeError *error, GgeStatus status, const char *format, va_list args)
    GGE_PRINTF (3, 0);
