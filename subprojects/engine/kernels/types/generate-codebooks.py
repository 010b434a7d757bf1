"""Prints codebooks.c from the tables of the gguf package. Run it by hand, into that file."""

import gguf
import numpy as np

HEADER = """\
/* Written by generate-codebooks.py. The tables are part of the GGUF format. They come from the
 * gguf package (MIT License, Copyright (c) 2023 Georgi Gerganov), and are rearranged as
 * codebooks.h says. */
#include "kernels/types/codebooks.h"

/* clang-format off */"""

print(HEADER)
for name in ("IQ1_S", "IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S"):
    kind = getattr(gguf.quants, name)
    kind.init_grid()
    codes = np.searchsorted(kind.grid_map, kind.grid.reshape(kind.grid_shape))
    places = np.arange(codes.shape[1])
    entries = (codes << (places % 4 * 8 + places // 4 * 4)).sum(axis=1)

    print(f"\nconst uint32_t gge_{name.lower()}_codebook[{len(entries)}] = {{")
    for row in entries.reshape(-1, 8):
        print(" ", *(f"0x{entry:08x}," for entry in row))
    print("};")
