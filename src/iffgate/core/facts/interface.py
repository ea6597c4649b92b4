"""What a file offers to code outside the project, and how a change breaks that."""

from iffgate.util.records import record


@record(slots=True)
class Parameter:
    name: str
    type: str = ""
    """Only where another type would stop callers from compiling."""
    default: str = ""
    optional: bool = False
    by_position: bool = True
    by_name: bool = False
    """How a caller may pass it."""
    takes_rest: bool = False
    """It takes any number of further arguments."""


@record(slots=True)
class Declaration:
    """A public function, class, type, field or constant."""

    name: str
    """With the classes and modules around it, joined by dots."""
    line: int
    parameters: tuple[Parameter, ...] | None = None
    """None for what is not a function."""
    type: str = ""
    """Its type or result, only where another would stop callers from compiling."""
    promised: bool = True
    """False for a name that callers can reach but should not count on, such as one that a module imports."""
    may_inherit: bool = False
    """It is a class that can get members from another."""
    imported: bool = False
    """It is defined in another file, so its members are not listed."""


@record(slots=True)
class InterfaceChange:
    """A change to a public name that can break its callers."""

    name: str
    what: str
    """Follows the name in a sentence: "was removed"."""
    path: str
    line: int | None
    """The place at the head; no line where the file was deleted."""
