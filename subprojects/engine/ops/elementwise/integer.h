/* The elementwise functions of integers and booleans, as the whole of a step. */
#pragma once

#include "graph/op.h"

double gge_integer_get_cost (const GgeStep *step);
bool gge_integer_prepare (GgeStep *step, GgeError *error);
