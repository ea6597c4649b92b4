"""The policy's `commands` section."""

from iffgate.util.documents import Section
from iffgate.util.records import record


@record
class Command(Section):
    """A named check: a command's exit status, a file against a JSON Schema, or an endpoint's answer."""

    run: str | None = None
    """A shell command that must exit with 0. With `url` it starts the server; with `file` it may write the file."""
    folder: str = ""
    """Where it runs, from the repository's root. The other paths start here."""
    seconds: float = 1200
    """The time limit."""
    tests: tuple[str, ...] = ()
    """Globs of the test reports that `run` writes. A test runner that iffgate knows needs none."""
    lint: tuple[str, ...] = ()
    """Globs of the lint reports that `run` writes."""
    coverage: tuple[str, ...] = ()
    """Globs of the coverage reports that `run` writes."""
    file: str | None = None
    """A JSON or YAML file that must satisfy `schema`."""
    schema: str | None = None
    """A JSON Schema for `file`, or for the body at `url`. It is read from the target branch."""
    url: str | None = None
    """An address that `run` serves. `{port}`, here and in `run`, stands for a free port."""
    status: int = 200
    """The status that `url` must answer with."""
    contains: tuple[str, ...] = ()
    """Texts that the body at `url` must hold."""
    skip: bool = False
    """Leaves out the detected command of this name."""

    def __post_init__(self) -> None:
        if not (self.run or self.file or self.skip):
            raise ValueError("run is missing: a command needs run, or file and schema, or skip")
        if self.seconds <= 0:
            raise ValueError("seconds must be more than 0")
        for key in ("folder", "file", "schema", "tests", "lint", "coverage"):
            value = getattr(self, key) or ()
            for path in [value] if isinstance(value, str) else value:
                if path.startswith("/") or ".." in path.split("/"):
                    raise ValueError(f"{key} must stay inside the repository, without a leading / or ..")
        self._validate_check()

    def _validate_check(self) -> None:
        if self.file and (self.url or not self.schema):
            raise ValueError("file needs schema, and does not go with url")
        if self.schema and not (self.file or self.url):
            raise ValueError("schema needs file or url")
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("url must start with http:// or https://")
        if not self.url and (self.contains or self.status != 200):
            raise ValueError("url is missing: status and contains describe its answer")
