"""The widget that shows a page, and renders whatever more the browser asks for."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

import anywidget
import traitlets
from IPython.display import display, update_display

from . import offline
from .markup import notice
from .page import Key, Page, State, Stopped, serialise
from .theme import asset

Address = tuple[Key, ...]
_INNER_PAGES_KEPT = 8
_CLOSED = "This view was closed."
_INTERRUPTED = '<p class="note warning">Interrupted. <button data-go="again">Try again</button></p>'


class View(anywidget.AnyWidget):
    """A page in a notebook.

    Attributes
    ----------
    selected : str
        What is selected on screen. Observe it, or set it.
    """

    _esm = asset("page.js")
    selected = traitlets.Unicode().tag(sync=True)
    _packed = traitlets.Unicode().tag(sync=True)
    _published: traitlets.List[tuple[Address, Any]] = traitlets.List().tag(sync=True)
    _saved_copy = traitlets.Unicode().tag(sync=True)

    def __init__(self, page: Page) -> None:
        self.page, self._page = page, serialise(page)
        self._inner_pages: dict[Address, Page] = {}
        self._displayed = False
        self._stop = threading.Event()
        self._publishing = threading.RLock()
        self._running: dict[tuple[Address, str], threading.Thread] = {}
        super().__init__(
            _packed=offline.packed(self._page),
            _saved_copy=f"pipeglass-{uuid4().hex}",
            selected=page.state.get("selected", ""),
        )
        self.on_msg(self._on_message)

    def to_html(self, path: str | PathLike[str] | None = None) -> str | None:
        """Write one file that works with no kernel and no network.

        Parameters
        ----------
        path : path, optional
            Where to write. Without it, the HTML is returned.
        """
        more = dict(self.page.fragments(self.page.exported))
        more |= {address[0]: content for address, content in self._published if len(address) == 1}
        data = self._packed
        if more or not data:
            fragments = list((dict(self._page["fragments"]) | more).items())
            data = offline.packed({**self._page, "fragments": fragments})
        html = offline.document(self.page, data)
        if path is None:
            return html
        Path(path).write_text(html, encoding="utf-8")
        return None

    def publish(self, key: Key, content: str | Page, scope: Address = ()) -> None:
        """Replace a fragment, on screen and in later exports."""
        address = (*scope, key)
        with self._publishing:
            others = [pair for pair in self._published if pair[0] != address]
            self._published = [*others, (address, self._serialise(address, content))]

    def refresh(self, page: Page, *, save: bool = False) -> None:
        """Swap in a page with the same body and newer fragments. The screen keeps its state.

        With `save`, it also replaces the copy that a saved notebook keeps.
        """
        self.page = page
        self._inner_pages.clear()
        self._page = serialise(page)
        self._packed = offline.packed(self._page)
        if save and self._displayed:
            copy = offline.saved_copy(page, self._packed, self._saved_copy)
            update_display(copy, display_id=self._saved_copy, raw=True)

    def close(self) -> None:
        """Stop its work and let go of its data. On screen, its saved copy takes its place."""
        if getattr(self, "comm", None) is not None:
            self._stop.set()
            super().close()
            self.page = Page(self.page.title, notice(_CLOSED))
            self._inner_pages.clear()
            self._page, self._packed, self._published = serialise(self.page), "", []

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.page.title}>"

    def _ipython_display_(self) -> None:
        if self.comm is None:
            display({"text/plain": _CLOSED}, raw=True)
            return
        # A widget does not outlive its kernel, so a second output holds a copy that does.
        bundle, metadata = self._repr_mimebundle_() or ({}, {})
        display({**bundle, "text/plain": ""}, metadata=metadata, raw=True)
        copy = offline.saved_copy(self.page, self._packed, self._saved_copy)
        display(copy, display_id=self._saved_copy, raw=True)
        self._displayed = True

    def _on_message(self, _: Any, message: dict[str, Any], __: Any) -> None:
        if "ask" in message:
            addresses = [_address(keys) for keys in message["ask"]]
            self.send(self._answers(addresses))
        elif message["do"] == "stop":
            self._stop.set()
        else:
            self._start(_address(message["scope"]), message["do"], message["state"])

    def _answers(self, addresses: list[Address]) -> dict[str, Any]:
        """The browser waits for an answer to each, so it gets one whatever happens."""
        fragments = []
        with suppress(KeyboardInterrupt):
            for address in addresses:
                fragments.append((address, self._answer(address)))
        interrupted = addresses[len(fragments) :]
        fragments += [(address, _INTERRUPTED) for address in interrupted]
        return {"fragments": fragments, "interrupted": interrupted}

    def _answer(self, address: Address) -> Any:
        try:
            return self._serialise(address, self._page_at(address[:-1]).render(address[-1]))
        except Exception as error:
            return str(notice(f"{type(error).__name__}: {error}", "error"))

    def _serialise(self, address: Address, content: str | Page) -> Any:
        if isinstance(content, Page):
            self._inner_pages[address] = content
            for old in list(self._inner_pages)[:-_INNER_PAGES_KEPT]:
                del self._inner_pages[old]
        return serialise(content)

    def _page_at(self, scope: Address) -> Page:
        if not scope:
            return self.page
        if scope not in self._inner_pages:
            page = self._page_at(scope[:-1]).render(scope[-1])
            if not isinstance(page, Page):
                raise LookupError("This part of the view has expired. Open it again.")
            self._inner_pages[scope] = page
        return self._inner_pages[scope]

    def _start(self, scope: Address, name: str, state: State) -> None:
        if (scope, name) in self._running and self._running[scope, name].is_alive():
            return
        action = self._page_at(scope).actions[name]
        if self._stop.is_set():
            self._stop = threading.Event()
        stop, stopping = self._stop, False

        def publish(key: Key, content: str | Page) -> None:
            # Raises only once, so that the action can still say that it was stopped.
            nonlocal stopping
            if stop.is_set() and not stopping:
                stopping = True
                raise Stopped
            self.publish(key, content, scope)

        def work() -> None:
            with suppress(Stopped):
                action(state, publish)

        self._running[scope, name] = threading.Thread(target=work, daemon=True)
        self._running[scope, name].start()


def _address(keys: Sequence[Sequence[str]]) -> Address:
    return tuple(map(tuple, keys))
