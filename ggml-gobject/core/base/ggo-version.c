#include "ggml-gobject/core/base/ggo-version.h"

#include "ggml-gobject/ggml-gobject.h"

/**
 * ggo_get_major_version:
 *
 * Gets the first number of the version that is running. `GGO_MAJOR_VERSION` is that of the headers.
 *
 * Returns: the number
 */
int
ggo_get_major_version (void)
{
  return GGO_MAJOR_VERSION;
}

/**
 * ggo_get_minor_version:
 *
 * Gets the second number of the version that is running. `GGO_MINOR_VERSION` is that of the headers.
 *
 * Returns: the number
 */
int
ggo_get_minor_version (void)
{
  return GGO_MINOR_VERSION;
}

/**
 * ggo_get_micro_version:
 *
 * Gets the third number of the version that is running. `GGO_MICRO_VERSION` is that of the headers.
 *
 * Returns: the number
 */
int
ggo_get_micro_version (void)
{
  return GGO_MICRO_VERSION;
}
