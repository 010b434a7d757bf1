"""Slash commands, saved conversations, and line editing on a terminal."""

import contextlib
import json
import os
import signal
import stat
import termios

import pytest
from cli_tools import fail, on_terminal, run, run_json, wait_until, write_parrot
from weight_files import safetensors_bytes

gguf = pytest.importorskip("gguf")

UP, LEFT, HOME, DELETE = b"\x1b[A", b"\x1b[D", b"\x1b[H", b"\x1b[3~"
PASTE_MODE_ON, PASTE_MODE_OFF = b"\x1b[?2004h", b"\x1b[?2004l"


@pytest.fixture(scope="module")
def parrot(tmp_path_factory):
    return write_parrot(tmp_path_factory.mktemp("parrot"), b"123")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("EDITRC", raising=False)


def read_said(path="saved"):
    """What the user said in a saved conversation."""
    messages = map(json.loads, gguf.GGUFReader(path).fields["conversation.messages"].contents())
    return [message["content"] for message in messages if message["role"] == "user"]


def chat(parrot, lines, *options, **more):
    return run("chat", parrot, "-n", 3, *options, stdin="\n".join(lines).encode(), **more)


@contextlib.contextmanager
def editing(parrot, *options, **more):
    options = ["-n", 3, "--conversation", "saved", *options]
    with on_terminal("chat", parrot, *options, echoes=True, **more) as terminal:
        if PASTE_MODE_ON not in terminal.expect(b"> "):
            pytest.skip("built without libedit")
        wait_for_editor(terminal)
        yield terminal


def edits(terminal):
    return not termios.tcgetattr(terminal.fd)[3] & termios.ICANON


def wait_for_editor(terminal):
    wait_until(lambda: edits(terminal))


def say(terminal, keys, answer=b"123\r\n"):
    terminal.type(keys)
    terminal.expect(answer)
    terminal.expect(PASTE_MODE_ON)
    wait_for_editor(terminal)


def leave(terminal):
    terminal.type(b"\x04")
    assert PASTE_MODE_OFF in terminal.finish()


def test_commands_do_not_reach_the_model(parrot):
    result = chat(parrot, ["one", "/help", "/?", "/SAVE  saved ", "/bye ", "unread"])
    assert result.stdout == b"123\n"
    assert all(name in result.stderr for name in b"/image /save /load /clear /bye".split())
    assert read_said() == ["one"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("/cler", "Did you mean “/clear”?"),
        ("/bye.", "Did you mean “/bye”?"),
        ("/set system x", "/help"),
        ("/", "/help"),
        ("/save", "/save FILE"),
        ("/clear the table", "Nothing may follow"),
    ],
)
def test_a_mistyped_command_is_an_error(parrot, line, words):
    assert words in fail(2, "chat", parrot, stdin=line.encode())


def test_a_line_that_starts_with_a_path_is_a_message(parrot):
    lines = ["/etc/no-such is?", "/tmp is full", "/tmp: why?", "/a.txt", "/* c */", " /bye"]
    lines += ["/no_think Hi", '"""']
    chat(parrot, [*lines, "/save saved"])
    assert read_said() == lines


def test_saving_and_loading(parrot, tmp_path):
    uri = (tmp_path / "a b").as_uri()
    lines = ["one", "/save ~/a b", "two", "/load 'a b'", "three", f"/save {uri}"]
    chat(parrot, lines, "--system", "Be.")
    assert read_said("a b") == ["one", "three"]

    reply = run_json("generate", parrot, "four", "-n", 3, "--conversation", "a b")
    assert reply["n_reused_tokens"] > len("Be.onethree")
    assert read_said("a b") == ["one", "three", "four"]
    assert gguf.GGUFReader("a b").fields["conversation.system_prompt"].contents() == ["Be."]


@pytest.mark.parametrize("contents", [b"my notes", safetensors_bytes({})])
def test_no_other_file_is_replaced(parrot, tmp_path, contents):
    (tmp_path / "mine").write_bytes(contents)
    assert "no saved conversation" in fail(6, "chat", parrot, stdin=b"/save mine")
    assert "no saved conversation" in fail(6, "run", parrot, "x", "--conversation", "mine")
    assert (tmp_path / "mine").read_bytes() == contents
    assert "saved" in fail(3, "run", parrot, "x", "--conversation", "missing/saved")


@pytest.mark.parametrize("line", ["/clear", "/load other"])
def test_starting_over_leaves_the_file_as_it_was(parrot, line):
    chat(parrot, ["other"], "--conversation", "other")
    result = chat(parrot, ["one", line, "two"], "--conversation", "saved")
    assert b"no longer updated" in result.stderr
    assert (read_said(), read_said("other")) == (["one"], ["other"])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_chat_that_is_killed_is_still_saved(parrot, number):
    with editing(parrot) as terminal:
        say(terminal, b"one\r")
        terminal.process.send_signal(number)
        terminal.process.wait()
        assert number == signal.SIGKILL or not edits(terminal)
    with on_terminal("run", parrot, "--conversation", "saved") as terminal:
        assert b"user: one\r\nassistant: 123" in terminal.expect(b"> ")


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_editing_goes_by_characters(parrot, locale):
    with editing(parrot, env={"LC_ALL": locale}) as terminal:
        say(
            terminal,
            "xGrüe 世😀😀".encode() + b"\x7f" + LEFT * 4 + "ß".encode() + HOME + DELETE + b"\r",
        )
        say(terminal, UP + b"\t!\r")
        say(terminal, b"a b\x17c\r")
        say(terminal, b"/cler\r", b"Did you mean")
        say(terminal, b"/load nothing\r", b"No such file")
        say(terminal, b'"""a\r\r/bye\r"""\r')
        leave(terminal)
    assert read_said() == ["Grüße 世😀", "Grüße 世😀\t!", "a c", "a\n\n/bye"]


def test_pasted_lines_are_one_message(parrot):
    text = "/bye\n\tdéf f():\n\n" + "x" * 3000
    with editing(parrot) as terminal:
        for line_end in ("\r", "\n", "\r\n"):
            say(terminal, b"\x1b[200~%s\x1b[201~?\r" % text.replace("\n", line_end).encode())
        leave(terminal)
    assert read_said() == [text + "?"] * 3


def test_what_is_typed_ahead_is_kept(parrot):
    with on_terminal("chat", parrot, "-n", 3, "--conversation", "saved", echoes=True) as terminal:
        terminal.type("é\ntwo\n\x04".encode())
        terminal.finish()
    assert read_said() == ["é", "two"]


def test_ctrl_c_drops_a_line_and_then_leaves(parrot):
    with editing(parrot) as terminal:
        say(terminal, b"\x03", b"Ctrl-C again")
        terminal.type(b"draft")
        terminal.expect(b"draft")
        say(terminal, b"\x03", PASTE_MODE_OFF)
        say(terminal, b"kept\r")
        say(terminal, b"\x03", b"Ctrl-C again")
        terminal.type(b"\x03")
        assert terminal.process.wait() == -signal.SIGINT
        assert not edits(terminal)
    assert read_said() == ["kept"]


def test_editing_goes_on_after_a_shell_had_the_terminal(parrot):
    with editing(parrot) as terminal:
        terminal.type(b"ac")
        terminal.expect(b"ac")
        terminal.process.send_signal(signal.SIGSTOP)
        os.waitpid(terminal.process.pid, os.WUNTRACED)
        mode = termios.tcgetattr(terminal.fd)
        mode[3] |= termios.ICANON
        termios.tcsetattr(terminal.fd, termios.TCSANOW, mode)
        terminal.process.send_signal(signal.SIGCONT)
        terminal.expect(b"> ac")
        say(terminal, LEFT + b"b\r")
        leave(terminal)
    assert read_said() == ["abc"]


def test_history_is_kept_for_its_owner_alone(parrot, tmp_path):
    history = tmp_path / "state/ggml-gobject/history"
    chat(parrot, ["piped"])
    assert not history.parent.exists()

    with editing(parrot) as terminal:
        say(terminal, "\x1b[200~é \\n\rb\x1b[201~\r".encode())
        say(terminal, b" secret\r")
        leave(terminal)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (history, history.parent)] == [
        0o600,
        0o700,
    ]
    with editing(parrot, "--no-history") as terminal:
        say(terminal, UP + b"secret too\r")
        leave(terminal)
    assert b"secret" not in history.read_bytes()

    history.write_bytes(b"\xff\\\n" * 5000 + history.read_bytes())
    with editing(parrot) as terminal:
        say(terminal, UP + b"\r")
        leave(terminal)
    assert read_said() == ["é \\n\nb", " secret", "secret too", "é \\n\nb"]
    assert len(history.read_bytes().splitlines()) == 1001
    assert stat.S_IMODE(history.stat().st_mode) == 0o600


def test_without_the_modules_a_chat_still_works(parrot, tmp_path):
    env = {"GGML_GOBJECT_BACKEND_DIR": str(tmp_path)}
    with on_terminal("chat", parrot, "-n", 3, echoes=True, env=env) as terminal:
        terminal.type(b"Hi\n/save saved\n/bye\n")
        assert b"\x1b" not in terminal.finish()
    assert read_said() == ["Hi"]
    assert "GdkPixbuf" in fail(4, "run", parrot, "x", "--image", "a.png", env=env)
