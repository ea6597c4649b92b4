"""Checks plain data against a dataclass, with pydantic, which is loaded only when it is needed."""

from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")
_built: "dict[type, TypeAdapter[Any]]" = {}


def adapter_for(kind: type[T]) -> "TypeAdapter[T]":
    """Building an adapter takes far longer than using it, so each is built once."""
    from pydantic import TypeAdapter

    if kind not in _built:
        _built[kind] = TypeAdapter(kind)
    return _built[kind]
