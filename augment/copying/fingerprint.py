"""Hash a user's function, so that a corpus is never made by two versions of it."""

import functools
import hashlib
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def fingerprint(function: object) -> str:
    """Covers its code, and the user's functions and values that it refers to. Not the files that it reads."""
    return _digest(function, (), own=getattr(function, "__module__", None))


def _digest(value: object, within: tuple[int, ...], own: str | None) -> str:
    if value is None or isinstance(value, str | bytes | int | float):
        return repr(value)
    if id(value) in within:
        return "itself"
    inner = (*within, id(value))
    parts = [_digest(part, inner, own) for part in _parts(value, own)]
    # A set's order follows PYTHONHASHSEED.
    described = repr((type(value).__name__, sorted(parts) if isinstance(value, set | frozenset) else parts))
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _parts(value: Any, own: str | None) -> list[object]:
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if isinstance(value, Mapping):
        return [part for pair in value.items() for part in pair]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, ModuleType):
        source = Path(getattr(value, "__file__", None) or "")
        return [
            source.read_bytes() if _is_users(value.__name__, own) and source.is_file() else value.__name__
        ]
    if isinstance(value, FunctionType) and _is_users(value.__module__, own):
        used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
        enclosed = inspect.getclosurevars(value).nonlocals
        return [value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, used]
    if isinstance(value, type) and _is_users(value.__module__, own):
        members = (
            item for item in vars(value).items() if item[0] == "__call__" or not item[0].startswith("__")
        )
        return [value.__bases__, dict(members)]
    if isinstance(value, type | FunctionType):
        return [value.__module__, value.__qualname__, getattr(value, "__wrapped__", None)]
    if _is_users(type(value).__module__, own):
        return [type(value), getattr(value, "__dict__", None)]
    # A library's object, such as a compiled pattern or a cached function, is known by how it prints.
    return [_ADDRESS.sub("", repr(value)), getattr(value, "__wrapped__", None)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_users(module: str | None, own: str | None) -> bool:
    package = (module or "").partition(".")[0]
    if package in sys.stdlib_module_names or package == "augment":
        return False
    path = getattr(sys.modules.get(module or ""), "__file__", None) or ""
    return module == own or not path.startswith(_LIBRARIES)
