"""The names of an exported script: what it imports, and the source that it carries along."""

import ast
import builtins
import inspect
import linecache
import re
import symtable
import sys
import sysconfig
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_PACKAGE = __name__.partition(".")[0]


class ExportError(ValueError):
    """Part of a pipeline cannot be written as code."""


class NameTaken(Exception):
    """Copied source needs a name that already means something else in the script."""

    def __init__(self, name: str) -> None:
        self.name = name


class Namespace:
    """Gives each class, function and constant of a script its name, by import or by definition.

    Parameters
    ----------
    write : callable
        Turns a value into an expression, given this namespace.
    reserved : set of str
        Names that the pipeline's own imports must leave free.
    """

    def __init__(self, write: Callable[[Any, "Namespace"], str], reserved: set[str]) -> None:
        self.definitions: list[str] = []
        self._write = write
        self._reserved = reserved
        self._bound: dict[str, Any] = {}
        self._imports: dict[str, set[str]] = defaultdict(set)

    def refer(self, thing: Any) -> str:
        """The name under which the script knows a module, class or function."""
        name = getattr(thing, "__name__", "")
        if name == "<lambda>":
            raise ExportError("A lambda cannot be exported. Define the function with def.")
        if getattr(builtins, name, None) is thing:
            return name
        if inspect.ismethod(thing):
            raise ExportError(f"The method {name} cannot be exported. Wrap it in a function.")
        if not _is_copied(thing):
            while name in self._reserved or self._bound.get(name, thing) is not thing:
                name += "_"
        self._bind(name, thing)
        return name

    def import_lines(self) -> str:
        """The import statements: from __future__, the standard library, then other libraries."""
        lines = [(module, f"import {module}") for module in sorted(self._imports.get("", ()))]
        for module in sorted(filter(None, self._imports)):
            names = ", ".join(sorted(self._imports[module]))
            lines.append((module, f"from {module} import {names}"))
        groups: list[list[str]] = [[], [], []]
        for module, line in lines:
            standard = re.split(r"[. ]", module)[0] in sys.stdlib_module_names
            groups[0 if module == "__future__" else 1 if standard else 2].append(line)
        return "\n\n".join("\n".join(group) for group in groups if group)

    def _bind(self, name: str, thing: Any) -> None:
        if name in self._bound:
            if self._bound[name] is not thing:
                raise NameTaken(name)
            return
        self._bound[name] = thing
        if _is_copied(thing):
            self._copy(name, thing)
        elif address := _address(thing):
            module, original = address
            self._imports[module].add(original if original == name else f"{original} as {name}")
        else:
            self.definitions.append(f"{name} = {self._write_constant(name, thing)}")

    def _write_constant(self, name: str, value: Any) -> str:
        if inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value):
            raise ExportError(f"{name} can neither be imported nor copied into the script.")
        return self._write(value, self)

    def _copy(self, name: str, thing: Any) -> None:
        if thing.__name__ != name:
            self.definitions.append(f"{name} = {self.refer(thing)}")
            return
        self._define(_source(thing), _visible_from(thing))

    def _define(self, source: str, scope: dict[str, Any]) -> None:
        """Add source to the script, after everything that it mentions."""
        if getattr(scope.get("annotations"), "compiler_flag", None):
            self._imports["__future__"].add("annotations")
        for name in dict.fromkeys(_global_names(symtable.symtable(source, "<export>", "exec"))):
            if name not in scope or name.startswith("__"):
                continue
            try:
                self._bind(name, scope[name])
            except ExportError as error:
                # What has no literal, such as a compiled pattern, is made as its module made it.
                assignment = _assignment(name, scope)
                if assignment is None:
                    raise ExportError(f"The copied code uses {name}. {error}") from None
                self._define(assignment, scope)
        self.definitions.append(source)


def _is_copied(thing: Any) -> bool:
    """Whether `thing` is a class or function of ours or the user's, rather than a library's."""
    if not (inspect.isclass(thing) or inspect.isfunction(thing)):
        return False
    return not _is_library(thing.__module__)


def _is_library(module_name: str) -> bool:
    package = module_name.partition(".")[0]
    if package in (_PACKAGE, "__main__") or package not in sys.modules:
        return False
    file = getattr(sys.modules[package], "__file__", None)
    if file is None:
        return package in sys.stdlib_module_names
    path = Path(file)
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return bool(installed) or path.is_relative_to(sysconfig.get_path("stdlib"))


def _address(thing: Any) -> tuple[str, str] | None:
    """The shortest module to import `thing` from ("" for a top-level module), and its name."""
    name = getattr(thing, "__name__", None)
    if not isinstance(name, str):
        return None
    if inspect.ismodule(thing):
        parent, _, child = name.rpartition(".")
        return None if name.partition(".")[0] == _PACKAGE else (parent, child)
    parts = (getattr(thing, "__module__", None) or "").split(".")
    homes = [".".join(parts[: end + 1]) for end in range(len(parts))]
    # Compiled array functions do not say where they live.
    for home in [*homes, "numpy", "scipy.special"]:
        if getattr(sys.modules.get(home), "__dict__", {}).get(name) is thing:
            return home, name
    return None


def _functions(thing: Any) -> list[Any]:
    """A function, or the methods that a class defines, without their decorators."""
    members = vars(thing).values() if inspect.isclass(thing) else [thing]
    unwrapped = [inspect.unwrap(member) for member in members if callable(member)]
    return [f for f in unwrapped if inspect.isfunction(f) and f.__module__ == thing.__module__]


def _source(thing: Any) -> str:
    try:
        return textwrap.dedent(inspect.getsource(thing)).rstrip()
    except (OSError, TypeError):
        pass
    # A class made in a notebook has no file, but its methods know their cell.
    for method in _functions(thing):
        lines = linecache.getlines(method.__code__.co_filename)
        for node in ast.walk(ast.parse("".join(lines))):
            if isinstance(node, ast.ClassDef) and node.name == thing.__name__:
                first = (node.decorator_list[0] if node.decorator_list else node).lineno
                return textwrap.dedent("".join(lines[first - 1 : node.end_lineno])).rstrip()
    raise ExportError(f"The source of {thing.__name__} cannot be found. Define it in a file.")


def _visible_from(thing: Any) -> dict[str, Any]:
    """The outer names that the source of a class or function can use."""
    scope = dict(getattr(sys.modules.get(thing.__module__), "__dict__", {}))
    for function in _functions(thing):
        scope |= function.__globals__
    for function in _functions(thing):
        scope |= inspect.getclosurevars(function).nonlocals
    return {base.__name__: base for base in getattr(thing, "__bases__", ())} | scope


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced() and not symbol.is_assigned():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _global_names(child)


def _assignment(name: str, scope: dict[str, Any]) -> str | None:
    """The one statement that assigns `name` at the top of the scope's file."""
    text = "".join(linecache.getlines(scope.get("__file__", "")))
    found = [
        node
        for node in ast.parse(text).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name
    ]
    return ast.get_source_segment(text, found[0]) if len(found) == 1 else None
