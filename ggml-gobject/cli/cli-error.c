/* Errors, and the exit status of each. */
#include "ggml-gobject/cli/cli.h"

gboolean
cli_fail (GError **error, CliStatus status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (CLI_ERROR, (int) status, format, arguments));
  va_end (arguments);
  return FALSE;
}

CliStatus
cli_get_status (const GError *error)
{
  if (error->domain == CLI_ERROR)
    return (CliStatus) error->code;
  if (error->domain == G_OPTION_ERROR)
    return CLI_USAGE;
  if (error->domain != GGO_ERROR)
    return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ? CLI_NOT_FOUND : CLI_IO;

  switch (error->code)
    {
    case GGO_ERROR_INVALID_ARGUMENT:
    case GGO_ERROR_INPUT:
      return CLI_USAGE;
    case GGO_ERROR_NOT_FOUND:
      return CLI_NOT_FOUND;
    case GGO_ERROR_MALFORMED:
    case GGO_ERROR_UNSUPPORTED:
    case GGO_ERROR_TEMPLATE:
    case GGO_ERROR_BACKEND:
      return CLI_UNUSABLE;
    case GGO_ERROR_CONTEXT_FULL:
    case GGO_ERROR_LIMIT:
    case GGO_ERROR_NO_MEMORY:
      return CLI_TOO_LARGE;
    case GGO_ERROR_STOPPED:
      return CLI_CHECK_FAILED;
    default:
      return CLI_FAILED;
    }
}
