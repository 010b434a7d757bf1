"""`for` and `async for` over the chunks of a reply."""

from __future__ import annotations

import contextlib
import queue
import reprlib
import threading
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, Unpack

from gi.repository import Gio, GLib, GObject

from ggml_gobject.classes import GGML, extends
from ggml_gobject.overrides.models import GenerateKeywords


class ReplyStream:
    """One turn of a session, sent when the loop starts and stopped when it is left.

    `reply` is set if the loop reaches the end.
    """

    reply: GGML.Reply | None

    def __init__(
        self, session: Any, message: str | None, outer: Any, options: dict[str, Any]
    ) -> None:
        self.reply = None
        self._session = session
        self._message = message
        self._options = options
        self._outer = outer or Gio.Cancellable()
        self._cancellable = Gio.Cancellable()

    def __repr__(self) -> str:
        return f"<GGML.ReplyStream message={reprlib.repr(self._message)} reply={self.reply!r}>"

    def stop(self) -> None:
        """Ends the loop without an error. Any thread may call this."""
        self._cancellable.cancel()

    def _send(self, suffix: str = "") -> Any:
        name, arguments = ("respond", []) if self._message is None else ("send", [self._message])
        method = getattr(self._session, name + suffix)
        return method(*arguments, cancellable=self._cancellable, **self._options)

    @contextlib.contextmanager
    def _sending(self, chunks: Any) -> Iterator[None]:
        # Python closes an abandoned async generator only later, and its chunks must not come here.
        vars(self._session).setdefault("_stream_cancellable", Gio.Cancellable()).cancel()
        self._session._stream_cancellable = self._cancellable

        handler = self._session.connect("chunk", lambda _, text: chunks.put_nowait(text))
        follower = GObject.Object.connect(self._outer, "cancelled", lambda _: self.stop())
        try:
            if self._outer.is_cancelled():
                self.stop()
            yield
        except GLib.Error as error:
            if not error.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED):
                raise
        finally:
            GObject.signal_handler_disconnect(self._outer, follower)
            self._session.disconnect(handler)

    def __iter__(self) -> Iterator[str]:
        chunks: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()

        def send() -> None:
            try:
                self.reply = self._send()
            except Exception as error:
                chunks.put(error)
            chunks.put(None)

        with self._sending(chunks):
            thread = threading.Thread(target=send, daemon=True)
            thread.start()
            try:
                while (chunk := chunks.get()) is not None and not self._cancellable.is_cancelled():
                    if isinstance(chunk, Exception):
                        raise chunk
                    yield chunk
            finally:
                self.stop()
                thread.join()

    async def __aiter__(self) -> AsyncIterator[str]:
        # Importing asyncio takes longer than loading the library, so only its users pay.
        import asyncio

        chunks: asyncio.Queue[str | None] = asyncio.Queue()
        with self._sending(chunks):
            task = asyncio.create_task(self._send("_async"))
            task.add_done_callback(lambda _: chunks.put_nowait(None))
            try:
                while (chunk := await chunks.get()) and not self._cancellable.is_cancelled():
                    yield chunk
                self.reply = await task
            finally:
                self.stop()
                await asyncio.gather(task, return_exceptions=True)


@extends("Session")
class _Session:
    def stream(
        self,
        message: str | None = None,
        options: GGML.GenerateOptions | None = None,
        cancellable: Gio.Cancellable | None = None,
        *,
        images: Iterable[Any] | None = None,
        **keywords: Unpack[GenerateKeywords],
    ) -> ReplyStream:
        """As `send()`, for use in `for` or `async for`. A new stream stops the one before.

        Without a message, it is as `respond()`.
        """
        arguments: dict[str, Any] = {"options": options, **keywords}
        if images is not None:
            arguments["images"] = images
        return ReplyStream(self, message, cancellable, arguments)
