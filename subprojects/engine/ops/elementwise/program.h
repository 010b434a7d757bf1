/* Runs a GgeProgram as the whole of a step. Single functions of reals take this path too, which
 * is why fusing them changes no bit. The result may have any plain type. */
#pragma once

#include "ops/elementwise/elementwise.h"

double gge_program_get_cost (const GgeProgram *program, const GgeStep *step);
bool gge_program_prepare (const GgeProgram *program, GgeStep *step, GgeError *error);
