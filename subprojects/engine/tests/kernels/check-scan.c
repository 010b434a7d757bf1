#include "harness.h"

#include <string.h>

static void
check_advance (const GgeScanKernels *tested, const GgeScanKernels *portable, int n_rows)
{
  int64_t n = (int64_t) n_rows * GGE_STRIP_WIDTH;
  GgeScanStep expected = {
    .state = check_floats (n, -1, 1),
    .n_rows = n_rows,
    .query = check_floats (n_rows, -1, 1),
    .key = check_floats (n_rows, -1, 1),
    .next_key = check_floats (n_rows, -1, 1),
    .decay = 0.75f,
  };
  GgeScanStep actual;

  memcpy (expected.update, check_floats (GGE_STRIP_WIDTH, -1, 1), sizeof expected.update);
  actual = expected;
  actual.state = memcpy (check_alloc (n * sizeof (float)), expected.state, n * sizeof (float));

  portable->advance (&expected);
  tested->advance (&actual);
  check_close (actual.state, expected.state, n, 1e-6, 1e-6);
  check_close (actual.output, expected.output, GGE_STRIP_WIDTH, 1e-5, 1e-5);
  check_close (actual.recalled, expected.recalled, GGE_STRIP_WIDTH, 1e-5, 1e-5);
  if (n_rows == 128)
    CHECK_BENCH (n, "element", tested->advance (&actual));
}

CHECK_FAMILY (scan)
{
  static const int sizes[] = { 0, 1, 2, 7, 128 };

  if (check_kernel (tested->scan.advance != previous->scan.advance, "advance"))
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
      check_advance (&tested->scan, &portable->scan, sizes[i]);
}
