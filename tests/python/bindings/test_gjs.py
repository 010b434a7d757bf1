"""The GJS module, where it needs a model or a build step. The rest is tests/gjs/test-module.js."""

import shutil
import subprocess
from pathlib import Path

import pytest
from tiny_models import write_llama

ROOT = Path(__file__).parents[3]
MODULE = ROOT / "bindings/gjs/ggml.js"

pytestmark = pytest.mark.skipif(not shutil.which("gjs"), reason="gjs is not installed")


def run_gjs(script, *arguments):
    done = subprocess.run(
        ["gjs", "-m", script, *arguments], capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_streams(tmp_path):
    write_llama(tmp_path)
    run_gjs(ROOT / "tests/gjs/streams.js", tmp_path)


@pytest.mark.skipif(not shutil.which("glib-compile-resources"), reason="needs GLib's tools")
@pytest.mark.parametrize("schemes", [["file"], ["resource"], ["file", "resource"]])
def test_import_by_uri_and_from_a_bundle(schemes, tmp_path):
    (tmp_path / "app.xml").write_text(
        '<gresources><gresource prefix="/app"><file>ggml.js</file></gresource></gresources>'
    )
    bundle = tmp_path / "app.gresource"
    compiler = ["glib-compile-resources", f"--sourcedir={MODULE.parent}", f"--target={bundle}"]
    subprocess.run([*compiler, tmp_path / "app.xml"], check=True)

    uris = {"file": MODULE.as_uri(), "resource": "resource:///app/ggml.js"}
    (tmp_path / "main.js").write_text("""
        import Gio from 'gi://Gio';

        Gio.Resource.load(ARGV[0])._register();
        for (const uri of ARGV.slice(1)) {
            const {default: GGML} = await import(uri);
            print((await GGML.Tensor.from_array([1, 2]).sum().evaluate_async()).to_array());
        }
    """)
    output = run_gjs(tmp_path / "main.js", bundle, *(uris[scheme] for scheme in schemes))
    assert output == "3\n" * len(schemes)
