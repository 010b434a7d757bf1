"""Types what you say, until Ctrl-C. Usage: dictate.py MODEL [AUDIO], where MODEL is a Whisper.

With a file of audio, that stands in for the microphone.
"""

import signal
import sys

import gi

gi.require_version("GGML", "1.0")
gi.require_version("Gst", "1.0")
from gi.repository import GGML, Gio, GLib, Gst

RATE = 16000

Gst.init(None)
dictation = GGML.Dictation(GGML.SpeechModel.load(sys.argv[1]), RATE)
source = "filesrc name=file ! decodebin" if sys.argv[2:] else "autoaudiosrc"
pipeline = Gst.parse_launch(
    f"{source} ! audioconvert ! audioresample"
    f" ! audio/x-raw,format=S16LE,layout=interleaved,rate={RATE},channels=1"
    " ! appsink name=sink sync=false max-buffers=100"
)
if sys.argv[2:]:
    pipeline.get_by_name("file").set_property("location", sys.argv[2])
sink = pipeline.get_by_name("sink")
loop = GLib.MainLoop()
failures: list[str] = []


def pull() -> bool:
    # A file comes faster than it is heard, so it waits. A microphone cannot, and is an error then.
    while not sys.argv[2:] or dictation.backlog < 10:
        if not (sample := sink.emit("try-pull-sample", 0)):
            return stop() if sink.props.eos else GLib.SOURCE_CONTINUE
        buffer = sample.get_buffer()
        try:
            dictation.push_bytes(GGML.DataType.I16, buffer.extract_dup(0, buffer.get_size()))
        except GLib.Error as error:
            return stop(error)
    return GLib.SOURCE_CONTINUE


def stop(error: GLib.Error | None = None) -> bool:
    if error:
        failures.append(error.message)
    pipeline.set_state(Gst.State.NULL)
    dictation.close()
    return GLib.SOURCE_REMOVE


def show(text: str, end: str) -> None:
    erase = "\r\033[K" if sys.stdout.isatty() else ""
    print(erase + text.strip(), end=end, flush=True)


def on_heard(_dictation: GGML.Dictation, result: Gio.AsyncResult) -> None:
    try:
        dictation.listen_finish(result)
    except GLib.Error as error:
        stop(error)
    loop.quit()


dictation.connect("final-text", lambda _, text: show(text, "\n"))
if sys.stdout.isatty():
    dictation.connect("provisional-text", lambda _, text: show(text[-70:], ""))
dictation.listen_async(None, on_heard)

bus = pipeline.get_bus()
bus.add_signal_watch()
bus.connect("message::error", lambda _, message: stop(message.parse_error()[0]))
bus.connect("message::warning", lambda _, message: stop(message.parse_warning()[0]))
pipeline.set_state(Gst.State.PLAYING)
GLib.timeout_add(50, pull)
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGINT, stop)
loop.run()
sys.exit(failures[0] if failures else None)
