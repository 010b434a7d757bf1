"""The check of the layering, which `./dev lint` runs on the real tree, finds each kind of fault."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[3] / "tools/check-layers.py"
HEADERS = ["subprojects/engine/plan/p.h", "ggml-gobject/core/c.h", "ggml-gobject/debug/d.h"]


@pytest.mark.parametrize(
    ("source", "include", "reason"),
    [
        ("ggml-gobject/core/a.c", '"plan/p.h"', ""),
        ("ggml-gobject/text/a.c", '"../core/c.h"', ""),
        ("subprojects/engine/ops/a.c", '"plan/p.h"', "plan is not below ops"),
        ("subprojects/engine/ops/a.c", "<glib.h>", "has no GLib"),
        ("ggml-gobject/text/a.c", '"plan/p.h"', "only core"),
        ("ggml-gobject/models/onnx/a.c", '"../../debug/d.h"', "debug is not below models"),
        ("ggml-gobject/cli/a.c", "<ggml-gobject/core/c.h>", "may use only"),
        ("ggml-gobject/hub/a.c", "<libsoup/soup.h>", "only the download module"),
        ("ggml-gobject/new/a.c", "<stdio.h>", "no layer"),
    ],
)
def test_include(tmp_path, source, include, reason):
    for name, text in {**dict.fromkeys(HEADERS, ""), source: f"#include {include}\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    result = subprocess.run([sys.executable, CHECK], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == bool(reason)
    assert reason in result.stderr
