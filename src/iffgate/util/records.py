"""`@record`: a frozen dataclass that costs next to nothing to define.

`@dataclass(frozen=True)` compiles six methods for each class, which for a hundred classes is a third of an ordinary
check's time. Records share their methods, and leave it to mypy to refuse assignments. What the library hands to its
users, who may not run mypy, stays a frozen dataclass.
"""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

T = TypeVar("T")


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
        values = defaults | {name: make() for name, make in factories.items() if name not in given} | given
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
