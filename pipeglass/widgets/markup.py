"""The Jinja environment. Everything is escaped unless it is already markup."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..explain.words import counted
from .formats import number
from .precompiled import bytecode_cache
from .theme import FONT, LIGHT

_SETTINGS: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
_quoted = lru_cache(maxsize=1024)(quote)


def encoded(value: object) -> str:
    """A value as it is written in a condition, a change or a key."""
    return _quoted(str(value), safe="")


def escaped(lines: Sequence[str]) -> list[str]:
    """Lines of text as HTML, several times sooner than one by one."""
    return str(escape("\n".join(lines))).split("\n") if lines else []


def sets(**change: object) -> Markup:
    """The attribute that makes a click set these literal values."""
    pairs = "&".join(f"{name}={encoded(value)}" for name, value in change.items())
    return Markup(f'data-set="{pairs}"')


def slot(*key: object) -> str:
    """A literal key, as `data-slot` takes it."""
    return "/".join(map(encoded, key))


_environment = Environment(
    loader=PackageLoader(__package__),
    bytecode_cache=bytecode_cache(_SETTINGS),
    auto_reload=False,
    undefined=StrictUndefined,
    **_SETTINGS,
)
_environment.globals.update(sets=sets, slot=slot, colour=LIGHT, font=FONT)
_environment.filters.update(encoded=encoded, number=number, counted=counted)


def render(template: str, /, **context: Any) -> Markup:
    """A whole file of ``templates/``."""
    return Markup(_environment.get_template(template).render(context))


@cache
def macros(template: str) -> Any:
    """The macros of a file of ``templates/``, to call as functions."""
    return _environment.get_template(template).module


def notice(text: str, tone: str = "") -> Markup:
    """A sentence in place of a panel: plain, or with the tone "warning" or "error"."""
    return Markup('<p class="{}">{}</p>').format(f"note {tone}" if tone else "empty", text)
