"""The desktop app of examples/chat-app, under Xvfb. The steps are in tests/gjs/chat-app."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from fake_hub import FakeHub, read_folder
from gi.repository import GGML
from tiny_models import TEMPLATE, edit_json, write_llama

ROOT = Path(__file__).parents[3]
ID = "org.example.LocalChat"

# Keeps the app away from the user's session and settings.
ISOLATION = {
    "ADW_DISABLE_PORTAL": "1",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "GDK_BACKEND": "x11",
    "GIO_USE_VFS": "local",
    "GSETTINGS_BACKEND": "memory",
    "GSK_RENDERER": "cairo",
    "GTK_A11Y": "none",
    "HF_HUB_OFFLINE": "1",
    "LC_ALL": "C.UTF-8",
}


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def display():
    need("gjs", "Xvfb", "xdotool")
    probe = "imports.gi.versions.Adw = '1'; imports.gi.Adw.MessageDialog.name"
    if subprocess.run(["gjs", "-c", probe], capture_output=True, env=bare_environment()).returncode:
        pytest.skip("GTK 4 and libadwaita 1.2 are not installed")

    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def bare_environment():
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    return kept | ISOLATION | {"DISPLAY": ""}


@pytest.fixture
def environment(display, tmp_path):
    homes = dict.fromkeys(["HF_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path / "home"))
    return bare_environment() | homes | {"DISPLAY": display}


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "<b>tiny & é"
    folder.mkdir()
    write_llama(folder)
    return folder


@pytest.fixture
def play(environment, model):
    def run(scenario, argument="", path=model):
        script = ROOT / "tests/gjs/chat-app/scenarios.js"
        assert call("gjs", "-m", script, scenario, path, argument, env=environment).stderr == ""

    return run


@pytest.fixture
def stalled(environment, model, tmp_path):
    """Serves the model from a hub that stalls in the weights twice, and then makes this file."""
    if not GGML.Download.is_supported():
        pytest.skip("downloads are not built")

    def stall(request):
        request.send_file(files["model.safetensors"], cut=100_000)
        (tmp_path / "stalled").touch()
        request.stall()

    files = read_folder(model)
    with FakeHub() as hub:
        hub.publish("test/tiny", files)
        hub.faults["model.safetensors"] = iter([stall, stall])
        environment |= {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0"}
        yield tmp_path / "stalled"


def test_chat_and_new_chat(play):
    play("chat")


def test_chat_with_a_gguf_file(play, model, tmp_path):
    GGML.ModelConverter(model, GGML.DataType.Q8_0).save(tmp_path / "tiny.gguf")
    play("chat", path=tmp_path / "tiny.gguf")


def test_stop_while_loading_reading_and_replying_then_send(play):
    play("stop")


def test_stop_while_downloading_then_send(play, stalled):
    play("download", stalled)


@pytest.fixture
def broken(tmp_path):
    path = tmp_path / "<b>&broken.gguf"
    path.write_bytes(b"GGUF\3\0")
    return path


def test_choosing_a_file_and_a_folder(play, broken):
    play("choose", broken)


def test_a_reply_that_loops_gets_a_note(play):
    play("loop")


def test_reasoning_is_shown_apart(play, model):
    edit_json(model / "tokenizer_config.json", chat_template=TEMPLATE + "{# </think> #}")
    play("reasoning")


def test_errors_and_a_full_context(play, model, broken):
    edit_json(model / "config.json", max_position_embeddings=128)
    play("errors", broken)


@pytest.mark.parametrize("phase", ["downloading", "loading", "reading", "replying"])
def test_closing_in_mid_run(phase, play, request):
    if phase == "downloading":
        request.getfixturevalue("stalled")
    play("close", phase)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    need("gjs", "meson", "glib-compile-resources")
    folder = tmp_path_factory.mktemp("app")
    call("meson", "setup", folder / "build", ROOT / "examples/chat-app", f"--prefix={folder}/a b")
    call("meson", "install", "-C", folder / "build")
    return folder / "a b"


def test_desktop_file_metainfo_and_icons(prefix):
    need("desktop-file-validate", "appstreamcli", "gdk-pixbuf-thumbnailer")
    share = prefix / "share"
    assert call("desktop-file-validate", share / f"applications/{ID}.desktop").stdout == ""
    call("appstreamcli", "validate", "--no-net", share / f"metainfo/{ID}.metainfo.xml")
    for icon in (f"scalable/apps/{ID}.svg", f"symbolic/apps/{ID}-symbolic.svg"):
        call("gdk-pixbuf-thumbnailer", share / "icons/hicolor" / icon, prefix / "icon.png")


def test_the_installed_app_runs_from_its_bundle(prefix, environment, model):
    def xdotool(*arguments):
        call("xdotool", *arguments, env=environment)

    command = [prefix / "bin" / ID, model]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as app:
        try:
            xdotool("search", "--sync", "--onlyvisible", "--name", "^Local Chat$", "windowfocus")
            # The app ends only after the promise of its load is served.
            xdotool("key", "ctrl+q")
            assert (app.communicate(timeout=120)[1], app.returncode) == ("", 0)
        finally:
            app.kill()
