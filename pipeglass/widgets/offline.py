"""A page where there is no kernel: as a file, or as the copy that a saved notebook keeps."""

import json
import re
import zlib
from base64 import b64encode
from typing import Any
from uuid import uuid4

from markupsafe import Markup

from .markup import macros
from .page import Page
from .theme import asset

_ENDS_A_SCRIPT = re.compile(r"<(?=/?script|!--)", re.IGNORECASE)


def packed(data: dict[str, Any]) -> str:
    """A page as JSON that is safe inside a script. Its fragments, the bulk, are compressed."""
    fragments = json.dumps(data["fragments"], separators=(",", ":")).encode()
    small = {**data, "fragments": b64encode(zlib.compress(fragments, 4)).decode()}
    return _ENDS_A_SCRIPT.sub(r"\\u003c", json.dumps(small, separators=(",", ":")))


def _snippet(page: Page, data: str, css_class: str = "") -> Markup:
    """HTML that shows the page's picture, and the page itself wherever scripts may run."""
    return macros("offline.html").snippet(
        id=f"pipeglass-{uuid4().hex}",
        css_class=css_class,
        title=page.title,
        picture=b64encode(page.picture.encode()).decode(),
        script=Markup(asset("page.js")),
        data=Markup(data),
    )


def saved_copy(page: Page, data: str, css_class: str = "") -> dict[str, str]:
    """The output that shows a page with no kernel, or else its picture. `data` is `packed`."""
    picture = {"image/svg+xml": page.picture} if page.picture else {}
    html = str(_snippet(page, data, css_class))
    return {"text/html": html, **picture, "text/plain": page.title}


def document(page: Page, data: str) -> str:
    """A whole HTML file that needs nothing else. `data` is `packed`."""
    return str(macros("offline.html").document(page.title, _snippet(page, data)))
