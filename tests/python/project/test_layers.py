"""The check of the layering, which `./dev lint` runs on the real tree, finds each kind of fault."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[3] / "tools/check-layers.py"
HEADERS = [
    "subprojects/engine/plan/p.h",
    "ggml-gobject/core/base/b.h",
    "ggml-gobject/core/plan/p.h",
    "ggml-gobject/debug/d.h",
    "ggml-gobject/models/encoder/e.h",
]


@pytest.mark.parametrize(
    ("source", "include", "reason"),
    [
        ("ggml-gobject/core/plan/a.c", '"plan/p.h"', ""),
        ("ggml-gobject/core/plan/a.c", '"ggml-gobject/core/base/b.h"', ""),
        ("ggml-gobject/text/sampling/a.c", '"ggml-gobject/core/plan/p.h"', ""),
        ("ggml-gobject/core/base/a.c", '"ggml-gobject/core/plan/p.h"', "core/plan is not below"),
        ("ggml-gobject/core/base/a.c", '"ggml-gobject/models/encoder/e.h"', "models is not below"),
        ("ggml-gobject/models/language/a.c", '"ggml-gobject/models/encoder/e.h"', "is not below"),
        ("ggml-gobject/hub/a.c", '"ggml-gobject/debug/d.h"', "debug is not below"),
        ("ggml-gobject/core/base/a.c", '"models/encoder/e.h"', "not the path"),
        ("ggml-gobject/core/base/a.c", '"b.h"', "not the path"),
        ("ggml-gobject/core/base/a.c", '"ggml-gobject/core/base/../plan/p.h"', "not the path"),
        ("ggml-gobject/core/base/a.c", "A_MACRO", "not the path"),
        ("ggml-gobject/core/base/a.c", "<ggml-gobject/models/encoder/e.h>", "in quotes"),
        ("subprojects/engine/ops/a.c", '"plan/p.h"', "plan is not below"),
        ("subprojects/engine/ops/a.c", '"ggml-gobject/core/base/b.h"', "not the path"),
        ("subprojects/engine/ops/a.c", "<glib.h>", "has no GLib"),
        ("ggml-gobject/text/sampling/a.c", '"plan/p.h"', "only core"),
        ("ggml-gobject/cli/a.c", '"ggml-gobject/core/base/b.h"', "may use only"),
        ("ggml-gobject/hub/a.c", "<libsoup/soup.h>", "only the download module"),
        ("ggml-gobject/new/a.c", "<stdio.h>", "no layer"),
        ("ggml-gobject/core/a.c", "<stdio.h>", "no layer"),
        ("ggml-gobject/core/plan/new/a.c", "<stdio.h>", "no layer"),
    ],
)
def test_include(tmp_path, source, include, reason):
    for name, text in {**dict.fromkeys(HEADERS, ""), source: f"#include {include}\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    result = subprocess.run([sys.executable, CHECK], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == bool(reason)
    assert reason in result.stderr
