"""The desktop app of examples/chat-app, under Xvfb. The steps are in tests/gjs/chat-app.

They leave screenshots in the folder that CHAT_APP_SCREENSHOTS names.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from fake_hub import FakeHub, read_folder
from gi.repository import GGML, Gio
from tiny_models import TEMPLATE, edit_json, write_bert, write_llama

ROOT = Path(__file__).parents[3]
APP = ROOT / "examples/chat-app"
SCENARIOS = ROOT / "tests/gjs/chat-app"
SPEECH = Path("/usr/share/pocketsphinx/test/data/librivox")
ID = "org.example.LocalChat"

pytest_plugins = ["gpu_tools"]

# Keeps the app away from the user's session and settings.
ISOLATION = {
    "ADW_DISABLE_PORTAL": "1",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "GDK_BACKEND": "x11",
    "GIO_USE_VFS": "local",
    "GSETTINGS_BACKEND": "keyfile",
    "GSK_RENDERER": "cairo",
    "GTK_A11Y": "none",
    "HF_HUB_OFFLINE": "1",
    "LC_ALL": "C.UTF-8",
}


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def call(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def display():
    need("gjs", "Xvfb", "xdotool")
    probe = "imports.gi.versions.Adw = '1'; imports.gi.Adw.MessageDialog.name"
    if subprocess.run(["gjs", "-c", probe], capture_output=True, env=bare_environment()).returncode:
        pytest.skip("GTK 4 and libadwaita 1.2 are not installed")

    # Without -r, a key repeats if xdotool is held up before it lets go.
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-r"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def bare_environment():
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    return kept | ISOLATION | {"DISPLAY": ""}


@pytest.fixture
def environment(display, tmp_path):
    need("glib-compile-schemas")
    call("glib-compile-schemas", "--strict", "--targetdir", tmp_path, APP / "data")
    homes = {f"XDG_{kind}_HOME": tmp_path / kind.lower() for kind in ("CACHE", "CONFIG", "DATA")}
    own = {"DISPLAY": display, "GSETTINGS_SCHEMA_DIR": tmp_path, "HF_HOME": tmp_path / "hf"}
    return bare_environment() | homes | own


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "<b>tiny & é"
    folder.mkdir()
    return write_llama(folder)


@pytest.fixture
def play(environment, model):
    def run(scenario, *arguments, start=model, status=0):
        command = ["gjs", "-m", SCENARIOS / "play.js", scenario, start, *arguments]
        # Python ignores SIGXFSZ, and so does the app then.
        done = call(*command, status=status, env=environment, restore_signals=False)
        assert done.stderr == ""

    return run


@pytest.fixture
def hub(environment):
    if not GGML.Download.is_supported():
        pytest.skip("downloads are not built")
    with FakeHub() as server:
        environment |= {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": "0"}
        yield server


@pytest.fixture
def stalled(hub, model, tmp_path):
    """Serves the model from a hub that stalls in the weights twice, and then makes this file."""

    def stall(request):
        request.send_file(files["model.safetensors"], cut=100_000)
        (tmp_path / "stalled").touch()
        request.stall()

    files = read_folder(model)
    hub.publish("test/tiny", files)
    hub.faults["model.safetensors"] = iter([stall, stall])
    return tmp_path / "stalled"


def test_the_parts_without_a_display(environment):
    call("gjs", "-m", SCENARIOS / "units.js", env=environment)


# One conversation


def test_chat_and_new_chat(play, model):
    play("chat", model.name)


def test_stop_while_reading_and_replying(play):
    play("stop")


def test_copy_regenerate_and_edit(play):
    play("revise")


def test_markdown_and_reasoning_also_dark_and_narrow(play, model):
    edit_json(model / "tokenizer_config.json", chat_template=TEMPLATE + "{# </think> #}")
    play("markdown")


def test_a_full_context(play, model):
    edit_json(model / "config.json", max_position_embeddings=128)
    play("fullContext")


@pytest.mark.parametrize("phase", ["loading", "reading", "replying"])
def test_closing_in_mid_run_keeps_the_message(phase, play, model, tmp_path):
    play("close", phase, model, start="")
    saved = read_saved(tmp_path)
    assert ('"text":"Hi"' in saved) == (phase != "loading")
    assert ('"text":"x' in saved) == (phase == "replying")


# Keeping conversations


def read_saved(tmp_path):
    return "".join(path.read_text() for path in tmp_path.glob(f"data/{ID}/conversations/*"))


def test_chats_and_the_model_come_back_until_they_are_deleted(play, model, tmp_path):
    play("firstDay")
    files = [*tmp_path.glob(f"data/{ID}/*/*"), *tmp_path.glob(f"cache/{ID}/*/*")]
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600] * 4

    play("secondDay", model.name, start="")
    assert sorted(path.suffix for path in files if path.exists()) == [".gguf", ".jsonl"]
    assert "Pears" not in read_saved(tmp_path)

    other = model.rename(tmp_path / "other")
    for path in tmp_path.glob(f"cache/{ID}/sessions/*"):
        path.write_bytes(b"GGUF")
    play("removedModel", other, start="")


@pytest.mark.parametrize("phase", ["reading", "replying"])
def test_a_crash(phase, play):
    play("crash", phase, status=-signal.SIGKILL)
    play("afterCrash", phase, start="")


def test_a_full_disk(play):
    need("prlimit")
    play("fullDisk")


def test_damaged_files_and_a_long_chat(play, tmp_path):
    def lines(name, count):
        reply = {"reasoning": "", "fields": "", "model": "old", "speed": 1, "notes": []}
        header = {"name": "", "modified": 1, "nTurns": count, "draft": {"text": "", "pictures": []}}
        turns = [
            {
                "message": {"text": f"{name} {i}", "pictures": []},
                "reply": reply | {"text": f"reply {i}"},
            }
            for i in range(count)
        ]
        return "".join(json.dumps(line) + "\n" for line in [header, *turns]).encode()

    folder = tmp_path / f"data/{ID}/conversations"
    folder.mkdir(parents=True)
    files = {
        "long": lines("long", 500),
        "hole": lines("hole", 3).replace(b'"hole 1"', b"\0\xff\0"),
        "cut": lines("cut", 3)[:-20],
        "empty": b"",
        "other": b'[1]\nnull\n{"message": {"text": 3}}',
    }
    for name, data in files.items():
        (folder / f"{name}.jsonl").write_bytes(data)
    play("damage")
    assert set(files.values()) < {path.read_bytes() for path in folder.iterdir()}


# Models


def test_stop_while_downloading_then_send(play, stalled):
    play("downloading", stalled, start="")


def test_closing_while_downloading(play, stalled):
    play("closeWhileDownloading", start="")


def test_choosing_and_removing_cached_models(play, hub, model, tmp_path):
    (tmp_path / "bert").mkdir()
    folders = {"one": model, "two": model, "bert": write_bert(tmp_path / "bert")}
    for name, folder in folders.items():
        hub.publish(f"test/{name}", read_folder(folder))
        cache = Gio.File.new_for_path(str(tmp_path / "hf/hub"))
        GGML.Download(f"test/{name}", endpoint=hub.url, cache_dir=cache, offline=False).fetch()
    play("cached", start="")
    left = sorted(path.name for path in tmp_path.glob("hf/hub/models--*"))
    assert left == ["models--test--bert", "models--test--two"]


def test_opening_files_good_and_bad(play, model, tmp_path):
    gguf, broken = tmp_path / "tiny.gguf", tmp_path / "<b>&broken.gguf"
    GGML.ModelConverter(model, GGML.DataType.Q8_0).save(gguf)
    broken.write_bytes(b"GGUF\3\0")
    foreign, base = (shutil.copytree(model, tmp_path / name) for name in ("foreign", "base"))
    edit_json(foreign / "config.json", model_type="unheard_of")
    edit_json(base / "tokenizer_config.json", without=["chat_template"])
    play("files", model, gguf, broken, foreign, base, start="")


def test_the_gpu_switch(gpu, play, environment):
    environment["GGML_GOBJECT_VULKAN_DEVICE"] = gpu.list_devices()[0].props.name
    play("gpu")
    environment["GGML_GOBJECT_VULKAN_DEVICE"] = "no such device"
    play("lostGpu")


# Pictures and dictation


def test_pictures(play, model, tmp_path):
    image = pytest.importorskip("PIL.Image")
    photo, other, text = (tmp_path / name for name in ("photo.jpg", "other.png", "text.png"))
    exif = image.Exif()
    exif[0x0112] = 6
    image.new("RGB", (60, 30), "red").save(photo, exif=exif)
    image.new("RGB", (21, 10), "green").save(other)
    text.write_text("no picture")
    turned = [tmp_path / f"{orientation}.jpg" for orientation in range(1, 9)]
    for path in turned:
        exif[0x0112] = int(path.stem)
        image.frombytes("RGB", (5, 3), bytes(range(0, 225, 5))).save(path, exif=exif)

    families = pytest.importorskip("vision_families")
    seeing = families.write_family("smolvlm", tmp_path / "seeing").folder
    play("pictures", photo, other, text, *turned, start=seeing)
    photo.unlink()
    unused = tmp_path / f"data/{ID}/pictures" / ("0" * 64)
    unused.touch()
    play("picturesAgain", model, start="")
    assert not unused.exists() and len(list(unused.parent.iterdir())) == 3


def test_dictation(play, hub, hub_model, environment, tmp_path):
    recording = SPEECH / "sense_and_sensibility_01_austen_64kb-0930.wav"
    names = ["app", "audioconvert", "audioresample", "audiotestsrc", "autodetect", "coreelements"]
    plugins = [
        next(Path("/usr").glob(f"lib/*/gstreamer-1.0/libgst{name}.so"), None)
        for name in [*names, "wavparse"]
    ]
    if not (recording.exists() and all(plugins)):
        pytest.skip("GStreamer or pocketsphinx-testdata is not installed")
    (tmp_path / "plugins").mkdir()
    for plugin in plugins:
        (tmp_path / "plugins" / plugin.name).symlink_to(plugin)
    environment["GST_PLUGIN_SYSTEM_PATH"] = tmp_path / "plugins"

    hub.publish("openai/whisper-base", read_folder(hub_model("openai/whisper-tiny")))
    play("dictation", recording, "he might even have been made .* himself")

    environment["GST_PLUGIN_SYSTEM_PATH"] = tmp_path / "none"
    play("withoutGStreamer", start="")


# The sources, and the installed app


def test_each_button_with_an_icon_has_a_name():
    widgets = [each for path in APP.glob("src/*/*.ui") for each in ET.parse(path).iter("object")]
    buttons = [each for each in widgets if each.get("class").endswith("Button")]
    unlabelled = [each for each in buttons if each.find("property[@name='label']") is None]
    names = [each.findtext("accessibility/property[@name='label']") for each in unlabelled]
    assert len(names) > 10 and all(names)


def test_each_source_is_bundled_and_translated():
    sources = [path for path in (APP / "src").rglob("*") if path.is_file()]
    bundled = ET.parse(APP / f"data/{ID}.gresource.xml").iter("file")
    assert {APP / "src" / file.text for file in bundled} == set(sources)
    worded = {path for path in sources if re.search(r"\b_\('|translatable=", path.read_text())}
    assert worded < {APP / line for line in (APP / "po/POTFILES").read_text().split()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """A copy of the app is installed here, with a translation of its name."""
    need("gjs", "meson", "glib-compile-resources", "msgfmt")
    folder = tmp_path_factory.mktemp("app")
    copy = shutil.copytree(APP, folder / "copy")
    (copy / "po/LINGUAS").write_text("de\n")
    (copy / "po/de.po").write_text(
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
        'msgid "Local Chat"\nmsgstr "Plauderei"\n'
    )
    call("meson", "setup", folder / "build", copy, f"--prefix={folder}/a b")
    call("meson", "install", "-C", folder / "build")
    return folder / "a b"


def test_desktop_file_metainfo_and_icons(prefix):
    need("desktop-file-validate", "appstreamcli", "gdk-pixbuf-thumbnailer")
    share = prefix / "share"
    assert call("desktop-file-validate", share / f"applications/{ID}.desktop").stdout == ""
    call("appstreamcli", "validate", "--no-net", share / f"metainfo/{ID}.metainfo.xml")
    assert "Name[de]=Plauderei" in (share / f"applications/{ID}.desktop").read_text()
    assert (share / f"locale/de/LC_MESSAGES/{ID}.mo").exists()
    for icon in (f"scalable/apps/{ID}.svg", f"symbolic/apps/{ID}-symbolic.svg"):
        call("gdk-pixbuf-thumbnailer", share / "icons/hicolor" / icon, prefix / "icon.png")


def test_the_installed_app_runs_from_its_bundle(prefix, environment, model):
    def xdotool(*arguments):
        call("xdotool", *arguments, env=environment)

    del environment["GSETTINGS_SCHEMA_DIR"]
    environment |= {"XDG_DATA_DIRS": f"{prefix}/share:/usr/share", "LANGUAGE": "de"}
    command = [prefix / "bin" / ID, model]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as app:
        try:
            xdotool(
                "search",
                "--sync",
                "--onlyvisible",
                "--name",
                "^(Local Chat|Plauderei)$",
                "windowfocus",
            )
            # The app ends only after the promise of its load is served.
            xdotool("key", "ctrl+q")
            assert (app.communicate(timeout=120)[1], app.returncode) == ("", 0)
        finally:
            app.kill()
