"""What a download chooses, and the cache that it shares with huggingface_hub."""

import asyncio
import ctypes.util
import json
import os
import threading
from pathlib import Path

import pytest
from download_processes import get_output, start_python, try_in_new_process
from download_tools import FILES, NAME, TOKEN, WEIGHTS, assert_fails, assert_fetches, fetch
from fake_hub import read_folder
from gi.repository import GGML, Gio, GLib

pytestmark = pytest.mark.usefixtures("hub")

NOT_FOUND = Gio.IOErrorEnum.NOT_FOUND
INVALID = GGML.Error.INVALID_ARGUMENT
INDEX = json.dumps({"weight_map": {"a": "p1.safetensors", "b": "p2.safetensors"}}).encode()


def named(names):
    return {name: INDEX if "index" in name else name.encode() for name in names.split()}


def tagged(tag):
    return {"name": f"{NAME}:{tag}"}


def describe_cache(root):
    """Links by their targets, listings by their meaning and other files by their contents."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        return json.loads(path.read_text()) if path.parent.name == "trees" else path.read_bytes()

    paths = (path for path in root.glob("models--*/**/*") if path.is_file())
    return {str(path.relative_to(root)): describe(path) for path in paths}


@pytest.fixture
def oracle():
    return pytest.importorskip("huggingface_hub")


def test_a_fetched_model_runs_like_its_source(hub, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    pytest.importorskip("tiny_models").write_llama(source)
    hub.publish(NAME, read_folder(source))
    models = [GGML.LanguageModel.load(path) for path in (source, GGML.Download(NAME).fetch())]
    expected, actual = (model.generate("a", max_tokens=8, temperature=0).text for model in models)
    assert actual == expected != ""


@pytest.mark.parametrize(
    ("wanted", "others", "options", "result"),
    [
        (
            "model.safetensors config.json tokenizer.json modules.json 1_Pooling/config.json",
            "pytorch_model.bin tf_model.h5 onnx/model.onnx onnx/config.json a.gguf b.safetensors",
            {},
            "",
        ),
        ("model.safetensors.index.json p1.safetensors p2.safetensors", "all.safetensors", {}, ""),
        (
            "model.safetensors config_sentence_transformers.json 2_Normalize/config.json "
            "sentence_xlnet_config.json additional_chat_templates/tool_use.jinja",
            "additional_chat_templates/README.md data_config.json",
            {},
            "",
        ),
        ("only.safetensors config.json", "README.md", {}, ""),
        ("M.GGUF", "config.json", {}, "M.GGUF"),
        ("M-00001-OF-00002.GGUF M-00002-OF-00002.GGUF", "", {}, "M-00001-OF-00002.GGUF"),
        ("model.safetensors preprocessor_config.json processor_config.json", "a.png", {}, ""),
        ("m-Q4_K_M.gguf", "m-Q4_K_S.gguf m-Q8_0.gguf mtp-m-Q4_K_M.gguf", {}, "m-Q4_K_M.gguf"),
        ("m.q8_0.gguf", "m.q4_0.gguf m.f16.gguf", {}, "m.q8_0.gguf"),
        ("m-Q8_0.gguf", "m-Q8_0-00001-of-00001.gguf", {}, "m-Q8_0.gguf"),
        ("m-Q8_0.gguf", "m-Q4_K_M.gguf model.safetensors", tagged("q8_0"), "m-Q8_0.gguf"),
        ("m-Q4_K_M.gguf", "m-Q8_0.gguf", tagged("latest"), "m-Q4_K_M.gguf"),
        ("m-F16.gguf", "m-BF16.gguf", tagged("F16"), "m-F16.gguf"),
        ("m_Q4_K.gguf", "m_Q4_K_M.gguf", tagged("Q4_K"), "m_Q4_K.gguf"),
        ("m-UD-Q4_K_XL.gguf", "m-Q4_K_M.gguf", tagged("Q4_K_XL"), "m-UD-Q4_K_XL.gguf"),
        ("m-Q4_0-imat.gguf", "m-Q8_0-imat.gguf", tagged("Q4_0"), "m-Q4_0-imat.gguf"),
        ("ggml-base.bin", "ggml-base.en.bin ggml-base-q8_0.bin", tagged("base"), "ggml-base.bin"),
        ("ggml-model.bin", "README.md", {}, "ggml-model.bin"),
        ("a/b.gguf", "c.gguf", {"name": f"hf://{NAME}@main/a/b.gguf"}, "a/b.gguf"),
        ("m.gguf mmproj-F16.gguf", "mmproj-BF16.gguf mmproj-F32.gguf", {}, "m.gguf"),
        ("m-f16.gguf m.MMPROJ-Q8_0.gguf", "m.mmproj-f16.gguf", {}, "m-f16.gguf"),
        (
            "m-7b-Q4_0.gguf mmproj-m-7b-f32.gguf",
            "m-2b-Q4_0.gguf mmproj-m-2b-f16.gguf",
            {"file_name": "m-7b-Q4_0.gguf"},
            "m-7b-Q4_0.gguf",
        ),
        (
            "Q6_K/m-Q6_K-00001-of-00002.gguf Q6_K/m-Q6_K-00002-of-00002.gguf mmproj-F16.gguf",
            "m-Q4_K_M.gguf other/mmproj-Q8_0.gguf",
            tagged("Q6_K"),
            "Q6_K/m-Q6_K-00001-of-00002.gguf",
        ),
        ("q8.gguf", "q4.gguf model.safetensors config.json", {"file_name": "q8.gguf"}, "q8.gguf"),
        ("q/m-00001-of-00002.gguf q/m-00002-of-00002.gguf", "", {}, "q/m-00001-of-00002.gguf"),
        (
            "onnx/model.onnx onnx/model.onnx_data tokenizer.json",
            "onnx/model_q4.onnx onnx/model_q4.onnx_data pytorch_model.bin",
            {},
            "onnx/model.onnx",
        ),
        ("a/b.txt c.md", "model.safetensors", {"patterns": ["*.md", "a/"]}, ""),
        ("a.gguf LICENSE", "b.gguf", {"file_name": "a.gguf", "patterns": "LIC*"}, "a.gguf"),
        ("é%41#?+*.gguf", "", {}, "é%41#?+*.gguf"),
    ],
)
def test_choice_of_files(hub, wanted, others, options, result):
    commit = hub.publish(NAME, named(f"{others} {wanted}"))
    snapshot = hub.folder / "snapshots" / commit
    assert fetch(**options) == snapshot / result
    assert read_folder(snapshot) == named(wanted)
    assert fetch(offline=True, **options) == snapshot / result


@pytest.mark.parametrize(
    ("names", "options", "code", "words"),
    [
        ("q4.gguf q8.gguf README.md", {}, INVALID, "The choices are:\n  q4.gguf\n  q8.gguf"),
        (" ".join(f"{i}.onnx" for i in range(50)), {}, INVALID, "and 10 more"),
        ("q4.gguf", {"file_name": "q5.gguf"}, NOT_FOUND, "“q5.gguf”. The choices are:\n  q4.gguf"),
        ("m-BF16.gguf", tagged("F16"), NOT_FOUND, "“F16”. The choices are:\n  m-BF16.gguf"),
        ("ggml-base.en.bin", tagged("base"), NOT_FOUND, "“base”"),
        ("2b-Q4_K_M.gguf 7b-Q4_K_M.gguf 7b-Q8_0.gguf", {}, INVALID, "several models in “Q4_K_M”"),
        ("a-Q4_0.gguf", tagged("Q4_0") | {"file_name": "b.gguf"}, INVALID, "another is given"),
        ("a.gguf", {"name": f"{NAME}@v1", "revision": "v2"}, INVALID, "another is given"),
        ("pytorch_model.bin", {}, GGML.Error.UNSUPPORTED, "no weights"),
        ("m-00001-of-00002.gguf", {}, NOT_FOUND, "m-00002-of-00002.gguf"),
        ("model.safetensors.index.json p1.safetensors", {}, NOT_FOUND, "p2.safetensors"),
        ("a.gguf", {"patterns": "*.txt"}, NOT_FOUND, "patterns"),
        ("a.gguf", {"revision": "v9"}, NOT_FOUND, "no such revision"),
    ],
)
def test_no_choice(hub, names, options, code, words):
    hub.publish(NAME, named(names))
    assert_fails(code, words, **options)


def test_the_cache_is_that_of_huggingface_hub(hub, oracle, tmp_path):
    files = FILES | {"a/b/c d.txt": b"deep", "empty": b"", "twin.json": FILES["config.json"]}
    hub.publish(NAME, files, "refs/pr/1")
    options = {"revision": "refs/pr/1", "endpoint": hub.url, "token": False}
    oracle.snapshot_download(NAME, cache_dir=tmp_path / "theirs", **options)
    ours = fetch(patterns="*", revision="refs/pr/1")
    assert describe_cache(hub.cache) == describe_cache(tmp_path / "theirs")
    assert oracle.scan_cache_dir(hub.cache).warnings == []

    hub.requests.clear()
    assert Path(oracle.snapshot_download(NAME, cache_dir=hub.cache, **options)) == ours
    assert_fetches(files, patterns="*", revision="refs/pr/1", cache_dir=tmp_path / "theirs")
    assert hub.headers("Host", "/resolve/") == []


def test_single_files_of_huggingface_hub_serve_offline(hub, oracle):
    for name in FILES:
        oracle.hf_hub_download(NAME, name, cache_dir=hub.cache, endpoint=hub.url, token=False)
    hub.requests.clear()
    assert_fetches(offline=True)
    assert hub.requests == []


def test_an_update_fetches_only_what_changed(hub):
    old = fetch()
    files = FILES | {"config.json": b"{}"}
    commit = hub.publish(NAME, files)
    assert_fetches(files)
    assert (hub.folder / "refs/main").read_text() == commit
    assert len(hub.headers("Host", "model.safetensors")) == 1

    hub.requests.clear()
    assert fetch(revision=hub.commit) == old
    assert hub.requests == []


@pytest.mark.parametrize("damage", ["blob", "short blob", "link", "ref", "listing"])
def test_a_damaged_cache_is_mended(hub, damage):
    snapshot = fetch()
    {
        "blob": hub.blob.unlink,
        "short blob": lambda: hub.blob.write_bytes(b"x"),
        "link": (snapshot / "model.safetensors").unlink,
        "ref": lambda: (hub.folder / "refs/main").write_text("../../.."),
        "listing": lambda: (hub.folder / f"trees/{hub.commit}.json").write_text("{"),
    }[damage]()
    if damage != "listing":
        assert_fails(NOT_FOUND, "is not in", offline=True)
    assert_fetches()
    assert_fetches(offline=True)


def test_progress_and_await(hub):
    download, seen = GGML.Download(NAME), []
    download.connect("progress", lambda _, *counts: seen.append((*counts, threading.get_ident())))
    assert read_folder(asyncio.run(download.fetch_async()).get_path()) == FILES
    done, totals, threads = zip(*seen, strict=True)
    total = len(WEIGHTS) + len(FILES["config.json"])
    assert (set(totals), set(threads)) == ({total}, {threading.get_ident()})
    assert (done[0], done[-1]) == (0, total)
    assert list(done) == sorted(set(done))
    assert len(done) > 2

    seen.clear()
    download.fetch()
    assert seen == []


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({"HF_HUB_CACHE": "$BASE/a", "HUGGINGFACE_HUB_CACHE": "$BASE/b"}, "a"),
        ({"HUGGINGFACE_HUB_CACHE": "${BASE}/b"}, "b"),
        ({"HF_HOME": "~/c"}, "c/hub"),
        ({"HF_HOME": "", "XDG_CACHE_HOME": "~/d"}, "d/huggingface/hub"),
        ({"HF_HOME": "", "XDG_CACHE_HOME": ""}, ".cache/huggingface/hub"),
    ],
)
def test_place_of_the_cache(hub, monkeypatch, tmp_path, variables, folder):
    # GLib takes the tilde literally, and dconf would make such a folder here.
    monkeypatch.chdir(tmp_path)
    for name, value in ({"BASE": tmp_path, "HOME": tmp_path} | variables).items():
        monkeypatch.setenv(name, str(value))
    assert Path(try_in_new_process()).parents[2] == tmp_path / folder


def test_sources_of_the_token(hub, monkeypatch, tmp_path):
    def sent(**options):
        fetch(**options)
        return hub.headers("Authorization")[-1]

    assert sent() is None
    (tmp_path / "home/token").write_text("\ufeffsaved\r\n")
    assert sent() == "Bearer saved"
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert sent() == f"Bearer {TOKEN}"
    assert sent(token="given") == "Bearer given"
    assert sent(token="") is None
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    assert sent() is None


def test_offline(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "True")
    assert_fails(NOT_FOUND, "offline")
    assert hub.requests == []
    assert not hub.cache.exists()
    assert_fetches(offline=False, endpoint=hub.url + "/")
    hub.requests.clear()
    assert_fetches()
    assert hub.requests == []


def test_a_bare_object_fails():
    with pytest.raises(GLib.Error, match="no repository"):
        GGML.Download().fetch()


def test_libsoup_is_loaded_by_the_first_request(hub):
    fetch()
    code = f"""
for offline in (True, False):
    GGML.Download.is_supported()
    GGML.Download('{NAME}', offline=offline).fetch()
    print('libsoup' in open('/proc/self/maps').read())"""
    assert get_output(start_python(code)).split() == ["False", "True"]


def test_without_the_module_only_the_cache_serves(hub, monkeypatch, tmp_path):
    fetch()
    monkeypatch.setenv("GGML_GOBJECT_BACKEND_DIR", str(tmp_path))
    assert not GGML.Download.is_supported()
    assert_fetches()
    assert_fails(GGML.Error.UNSUPPORTED, "without libsoup", "org/other")


@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_libsoup_2_is_an_error(mode):
    library = ctypes.util.find_library("soup-2.4") or pytest.skip("libsoup 2 is not installed")
    assert "libsoup 2" in try_in_new_process(f"import ctypes as c; c.CDLL('{library}', c.{mode})")
