#version 450
/* An elementwise program as the whole of a step. */
#include "common.glsl"
#include "finish.glsl"

void
main ()
{
  ivec4 at;

  if (locate_element (at))
    finish (at, 0, 0);
}
