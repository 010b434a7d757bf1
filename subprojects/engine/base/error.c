#include "base/error.h"

#include <stdio.h>

bool
gge_error_set_valist (GgeError *error, GgeStatus status, const char *format, va_list args)
{
  error->status = status;
  vsnprintf (error->message, sizeof error->message, format, args);
  return false;
}

bool
gge_error_set (GgeError *error, GgeStatus status, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  gge_error_set_valist (error, status, format, args);
  va_end (args);
  return false;
}
