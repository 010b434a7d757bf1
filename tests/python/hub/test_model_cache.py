"""Listing and removing cached models. huggingface_hub's scan is the oracle."""

import asyncio
import fcntl
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from common_tools import cancelled, fails
from download_tools import FILES, NAME, WEIGHTS, assert_fetches, fetch
from fake_hub import blob_name, read_folder
from gi.repository import GGML, Gio, GLib
from tiny_models import write_bert, write_llama

huggingface_hub = pytest.importorskip("huggingface_hub")

IO = Gio.IOErrorEnum
KIND = GGML.ModelKind
Q4, Q8, PROJECTOR = "m-Q4_K_M.gguf", "m-Q8_0.gguf", "mmproj-F16.gguf"
QUANTIZED = {Q4: b"4" * 400, Q8: b"8" * 800, PROJECTOR: b"p" * 50}


@pytest.fixture
def cache(hub):
    cache = GGML.ModelCache()
    # These tests delete.
    assert Path(cache.get_folder().get_path()) == hub.cache
    return cache


def listed(cache):
    return {model.get_name(): model for model in cache.list()}


def scan(hub):
    """The files of each commit, after a check that nothing is broken or left over."""
    info = huggingface_hub.scan_cache_dir(hub.cache)
    revisions = [revision for repo in info.repos for revision in repo.revisions]
    linked = {file.blob_path for revision in revisions for file in revision.files}
    assert info.warnings == []
    assert set(hub.cache.glob("models--*/blobs/*")) == linked
    return {revision.commit_hash: read_folder(revision.snapshot_path) for revision in revisions}


def break_off(hub, name, file, data):
    hub.faults[file] = iter([lambda r: r.send_file(data, cut=100), lambda r: r.reply(404)])
    with pytest.raises(GLib.Error):
        fetch(name)


def test_kinds_and_sizes(hub, cache, tmp_path_factory):
    onnx = pytest.importorskip("onnx")
    llama = write_llama(tmp_path_factory.mktemp("llama"))
    gguf = tmp_path_factory.mktemp("gguf") / "m.gguf"
    GGML.ModelConverter(llama, weight_type=GGML.DataType.Q8_0).save(gguf)
    graph = '<ir_version: 8, opset_import: ["": 17]> g (float[2] x) => (float[2] y) {y = Relu(x)}'
    models = {
        "a/chat": (read_folder(llama), KIND.LANGUAGE_MODEL),
        "a/embed": (read_folder(write_bert(tmp_path_factory.mktemp("e"))), KIND.EMBEDDING_MODEL),
        "B/gguf:Q8_0": ({Q8: gguf.read_bytes()}, KIND.LANGUAGE_MODEL),
        "c/relu/model.onnx": (
            {"model.onnx": onnx.parser.parse_model(graph).SerializeToString()},
            KIND.ONNX_MODEL,
        ),
    }
    for name, (files, _) in models.items():
        hub.publish(name.removesuffix(":Q8_0").removesuffix("/model.onnx"), files)
    paths = {name: fetch(name) for name in models}
    repos = {repo.repo_id: repo for repo in huggingface_hub.scan_cache_dir(hub.cache).repos}
    hub.requests.clear()

    found = asyncio.run(cache.list_async())
    assert [model.get_name() for model in found] == list(models)
    for model in (model.props for model in found):
        assert (model.problem, model.runnable, model.complete) == (None, True, True)
        assert (model.kind, model.has_vision) == (models[model.name][1], False)
        assert Path(model.file.get_path()) == paths[model.name]
        assert model.size == repos[model.repository].size_on_disk
        assert model.modified.to_unix() == int(repos[model.repository].last_modified)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("changes", "complete", "words"),
    [
        ({"config.json": b'{"model_type": "resnet"}'}, True, "“resnet”"),
        ({"model.safetensors": b"\xff" * 99}, True, "model.safetensors"),
        ({"tokenizer.json": b"{"}, True, "tokenizer.json"),
        ({"model.safetensors": None, "pytorch_model.bin": b"PK"}, True, "no weights in"),
        ({"model.safetensors": None}, False, "not been downloaded"),
    ],
)
def test_what_cannot_run_says_why(hub, cache, tmp_path_factory, changes, complete, words):
    files = read_folder(write_llama(tmp_path_factory.mktemp("llama"))) | changes
    hub.publish(NAME, {name: data for name, data in files.items() if data})
    huggingface_hub.snapshot_download(NAME, cache_dir=hub.cache, endpoint=hub.url, token=False)
    (model,) = cache.list()
    assert (model.get_runnable(), model.get_complete()) == (False, complete)
    assert words in model.get_problem()
    assert str(hub.cache) not in model.get_problem()
    cache.remove(NAME)
    assert not hub.folder.exists()


def test_what_is_no_model_is_left_alone(hub, cache):
    assert cache.list() == []
    with fails(IO.NOT_FOUND):
        cache.remove(NAME)
    assert not hub.cache.exists()

    fetch()
    other = shutil.copytree(hub.folder, hub.cache / "datasets--org--model", symlinks=True)
    (hub.cache / "models--a--b--c").mkdir()
    (hub.cache / "models--file").write_text("x")
    assert list(listed(cache)) == [NAME]
    for name in ("", "..", "../datasets--org--model", "org--model", "/"):
        with fails(GGML.Error.INVALID_ARGUMENT):
            cache.remove(name)
    with fails(IO.CANCELLED):
        cache.remove(NAME, cancelled())
    assert_fetches(offline=True)

    asyncio.run(cache.remove_async(f"hf:{NAME}"))
    assert not hub.folder.exists()
    assert read_folder(other / "snapshots" / hub.commit) == FILES


def test_other_revisions_keep_their_blobs(hub, cache):
    fetch()
    tagged, newer = FILES | {"config.json": b"{} "}, FILES | {"config.json": b"{}"}
    v1, _ = hub.publish(NAME, tagged, "v1"), hub.publish(NAME, newer)
    fetch(revision="v1")
    fetch()
    assert set(listed(cache)) == {NAME, f"{NAME}@v1", f"{NAME}@{hub.commit}"}
    for name, model in listed(cache).items():
        assert fetch(name, offline=True) == Path(model.get_file().get_path())

    cache.remove(NAME)
    with fails(IO.NOT_FOUND, "@v1"):
        cache.remove(NAME)
    assert scan(hub) == {hub.commit: FILES, v1: tagged}
    cache.remove(f"{NAME}@{hub.commit[:7]}")
    assert scan(hub) == {v1: tagged}
    cache.remove(f"{NAME}@v1")
    assert scan(hub) == {}


def test_quantizations_share_their_projector(hub, cache):
    commit = hub.publish(NAME, QUANTIZED)
    fetch()
    fetch(f"{NAME}:Q8_0")
    sizes = {name: model.get_size() for name, model in listed(cache).items()}
    assert sizes == {f"{NAME}:Q4_K_M": 450, f"{NAME}:Q8_0": 850}
    with fails(GGML.Error.INVALID_ARGUMENT, "(?s)several.*:Q4_K_M.*:Q8_0"):
        cache.remove(NAME)

    cache.remove(f"{NAME}:q4_k_m")
    assert scan(hub) == {commit: {name: QUANTIZED[name] for name in (Q8, PROJECTOR)}}
    assert fetch(f"{NAME}:Q8_0", offline=True).read_bytes() == QUANTIZED[Q8]
    cache.remove(NAME)
    assert not hub.folder.exists()


@pytest.mark.parametrize("first", ["", "/onnx/model.onnx", ":Q8_0"])
def test_formats_in_one_snapshot(hub, cache, first):
    parts = {f"q/m-Q8_0-0000{i}-of-00002.gguf": b"same" for i in (1, 2)}
    own = {
        "": {"model.safetensors": WEIGHTS, "README.md": b"same"},
        "/onnx/model.onnx": {"onnx/model.onnx": b"o", "onnx/model.onnx_data": b"d"},
        ":Q8_0": parts,
    }
    files = FILES | {name: data for group in own.values() for name, data in group.items()}
    commit = hub.publish(NAME, files)
    fetch(patterns="*")
    assert set(listed(cache)) == {NAME + suffix for suffix in own}

    cache.remove(NAME + first)
    with fails(IO.NOT_FOUND):
        cache.remove(NAME + first)
    assert scan(hub) == {commit: {name: files[name] for name in files.keys() - own[first].keys()}}
    for name in listed(cache):
        cache.remove(name)
    assert not hub.folder.exists()


@pytest.mark.parametrize("repository", [NAME, "gpt2"])
def test_each_name_leads_to_its_model(hub, cache, repository):
    names = "2b-Q4_0.gguf 7b-Q4_0.gguf 7b-UD-Q4_K_XL.gguf ggml-base.bin ggml-base.en.bin é:@.gguf"
    hub.publish(repository, {name: name.encode() for name in names.split()}, "refs/pr/1")
    hub.publish(repository, {name: name.encode() * 2 for name in names.split()})
    fetch(repository, patterns="*", revision="refs/pr/1")
    fetch(repository, patterns="*")
    models = listed(cache)
    assert len(models) == 12
    assert {f"{repository}:base", f"{repository}:UD-Q4_K_XL"} < models.keys()
    for name, model in models.items():
        path = Path(model.get_file().get_path())
        assert fetch(name, offline=True) == path
        cache.remove(name)
        assert not path.exists()
    assert scan(hub) == {}


def test_a_download_that_broke_off_is_listed_and_removed(hub, cache):
    commit = hub.publish(NAME, files := {Q4: QUANTIZED[Q4], Q8: QUANTIZED[Q8]})
    break_off(hub, NAME, Q4, files[Q4])
    (model,) = (model.props for model in cache.list())
    assert (model.name, model.size, model.complete) == (f"{NAME}:Q4_K_M", 100, False)

    fetch(f"{NAME}:Q8_0")
    cache.remove(f"{NAME}:Q8_0")
    assert (hub.folder / "blobs" / f"{blob_name(Q4, files[Q4])}.incomplete").stat().st_size == 100
    fetch(f"{NAME}:Q8_0")
    cache.remove(model.name)
    assert scan(hub) == {commit: {Q8: files[Q8]}}


def test_running_downloads_are_not_disturbed(hub, cache):
    hub.faults["model.safetensors"] = iter([lambda request: (request.stall(), request.serve())])
    with ThreadPoolExecutor() as pool:
        download = pool.submit(fetch)
        assert hub.stalled.wait(60)
        # As between two files, no blob's lock is to be seen.
        hub.lock.unlink()
        try:
            with fails(IO.BUSY, "being downloaded"):
                cache.remove(NAME)
        finally:
            hub.resume.set()
        assert read_folder(download.result()) == FILES

    with hub.lock.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with fails(IO.BUSY):
            cache.remove(NAME)
    assert scan(hub) == {hub.commit: FILES}
    cache.remove(NAME)
    assert (scan(hub), hub.lock.exists()) == ({}, True)


def test_removals_at_once_wait_for_each_other(hub, cache):
    hub.publish(NAME, {f"m-Q{i}_0.gguf": bytes([i]) for i in range(9)})
    fetch(patterns="*")

    async def remove_all():
        await asyncio.gather(*(cache.remove_async(name) for name in listed(cache)))

    asyncio.run(remove_all())
    assert scan(hub) == {}


@pytest.mark.parametrize("has_manifest", [True, False])
def test_the_store_keeps_what_another_repository_uses(hub, cache, has_manifest):
    store = pytest.importorskip("huggingface_hub.utils._shared_blobs")
    hub.publish("org/twin", FILES)
    for name in (NAME, "org/twin"):
        blob = (fetch(name) / "model.safetensors").resolve()
        assert store.publish_blob_to_shared_store(
            blob_path=str(blob), xet_hash="a" * 64, cache_dir=hub.cache, expected_size=len(WEIGHTS)
        )
    if not has_manifest:
        store.shared_blob_manifest_path(hub.cache, "a" * 64).unlink()

    cache.remove(NAME)
    assert_fetches(name="org/twin", offline=True)
    cache.remove("org/twin")
    assert store.shared_blob_path(hub.cache, "a" * 64).exists() != has_manifest


def test_no_link_is_followed(hub, cache, tmp_path):
    snapshot = fetch()
    outside = tmp_path / "outside"
    outside.mkdir()
    shutil.move(hub.blob, outside / "weights")
    hub.blob.symlink_to(outside / "weights")
    (snapshot / "folder").symlink_to(outside)
    (snapshot / "file").symlink_to(outside / "weights")
    (snapshot / "broken").symlink_to("nowhere")
    cache.remove(NAME)
    assert (hub.folder.exists(), read_folder(outside)) == (False, {"weights": WEIGHTS})


@pytest.mark.parametrize("part", ["", "blobs"])
def test_a_folder_that_was_moved_away_is_refused(hub, cache, tmp_path, part):
    fetch()
    shutil.move(hub.folder / part, tmp_path / "moved")
    (hub.folder / part).symlink_to(tmp_path / "moved")
    assert list(listed(cache)) == [NAME]
    with fails(IO.NOT_SUPPORTED, "is a link"):
        cache.remove(NAME)
    assert_fetches(offline=True)


def test_a_snapshot_that_is_not_listed_keeps_its_blobs(hub, cache):
    own = shutil.copytree(fetch(), hub.folder / "snapshots/mine", symlinks=True)
    cache.remove(NAME)
    assert scan(hub) == {"mine": FILES} == {own.name: read_folder(own)}


def test_a_loaded_model_outlives_its_files(hub, cache, tmp_path_factory):
    source = write_llama(tmp_path_factory.mktemp("llama"))
    hub.publish(NAME, read_folder(source))
    models = [GGML.LanguageModel.load(path) for path in (source, fetch())]
    cache.remove(NAME)
    expected, actual = (model.generate("a", max_tokens=8, temperature=0).text for model in models)
    assert actual == expected != ""


def test_a_folder_is_searched_in_any_case(tmp_path):
    llama = write_llama(tmp_path)
    (tmp_path / "gguf").mkdir()
    GGML.ModelConverter(llama).save(tmp_path / "gguf/M.GGUF")
    (tmp_path / "gguf/M.MMPROJ-F16.gguf").write_bytes(b"not the model")
    assert GGML.LanguageModel.load(tmp_path / "gguf").props.architecture == "llama"
