"""`@record`: a frozen dataclass that costs next to nothing to define.

`@dataclass(frozen=True)` compiles six methods for each class, which for a hundred classes is a third of an ordinary
check's time. Records share their methods, and leave it to mypy to refuse assignments. What the library hands to its
users, who may not run mypy, stays a frozen dataclass.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform, overload

T = TypeVar("T")
_LAYOUTS: dict[type, tuple[Callable[[Any], Any], dict[str, int]]] = {}
"""For each record with slots: what reads all its fields, and the position of each."""

if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(one, /, **changes):
        """Does what `dataclasses.replace` does, three times faster for a record with slots."""
        if (layout := _LAYOUTS.get(type(one))) is None:
            return dataclasses.replace(one, **changes)
        values = [*layout[0](one)]
        for name, value in changes.items():
            values[layout[1][name]] = value
        return type(one)(*values)


@overload
def record(cls: type[T], /) -> type[T]: ...
@overload
def record(*, eq: bool = True, kw_only: bool = False, slots: bool = False) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: Any = None, /, *, eq: bool = True, kw_only: bool = False, slots: bool = False) -> Any:
    """Takes the options of `dataclass`. With `eq=False`, a record is equal only to itself.

    Give `slots=True` to a class of which there are many: it gets a compiled `__init__`, and takes less memory.
    """

    def define(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work out a signature to put there
        cls = dataclass(cls, init=slots, eq=False, repr=False, kw_only=kw_only, slots=slots)
        if not slots:
            cls.__init__ = _initializer(cls)
        elif not kw_only and len(names := [each.name for each in fields(cls)]) > 1:
            _LAYOUTS[cls] = attrgetter(*names), {name: position for position, name in enumerate(names)}
        if "__repr__" not in vars(cls):
            cls.__repr__ = _shown
        if eq:
            names = [each.name for each in fields(cls) if each.compare]
            values = attrgetter(*names) if names else type
            cls.__eq__ = lambda one, other: values(one) == values(other) if type(one) is type(other) else NotImplemented
            cls.__hash__ = lambda one: hash(values(one))
        return cls

    return define(cls) if cls else define


def _initializer(cls: Any) -> Callable[..., None]:
    names = {each.name for each in fields(cls)}
    positional = [each.name for each in fields(cls) if not each.kw_only]
    defaults = {each.name: each.default for each in fields(cls) if each.default is not MISSING}
    factories = {each.name: each.default_factory for each in fields(cls) if each.default_factory is not MISSING}
    finish = getattr(cls, "__post_init__", None)

    def initialize(self: Any, /, *arguments: object, **named: object) -> None:
        given = dict(zip(positional, arguments, strict=False), **named)
        values = defaults | given
        for name in factories.keys() - given if factories else ():
            values[name] = factories[name]()
        if len(given) != len(arguments) + len(named) or values.keys() != names:
            raise TypeError(f"{cls.__name__} takes each of these once, and nothing else: {', '.join(sorted(names))}")
        for name, value in values.items():
            setattr(self, name, value)
        if finish:
            finish(self)

    return initialize


def _shown(one: Any) -> str:
    values = (f"{each.name}={getattr(one, each.name)!r}" for each in fields(one) if each.repr)
    return f"{type(one).__qualname__}({', '.join(values)})"
