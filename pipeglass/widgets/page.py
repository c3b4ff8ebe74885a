"""A page: what Python renders and one small script switches between.

A page has a *state*, a dictionary of strings, and its HTML refers to it by these attributes.
``{name}`` stands for a value of the state; literal values are percent-encoded, which the template
helpers `sets`, `slot` and the filter `encoded` do. A *condition* is ``a=1|2 b!=x c<3, d>4``, where
a bar separates alternatives, a space means "and" and a comma means "or".

============================  ======================================================================
``data-set="a=1&b={c}"``      A click changes the state. While the first pair holds, the element has
                              the class ``on``, and its ``aria-pressed``, if it has one, is true.
``data-domain="l r b t"``     With ``data-set``: ``{x}`` and ``{y}`` are the click, on these scales.
``data-bind="a"``             An input that edits the state; with ``data-field="f"``, one field of a
                              JSON object held there.
``data-text="a"``             Shows a value of the state.
``data-when="condition"``     Hidden unless the condition holds.
``data-disable="condition"``  Disabled while it holds.
``data-mark="c:condition"``   Has the class ``c`` while it holds.
``data-slot="part/{a}/b"``    Shows the fragment with that key. If it was not prepared, the kernel
                              is asked. ``data-else`` names a stand-in; ``data-offline`` is the HTML
                              to show where there is no kernel.
``data-columns="key key"``    A table that is put together from fragments, one for each column.
``data-rows="key key"``       An element that is put together from fragments, one after another.
``data-go="next"``            Walks the scenes: ``back``, ``next`` or ``play``. ``again`` asks anew
                              for what a kernel interrupt cut short, as any change of state does.
``data-do="action"``          Runs one of the page's actions in the kernel; ``stop`` ends it.
``data-filter="a"``           Hides the list items that do not contain that value of the state.
``data-light="p q"``          Lights the elements whose ``data-part`` names are all among these.
``data-reveal``               A pane that scrolls to its selected button.
============================  ======================================================================

The script keeps ``live``, ``playing`` and ``last`` (the last scene is shown) at "yes" or "".
``selected`` is synchronised with the widget's trait of that name.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .theme import stylesheet

Key = tuple[str, ...]
State = Mapping[str, str]
# Replaces a fragment, on screen and in later exports. In an action it raises once Stop is pressed.
Publish = Callable[[Key, "str | Page"], None]


class Stopped(BaseException):
    """Stop was pressed. Like an interrupt, it passes through ``except Exception``."""


@dataclass(frozen=True)
class Page:
    """Everything that a view shows, and how to render what it does not hold yet.

    Attributes
    ----------
    title, body
        The page's name, and its HTML.
    picture
        A standalone SVG, shown wherever scripts do not run.
    state
        The state to start in.
    parts
        The fragment ``(name, *arguments)`` is ``parts[name](*arguments)``: HTML, or a whole page.
    prepared
        The fragments that come with the page, so that they never wait for the kernel.
    exported
        More fragments, rendered only for a file, where there is no kernel to ask.
    scenes
        For each value of ``mode``, the changes of state that ``step`` numbers from 0.
    resets
        When the named value changes, the listed ones go back to how they started.
    actions
        Long work. Each runs in a thread of its own, and publishes its progress and its result.
    styles
        Files in ``static/`` to use besides ``page.css``.
    pace
        Seconds for which Play shows each scene.
    """

    title: str
    body: str
    picture: str = ""
    state: State = field(default_factory=dict)
    parts: Mapping[str, Callable[..., "str | Page"]] = field(default_factory=dict)
    prepared: Sequence[Key] = ()
    exported: Sequence[Key] = ()
    scenes: Mapping[str, Sequence[State]] = field(default_factory=dict)
    resets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    actions: Mapping[str, Callable[[State, Publish], None]] = field(default_factory=dict)
    styles: tuple[str, ...] = ()
    pace: float = 2.0

    def render(self, key: Key) -> "str | Page":
        """The fragment with this key."""
        return self.parts[key[0]](*key[1:])

    def fragments(self, keys: Sequence[Key]) -> list[tuple[Key, Any]]:
        """Those fragments, as the script takes them."""
        return [(key, serialise(self.render(key))) for key in dict.fromkeys(keys)]


def serialise(content: "str | Page") -> Any:
    """A fragment or a page as plain data."""
    if isinstance(content, str):
        return str(content)
    return {
        "body": content.body,
        "css": stylesheet(content.styles),
        "state": dict(content.state),
        "scenes": dict(content.scenes),
        "resets": dict(content.resets),
        "fragments": content.fragments(content.prepared),
        "pace": content.pace,
    }
