/* The registry's encoders, which are in encoders/. */
#pragma once

#define GGO_ENCODER_ARCHITECTURES(X) X (bert)
