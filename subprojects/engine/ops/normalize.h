/* Operators that scale each row by statistics of that row: softmax and the norms. */
#pragma once

typedef struct
{
  int axis;      /* along which the rows run; the last, for the norms */
  float epsilon; /* norms only: added to the variance */
} GgeNormalizeParams;
