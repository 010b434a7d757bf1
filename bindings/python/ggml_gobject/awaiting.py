"""Makes GIO-style calls awaitable on any asyncio loop.

Plain asyncio never iterates a GMainContext. So calls start on a private one, whose descriptors
the running loop watches. Signal handlers then run on the caller's thread, and runs keep their
order, neither of which an executor would give.
"""

import asyncio
import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

from gi.repository import Gio, GLib, GObject

import _ggml_gobject


class _Driver(threading.local):
    """A thread's private context, which its asyncio loop iterates while calls are in flight."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._context = GLib.MainContext.new_with_flags(GLib.MainContextFlags.OWNERLESS_POLLING)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._calls = 0
        self._unwatch = contextlib.ExitStack()

    @contextlib.contextmanager
    def as_default(self) -> Iterator[None]:
        self._context.push_thread_default()
        try:
            yield
        finally:
            self._context.pop_thread_default()

    def add_call(self, loop: asyncio.AbstractEventLoop) -> None:
        self._calls += 1
        self._loop = loop
        self._watch()

    def remove_call(self) -> None:
        self._calls -= 1

    def _iterate(self) -> None:
        self._context.iteration(False)
        self._watch()

    def _watch(self) -> None:
        self._unwatch.close()
        loop = self._loop
        if loop is None or (self._calls == 0 and not self._context.pending()):
            self._loop = None
            return

        with self.as_default():
            descriptors, timeout_ms = _ggml_gobject.query_context()
        for descriptor, events in descriptors:
            if events & GLib.IOCondition.IN:
                loop.add_reader(descriptor, self._iterate)
                self._unwatch.callback(loop.remove_reader, descriptor)
            if events & GLib.IOCondition.OUT:
                loop.add_writer(descriptor, self._iterate)
                self._unwatch.callback(loop.remove_writer, descriptor)
        if timeout_ms >= 0:
            self._unwatch.callback(loop.call_later(timeout_ms / 1000, self._iterate).cancel)


_driver = _Driver()
# A child must not share the context's descriptor with its parent.
os.register_at_fork(after_in_child=_driver.reset)


@contextlib.contextmanager
def _cancellable_following(outer: Gio.Cancellable | None) -> Iterator[Gio.Cancellable]:
    """A task's cancellation must not reach the other calls that share the caller's cancellable."""
    inner = Gio.Cancellable()
    if outer is None:
        yield inner
        return

    handler = GObject.Object.connect(outer, "cancelled", lambda _: inner.cancel())
    try:
        if outer.is_cancelled():
            inner.cancel()
        yield inner
    finally:
        GObject.signal_handler_disconnect(outer, handler)


async def await_call(
    start: Callable[..., None],
    arguments: tuple[Any, ...],
    finish: Callable[[Gio.AsyncResult], Any],
    cancellable: Gio.Cancellable | None = None,
) -> Any:
    """Calls `start(*arguments, cancellable, callback)` and gives what `finish` returns.

    Cancelling the task cancels the call, and the await ends only once the call has.
    """
    results: list[Gio.AsyncResult] = []
    ended = asyncio.Event()
    loop = asyncio.get_running_loop()

    def on_ready(_source: object, result: Gio.AsyncResult) -> None:
        _driver.remove_call()
        results.append(result)
        if not loop.is_closed():
            ended.set()

    with _cancellable_following(cancellable) as inner:
        with _driver.as_default():
            start(*arguments, inner, on_ready)
        _driver.add_call(loop)

        try:
            await ended.wait()
        except asyncio.CancelledError:
            inner.cancel()
            while not ended.is_set():
                with contextlib.suppress(asyncio.CancelledError):
                    await ended.wait()
            results.clear()
            raise
        except GeneratorExit:
            inner.cancel()
            raise

    return finish(results.pop())
