"""Downloads from a server that fails or lies."""

import asyncio
import fcntl
import itertools
import os
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest
from common_tools import fails
from download_processes import get_output, start_python, try_in_new_process
from download_tools import FILES, NAME, TOKEN, WEIGHTS, assert_fails, assert_fetches, fetch
from fake_hub import FakeHub, describe, read_folder
from gi.repository import GGML, Gio

pytestmark = pytest.mark.usefixtures("hub")

IO = Gio.IOErrorEnum
MALFORMED = GGML.Error.MALFORMED
BIG = "model.safetensors"
ENTRY = describe(BIG, WEIGHTS)


def answer(*arguments):
    return lambda request: request.reply(*arguments)


def always(*arguments):
    return itertools.repeat(answer(*arguments))


def cut_after(count):
    return lambda request: request.send_file(WEIGHTS, cut=count)


def redirect_to(server):
    return itertools.repeat(lambda r: r.reply(302, b"moved", {"Location": server.url + r.path}))


def stall_in_body(request):
    request.send_file(WEIGHTS, cut=1000)
    request.stall()


def stall(request):
    request.stall()
    request.serve()


def endless(status, headers=""):
    def send(request):
        request.wfile.write(f"HTTP/1.1 {status} X\r\n{headers}Connection: close\r\n\r\n".encode())
        while True:
            request.wfile.write(b" " * 65536)

    return send


def leave_partial(hub, data):
    hub.partial.parent.mkdir(parents=True)
    hub.partial.write_bytes(data)


def cancel_when(is_time):
    async def run():
        task = asyncio.ensure_future(GGML.Download(NAME).fetch_async())
        while not is_time() and not task.done():
            await asyncio.sleep(0.005)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(run())


def test_a_cut_connection_resumes_while_it_gets_further(hub):
    hub.faults[BIG] = iter([cut_after(1000)] * 4)
    assert_fetches()
    assert hub.headers("Range", BIG) == [None, *(f"bytes={i}000-" for i in range(1, 5))]
    assert not hub.partial.exists()


def test_a_cut_listing_is_asked_for_again(hub):
    hub.faults["/tree/"] = iter([answer(200, [ENTRY], None, 10)])
    assert_fetches()


def test_a_stall_times_out_and_resumes(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
    # On a busy machine any request may time out, so they are not counted.
    hub.faults[BIG] = itertools.repeat(
        lambda request: request.serve() if "Range" in request.headers else stall_in_body(request)
    )
    assert_fetches()
    assert next(filter(None, hub.headers("Range", BIG))) == "bytes=1000-"


@pytest.mark.parametrize(
    ("partial", "fault", "ranges"),
    [
        (WEIGHTS[:9], None, ["bytes=9-"]),
        (WEIGHTS, None, []),
        (WEIGHTS + b"x", None, [None]),
        (b"different", None, ["bytes=9-", None]),
        (WEIGHTS[:9], answer(200, WEIGHTS), ["bytes=9-"]),
        (WEIGHTS[:9], answer(416), ["bytes=9-", None]),
        (WEIGHTS[:9], answer(206, b"xx", {"Content-Range": "bytes 90-91/92"}), ["bytes=9-", None]),
    ],
    ids=["part", "whole", "long", "damaged", "range ignored", "range refused", "other range"],
)
def test_what_an_earlier_run_left(hub, partial, fault, ranges):
    leave_partial(hub, partial)
    hub.faults[BIG] = iter([fault])
    assert_fetches()
    assert hub.headers("Range", BIG) == ranges


@pytest.mark.parametrize("name", FILES)
def test_a_wrong_checksum_leaves_nothing(hub, name):
    hub.faults[name] = iter([answer(200, FILES[name][::-1])])
    assert_fails(MALFORMED, f"“{name}”: The checksum")
    assert set(read_folder(hub.folder / "blobs").values()) <= {FILES["config.json"]}
    assert_fails(IO.NOT_FOUND, "offline", offline=True)
    assert_fetches()


@pytest.mark.parametrize(
    ("place", "fault", "code", "words"),
    [
        (BIG, endless(200), MALFORMED, "more bytes"),
        (BIG, endless(404), IO.NOT_FOUND, "HTTP 404"),
        ("/tree/", endless(200), GGML.Error.LIMIT, "too large"),
        ("/tree/", answer(200, [], {"Link": '<?again>; rel="next"'}), GGML.Error.LIMIT, "pages"),
        ("/tree/", answer(200, b"[" * 1000), GGML.Error.LIMIT, "not JSON"),
        ("/tree/", answer(200, {}), MALFORMED, "no list"),
        ("/tree/", answer(200, [1]), MALFORMED, "unsafe"),
        ("/revision/", answer(200, b"<html>"), MALFORMED, "not JSON"),
        ("/revision/", answer(200), MALFORMED, "not JSON"),
        ("/revision/", answer(200, {"sha": "../" * 13 + "a"}), MALFORMED, "commit"),
        ("/revision/", answer(401), IO.PERMISSION_DENIED, "HF_TOKEN"),
        (BIG, answer(403, b"", {"X-Error-Code": "GatedRepo"}), IO.PERMISSION_DENIED, "gated"),
        (BIG, answer(429, b"", {"Retry-After": 3600}), IO.BUSY, "HTTP 429"),
        (BIG, answer(429, b"", {"RateLimit": '"resolvers";r=0;t=299'}), IO.BUSY, "300 seconds"),
        (BIG, answer(503), IO.FAILED, "HTTP 503"),
        (BIG, answer(302, b"", {"Location": BIG}), IO.TOO_MANY_LINKS, "redirects"),
        (BIG, answer(302), IO.INVALID_DATA, "no HTTP address"),
        (BIG, answer(302, b"", {"Location": "data:,x"}), IO.INVALID_DATA, "no HTTP address"),
    ],
)
def test_lasting_faults(hub, place, fault, code, words):
    hub.faults[place] = itertools.repeat(fault)
    assert_fails(code, words)
    assert not hub.partial.exists()
    assert not hub.blob.exists()


def test_passing_faults(hub):
    hub.faults["/revision/"] = iter([answer(429, b"", {"Retry-After": 0})])
    hub.faults[BIG] = iter([answer(500), endless(302, f"Location: {BIG}\r\n")])
    assert_fetches()


@pytest.mark.parametrize("limit", ['"api"; r=0; t=0', '"api";r=7;t=299'])
def test_a_rate_limit_that_soon_ends_or_is_not_spent(hub, limit):
    hub.faults["/revision/"] = iter([answer(429, b"", {"RateLimit": limit})])
    assert_fetches()


def test_a_stale_token(hub):
    def refuse_tokens(request):
        if "Authorization" not in request.headers:
            return request.serve()
        message = {"X-Error-Message": "Invalid credentials in Authorization header"}
        return request.reply(401, headers=message)

    hub.faults["/"] = itertools.repeat(refuse_tokens)
    assert_fetches(token=TOKEN)
    assert hub.headers("Authorization").count(f"Bearer {TOKEN}") == 1
    assert_fails(IO.PERMISSION_DENIED, "invalid or has expired", "org/secret", token=TOKEN)


@pytest.mark.parametrize("fault", [answer(503), answer(200, b"<html>"), stall, None])
def test_the_cache_serves_when_the_hub_does_not(hub, monkeypatch, fault):
    fetch()
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1")
    hub.faults["/"] = itertools.repeat(fault or (lambda request: request.connection.shutdown(2)))
    assert_fetches()


def test_a_broken_update_keeps_the_older_snapshot(hub):
    fetch()
    hub.publish(NAME, FILES | {BIG: b"newer"})
    hub.faults[BIG] = always(404)
    assert_fails(IO.NOT_FOUND, BIG)
    assert_fetches(offline=True)


def test_the_token_stays_with_its_origin(hub):
    with FakeHub() as other:
        other.repositories = hub.repositories
        hub.faults[BIG] = itertools.islice(redirect_to(other), 1)
        other.faults[BIG] = redirect_to(hub)
        hub.faults["config.json"] = itertools.islice(redirect_to(hub), 1)
        next_page = f"{other.url}/api/models/{NAME}/tree/main"
        hub.faults["/tree/"] = always(200, [], {"Link": f'<{next_page}>; rel="next"'})
        assert_fetches(token=TOKEN)
        assert other.headers("Authorization") == [None, None]
    assert hub.headers("Authorization", BIG) == [f"Bearer {TOKEN}", None]
    assert hub.headers("Authorization", "config.json") == [f"Bearer {TOKEN}"] * 2


def test_messages_hold_no_token_or_escape(hub):
    hub.publish(NAME, {f"{TOKEN}.gguf": b"", "\x1b[2J.gguf": b""})
    assert_fails(GGML.Error.INVALID_ARGUMENT, "?[2J.gguf\n  ***.gguf", token=TOKEN)
    assert TOKEN not in assert_fails(GGML.Error.INVALID_ARGUMENT, "token", token=f"{TOKEN}\r\nA: b")
    assert TOKEN not in assert_fails(IO.PERMISSION_DENIED, "token", "org/secret", token=TOKEN)


@pytest.fixture
def secure_hub(tmp_path):
    openssl = shutil.which("openssl") or pytest.skip("openssl is not installed")
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    options += " -addext subjectAltName=IP:127.0.0.1"
    command = [openssl, *options.split(), "-keyout", "key", "-out", "certificate"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with FakeHub(tls) as server:
        server.publish(NAME, FILES)
        yield server


def test_an_unknown_certificate_is_refused(secure_hub):
    assert_fails(IO.FAILED, "TLS", endpoint=secure_hub.url, token=TOKEN)
    assert secure_hub.requests == []


def test_https_never_leads_to_http(hub, secure_hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", secure_hub.url)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    trust = (
        "from gi.repository import Gio\n"
        f"database = Gio.TlsFileDatabase.new({str(tmp_path / 'certificate')!r})\n"
        "Gio.TlsBackend.get_default().set_default_database(database)"
    )

    def downgrade(request):
        request.reply(302, headers={"Location": hub.url + request.path})

    secure_hub.faults["model.safetensors"] = iter([downgrade])
    assert "from HTTPS to HTTP" in try_in_new_process(trust)
    assert hub.requests == []

    assert read_folder(try_in_new_process(trust)) == FILES
    assert set(secure_hub.headers("Authorization")) == {f"Bearer {TOKEN}"}


@pytest.mark.parametrize(
    "change",
    [
        *({"path": path} for path in ("../../../../x", "a/../b", "a//b", "..\\x", "", "a\0b")),
        {"path": "a/" * 600 + "b"},
        {"oid": "../" * 13 + "a"},
        {"lfs": {"oid": "../" * 21 + "a", "size": 1}},
        *({"lfs": ENTRY["lfs"] | {"size": size}} for size in (-1, 2**62, "1", 1e300)),
    ],
)
def test_a_hostile_listing_writes_nothing(hub, tmp_path, change):
    hub.faults["/tree/"] = always(200, [ENTRY | change])
    assert_fails(MALFORMED, "The server lists", patterns="*")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("count", [100_000, 100_001])
def test_the_longest_listing(hub, count):
    others = ({"path": str(i), "size": 0, "oid": "0" * 40} for i in range(count - 1))
    hub.faults["/tree/"] = always(200, [ENTRY, *others])
    if count > 100_000:
        assert_fails(GGML.Error.LIMIT, "more than 100000 files")
    else:
        assert_fetches({BIG: WEIGHTS})


def test_hostile_arguments_send_nothing(hub, tmp_path):
    paths = ["", "..", "../x", "a/../../x", str(tmp_path / "x"), "a/", "x" * 2000]
    cases = [{option: path} for option in ("name", "revision", "file_name") for path in paths]
    cases += [
        {"name": name}
        for name in ("a/b/../c", "a/b@..", "a/b:", "a--b", "a?b", "a/b\n", "a/.b", "é")
    ]
    cases += [{"endpoint": url} for url in ("", "http://", tmp_path.as_uri(), hub.url + "?a")]
    for options in cases:
        assert_fails(GGML.Error.INVALID_ARGUMENT, "is not", **options)
    assert (hub.requests, list(tmp_path.iterdir())) == ([], [])


def test_a_file_larger_than_the_disk_is_not_begun(hub):
    hub.faults["/tree/"] = always(200, [ENTRY | {"lfs": ENTRY["lfs"] | {"size": 2**46}}])
    assert_fails(IO.NO_SPACE, "no room for 70")
    assert hub.headers("Host", BIG) == []


def test_files_that_fit_only_one_by_one_are_not_begun(hub, tmp_path):
    size = shutil.disk_usage(tmp_path).free * 2 // 3
    parts = [
        ENTRY | {"path": f"m-0000{i}-of-00002.gguf", "lfs": {"oid": str(i) * 64, "size": size}}
        for i in (1, 2)
    ]
    hub.faults["/tree/"] = always(200, parts)
    assert_fails(IO.NO_SPACE, "is free")
    assert hub.headers("Host", "/resolve/") == []

    # What an earlier attempt brought needs no more room. The hub has no such file.
    (hub.folder / "blobs").mkdir()
    with (hub.folder / "blobs" / f"{'2' * 64}.incomplete").open("wb") as sparse:
        sparse.truncate(size)
    assert_fails(IO.NOT_FOUND, "m-00001")


def test_a_disk_that_fills_up_keeps_the_part(hub):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (5000, 5000))"
    assert "Cannot write" in try_in_new_process(limit)
    assert_fetches()
    assert hub.headers("Range", BIG) == [None, "bytes=5000-"]


@pytest.mark.parametrize("place", ["/revision/", "/tree/", BIG])
def test_cancel_while_the_server_is_silent(hub, place):
    hub.faults[place] = iter([stall])
    cancel_when(hub.stalled.is_set)
    assert_fetches()


def test_cancel_in_a_body_keeps_the_part(hub):
    hub.faults[BIG] = iter([stall_in_body])
    cancel_when(lambda: hub.partial.exists() and hub.partial.stat().st_size == 1000)
    assert_fetches()
    assert hub.headers("Range", BIG) == [None, "bytes=1000-"]


def test_cancel_between_attempts(hub):
    hub.faults[BIG] = always(429, b"", {"Retry-After": 60})
    cancel_when(lambda: hub.headers("Host", BIG))
    assert len(hub.headers("Host", BIG)) == 1


def test_cancel_while_hashing(hub):
    size = 2**40  # sparse, and an hour's work
    hub.faults["/tree/"] = always(200, [ENTRY | {"lfs": ENTRY["lfs"] | {"size": size}}])
    leave_partial(hub, b"")
    os.truncate(hub.partial, size)
    cancellable, download = Gio.Cancellable(), GGML.Download(NAME)
    download.connect("progress", lambda _, done, total: done and cancellable.cancel())
    with fails(IO.CANCELLED):
        download.fetch(cancellable)
    assert hub.partial.stat().st_size == size
    hub.partial.unlink()


def test_cancel_while_another_holds_the_lock(hub):
    hub.lock.parent.mkdir(parents=True)
    ticks = itertools.count()
    with hub.lock.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        cancel_when(lambda: hub.headers("Host", "config.json") and next(ticks) > 30)
    assert hub.headers("Host", BIG) == []
    assert_fetches()


def test_two_processes_transfer_once_and_huggingface_hub_waits(hub):
    utils = pytest.importorskip("huggingface_hub.utils")
    hub.faults[BIG] = iter([stall])
    code = f"""
download = GGML.Download('{NAME}')
download.connect('progress', lambda _, done, total: done or print(flush=True))
print(download.fetch().get_path())"""
    processes = [start_python(code) for _ in range(2)]
    for process in processes:
        assert os.read(process.stdout.fileno(), 1) == b"\n"
    assert hub.stalled.wait(300)
    with pytest.raises(TimeoutError), utils.WeakFileLock(hub.lock, timeout=0.05):
        pass
    hub.resume.set()
    assert [read_folder(Path(get_output(process))) for process in processes] == [FILES] * 2
    assert len(hub.headers("Host", BIG)) == 1


def test_a_cache_cleared_under_a_download_that_another_begins_again(hub):
    def clear_and_begin_again(request):
        shutil.rmtree(hub.cache)
        leave_partial(hub, WEIGHTS[:1000])
        request.serve()

    hub.faults[BIG] = iter([clear_and_begin_again])
    assert_fails(IO.NOT_FOUND, "removed from the cache")
    assert (hub.blob.exists(), hub.partial.read_bytes()) == (False, WEIGHTS[:1000])
    assert_fetches()


def test_a_file_removed_while_the_next_arrives(hub):
    def remove(request):
        (hub.folder / "snapshots" / hub.commit / "config.json").unlink()
        request.serve()

    hub.faults[BIG] = iter([remove])
    assert_fails(IO.NOT_FOUND, "“config.json”: It was removed")
    assert_fetches()


def test_a_partial_file_stays_locked_when_the_locks_are_deleted(hub):
    seen = []

    def try_to_join(request):
        shutil.rmtree(hub.cache / ".locks")
        with hub.partial.open("ab") as partial:
            try:
                fcntl.flock(partial, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                seen.append("locked")
        request.serve()

    hub.faults[BIG] = iter([try_to_join])
    assert_fetches()
    assert seen == ["locked"]
