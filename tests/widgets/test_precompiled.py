"""Compiled templates are reused, are never stale, and are never needed."""

import shutil
import tempfile
from unittest.mock import Mock

import jinja2
import pytest

from pipeglass.widgets import markup
from pipeglass.widgets.precompiled import bytecode_cache


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def start(text, **settings):
    """An environment as a new process would make it."""
    loader = jinja2.DictLoader({"page": text})
    return jinja2.Environment(loader=loader, bytecode_cache=bytecode_cache(settings), **settings)


def rendered(environment):
    return environment.get_template("page").render(name="<b>")


def test_a_later_process_compiles_nothing():
    rendered(start("{{ name }}"))
    later = start("{{ name }}")
    later.compile = None
    assert rendered(later) == "<b>"


def test_new_text_new_settings_and_a_new_jinja_each_compile_anew(monkeypatch):
    assert rendered(start("{{ name }}")) == "<b>"
    assert rendered(start("{{ name }}!")) == "<b>!"
    assert rendered(start("{{ name }}!", autoescape=True)) == "&lt;b&gt;!"
    monkeypatch.setattr(jinja2, "__version__", "99")
    upgraded = start("{{ name }}!")
    upgraded.compile = Mock(wraps=upgraded.compile)
    rendered(upgraded)
    upgraded.compile.assert_called_once()


def test_no_result_of_our_filters_is_compiled_into_a_template():
    """Jinja works out filters of constants as it compiles, and would not notice a new filter."""
    environment, called = markup._environment.overlay(bytecode_cache=None, cache_size=0), []
    ours = environment.filters.keys() - jinja2.Environment().filters.keys()
    environment.filters = environment.filters | dict.fromkeys(ours, lambda *a: called.append(a))
    for name in environment.list_templates():
        environment.get_template(name)
    assert ours and not called


def test_templates_work_with_nowhere_to_write(tmp_path):
    running = start("{{ name }}")
    shutil.rmtree(tmp_path)
    assert rendered(running) == rendered(start("{{ name }}")) == "<b>"
