"""Calls the whole API with bad arguments, in child processes. See docs/robustness.md."""

import http.server
import json
import os
import re
import resource
import runpy
import select
import shutil
import subprocess
import sys
import threading
import wave
from pathlib import Path

import gi
import misuse_cases
import misuse_idioms
import misuse_module
import numpy as np
import pytest
from gi.repository import GGML
from onnx_tools import Net
from tiny_models import edit_json, write_adapter, write_bert, write_llama

TESTS = Path(__file__).parents[2]
PYTHON = [sys.executable, TESTS / "misuse/walk.py"]
GJS = ["gjs", "-m", TESTS / "misuse/walk.js"]
SOAK_MODELS = runpy.run_path(str(TESTS / "soak/models.py"))

# A size that reaches g_malloc() aborts under this cap.
MEMORY_CAP = 1 << 30
SECONDS_FOR_A_CASE = 100
MAX_DEATHS = 30

# GObject and GJS say these themselves, before or after the library has its turn.
NOT_OURS = re.compile(
    r"is invalid or out of range for property|cannot be safely stored in a JS Number"
    r"|g_value_set_object: assertion 'g_value_type_compatible|^@refused|^\s*$"
)


@pytest.fixture(scope="module")
def api():
    typelib = Path(gi.Repository.get_default().get_typelib_path("GGML"))
    if not typelib.with_suffix(".gir").exists():
        pytest.skip("the GIR is not beside the typelib")
    return misuse_cases.Api(typelib.with_suffix(".gir"))


@pytest.fixture(scope="module")
def endpoint():
    """A server that refuses everything."""
    server = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


@pytest.fixture
def environment(tmp_path, endpoint):
    """Fills tmp_path with the files that the cases name, and confines the model cache to it."""
    for name in ("llama", "bert", "folder", "adapter", "classifier", "tagger"):
        (tmp_path / name).mkdir()
    edit_json(write_llama(tmp_path / "llama") / "config.json", max_position_embeddings=64)
    write_bert(tmp_path / "bert")
    write_bert(tmp_path / "classifier", "Sequence")
    write_bert(tmp_path / "tagger", "Token")
    write_adapter(tmp_path / "adapter")
    shutil.copy(TESTS / "python/models/sessions/version-1.gguf", tmp_path / "session.gguf")
    SOAK_MODELS["write_smolvlm"](tmp_path / "smolvlm")
    SOAK_MODELS["write_whisper"](tmp_path / "whisper")
    SOAK_MODELS["write_voice"](tmp_path / "voice.wav", 110)
    with wave.open(str(tmp_path / "voice.wav")) as file:
        voice = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    writer = GGML.WeightWriter.new(GGML.WeightFormat.GGUF)
    writer.add_tensor("voice", GGML.Tensor.from_numpy(voice))
    writer.set_metadata("general.architecture", "none")
    writer.add_tensor("pair", GGML.Tensor.new_state(GGML.DataType.F32, [2]))
    writer.save(tmp_path / "pair.gguf")
    net = Net(x=["n", 2])
    net.save(tmp_path / "net.onnx", net.op("MatMul", "x", net.weight(2, 2)))
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("Not a model")
    os.mkfifo(tmp_path / "pipe")

    cached = tmp_path / "home/hub/models--walk--tiny"
    shutil.copytree(tmp_path / "llama", cached / "snapshots" / ("0" * 40))
    (absent := cached / ".no_exist" / ("0" * 40)).mkdir(parents=True)
    for name in ("chat_template.jinja", "generation_config.json", "special_tokens_map.json"):
        (absent / name).touch()
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("0" * 40)

    dropped = re.compile("HF_.*|HUGGING.*|XDG_.*|.*_proxy|G_DEBUG", re.IGNORECASE)
    return {name: value for name, value in os.environ.items() if not dropped.fullmatch(name)} | {
        "HOME": str(tmp_path / "home"),
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_CACHE": str(tmp_path / "home/hub"),
        "HF_HUB_OFFLINE": "1",
        "HF_ENDPOINT": endpoint,
        "GIO_USE_VFS": "local",
        "MALLOC_PERTURB_": "85",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONWARNINGS": "always::Warning,ignore::DeprecationWarning,ignore::RuntimeWarning",
    }


def run_until_silent(command, **options):
    """Gives the child's stderr, and what ended it if that was not success."""
    log = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, bufsize=0, **options) as child:
        resource.prlimit(child.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        resource.prlimit(child.pid, resource.RLIMIT_CORE, (0, 0))
        while not log or log[-1]:
            if not select.select([child.stderr], [], [], SECONDS_FOR_A_CASE)[0]:
                child.kill()
                return b"".join(log).decode(errors="replace"), "it hung"
            log.append(child.stderr.read(1 << 16))
    return b"".join(log).decode(errors="replace"), child.returncode and f"exit {child.returncode}"


def walk(command, groups, api, folder, environment, prelude="", samples=None):
    """Runs all cases, and checks that the first of nearly every group worked."""
    if not GGML.AudioFile.is_supported():
        groups = {name: g for name, g in groups.items() if not re.search("AudioFile|wav", g[0])}
    cases = list(dict.fromkeys(case for group in groups.values() for case in group))
    script = {
        "prelude": prelude,
        "samples": api.samples | (samples or {}),
        "uses": misuse_cases.USES,
    }
    (folder / "script.json").write_text(json.dumps(script | {"cases": cases}))

    said, n_deaths = {}, 0
    while len(said) < len(cases) and n_deaths < MAX_DEATHS:
        arguments = [*command, "script.json", str(len(said))]
        log, death = run_until_silent(arguments, cwd=folder, env=environment)
        before, *parts = re.split(r"\n@case \d+\n", log + f"\n{death}" * bool(death))
        assert parts, before
        said |= dict(zip(cases[len(said) :], parts, strict=False))
        n_deaths += bool(death)

    faults = {
        case: [line[:200] for line in text.splitlines() if not NOT_OURS.search(line)][-4:]
        for case, text in said.items()
    }
    report = "\n".join(f"{case}\n    {lines}" for case, lines in faults.items() if lines)
    missed = {name: said.get(group[0], "@refused") for name, group in groups.items()}
    missed = {name: text[:160] for name, text in missed.items() if "@refused" in text}
    n_refused = sum("@refused" in text for text in said.values())
    print(f"{len(groups) - len(missed)} of {len(groups)} members reached; missed: {missed}")
    print(f"{len(said)} calls, {n_refused} refused")

    if report:
        pytest.fail(report, pytrace=False)
    # Some slack, for a build without downloads and for members that need a line in ARGUMENTS.
    assert len(missed) <= 5, missed
    assert len(cases) // 4 < n_refused < len(cases) * 9 // 10
    return len(groups) - len(missed)


def test_python_without_the_override(api, tmp_path, environment):
    environment.pop("PYTHONPATH", None)
    prelude = "assert not hasattr(GGML.Tensor, 'numpy')"
    assert walk(PYTHON, api.cases(), api, tmp_path, environment, prelude) >= 500


def test_python_through_the_override(api, tmp_path, environment):
    groups = misuse_idioms.cases(api)
    extras = misuse_idioms.PRELUDE, misuse_idioms.SAMPLES
    assert walk(PYTHON, groups, api, tmp_path, environment, *extras) >= 250


@pytest.mark.skipif(not shutil.which("gjs"), reason="GJS is not installed")
def test_gjs(api, tmp_path, environment):
    # GJS itself refuses to touch an object after run_dispose().
    groups = {
        name: [case for case in group if "disposed(" not in case]
        for name, group in api.cases().items()
    }
    assert walk(GJS, groups, api, tmp_path, environment) >= 500


@pytest.mark.skipif(not shutil.which("gjs"), reason="GJS is not installed")
def test_gjs_through_the_module(api, tmp_path, environment):
    groups = misuse_module.cases(api)
    assert walk(GJS, groups, api, tmp_path, environment, misuse_module.MODULE) == len(groups)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("__import__('os').abort()", "exit -6"),
        ("__import__('gi').repository.GLib.Variant.new_tuple().get_string()", "assertion"),
    ],
)
def test_the_walk_reports_faults(api, tmp_path, environment, case, words):
    with pytest.raises(pytest.fail.Exception, match=words):
        walk(PYTHON, {"case": [case]}, api, tmp_path, environment)
