"""Confines a test that nobody has read: bubblewrap on Linux, sandbox-exec on macOS.

Everywhere it gets an empty home and no secrets in its environment. In a sandbox it also has no network, cannot read
the user's home (toolchains aside), and can write only to the scratch folders.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from iffgate.gather.challenge.style import all_styles
from iffgate.gather.model.redact import is_secret_file, redact
from iffgate.util import process
from iffgate.util.records import record
from iffgate.util.scratch import remove
from iffgate.util.text import one_line

_SECRET_VARIABLE = re.compile(r"(?i)token|secret|passw|credential|cookie|auth(?!or)|(^|_)(key|pat|dsn)s?(_|$)|apikey")
_USER_FOLDER_VARIABLE = re.compile(r"XDG_\w+_(HOME|DIR)|DBUS_\w+")
_TOOL_CREDENTIALS = (".npmrc", ".envrc", "credentials.toml", "credentials.json")
# Other users' files, other programs' temporary files, and the sockets of services such as Docker.
_PRIVATE_FOLDERS = ("/home", "/root", "/Users", "/tmp", "/var/tmp", "/run")
_BUBBLEWRAP = (
    *("--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
)


@record
class Access:
    """What a confined command may see and change. A later field wins over an earlier one."""

    hidden: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    read_only: Sequence[Path] = ()
    masked: Sequence[Path] = ()
    """Single files that cannot be read."""


def why_no_sandbox() -> str:
    """Tries the system's sandbox. Returns why it cannot be used, or "" if it works."""
    prefix = _prefix(Access())
    if not shutil.which(prefix[0]):
        return "sandbox-exec is not installed" if sys.platform == "darwin" else "bubblewrap is not installed"
    tried = process.run([*prefix, "/bin/sh", "-c", ":"], Path("/"), seconds=30)
    return "" if tried.exit_code == 0 else f"{prefix[0]} does not work here: {one_line(tried.problem or tried.output)}"


@dataclass
class Confinement:
    """Rewrites a command and its environment so that it runs confined."""

    tree: Path
    """The scratch tree."""
    reports: Path
    checkouts: Sequence[Path]
    """Folders that the project's tools need to read."""
    tracked: frozenset[str]
    """The files that git holds. They are no secret from the change's author."""
    own: Path
    """An empty folder, for the command's home, its temporary files and copies of build folders."""
    sandboxed: bool

    def __call__(self, command: Sequence[str], environment: dict[str, str]) -> tuple[Sequence[str], dict[str, str]]:
        environment = _with_caches_named(environment)
        toolchains = sorted(set(_toolchains(environment, self.checkouts)))
        self._renew_home(toolchains)
        for name in self._secret_files:
            if (self.tree / name).parent.resolve().is_relative_to(self.tree):
                remove(self.tree / name)
        prefix = _prefix(self._access(toolchains)) if self.sandboxed else []
        return [*prefix, *command], self._environment(environment)

    @cached_property
    def _secret_files(self) -> list[str]:
        """Files such as `.env` that git ignores, and that were copied into the scratch tree for the project's tests."""
        found = []
        for folder, subfolders, files in os.walk(self.tree):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            found += [Path(folder, name) for name in files if _holds_secrets(name)]
        return sorted({file.relative_to(self.tree).as_posix() for file in found} - self.tracked)

    def _renew_home(self, toolchains: Sequence[Path]) -> None:
        """Makes an empty home with links to the toolchains, since many tools look for themselves there."""
        for name in ("home", "tmp"):
            remove(self.own / name)
            (self.own / name).mkdir()
        in_home = [folder for folder in toolchains if folder.is_relative_to(Path.home())]
        for folder in in_home:
            if not any(outer in folder.parents for outer in in_home):
                link = self.own / "home" / folder.relative_to(Path.home())
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(folder)

    def _environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        environment = {name: value for name, value in inherited.items() if not _is_private(name, value)}
        environment |= {"HOME": str(self.own / "home"), "TMPDIR": str(self.own / "tmp")}
        for style in all_styles():
            environment |= style.variables
            environment |= {
                name: self._copy_of(inherited[name], name) for name in style.copied_caches if name in inherited
            }
        return environment

    def _copy_of(self, folder: str, name: str) -> str:
        """A test must not write to a build folder that later runs use outside the sandbox."""
        copy = self.own / "builds" / name
        if not os.path.lexists(copy) and Path(folder).is_dir():
            shutil.copytree(folder, copy, symlinks=True)
        return str(copy)

    def _access(self, toolchains: Sequence[Path]) -> Access:
        (self.own / "builds").mkdir(exist_ok=True)
        secrets = [checkout / name for checkout in self.checkouts for name in (".git/config", *self._secret_files)]
        for folder in filter(Path.is_dir, toolchains):
            secrets += [file for file in folder.glob("*") if _holds_secrets(file.name)]
        return Access(
            hidden=_private_folders(),
            readable=[*toolchains, *filter(Path.exists, self.checkouts)],
            writable=[self.tree, self.reports, self.own / "home", self.own / "tmp", self.own / "builds"],
            # iffgate runs git here afterwards, outside the sandbox, and git runs what its settings name.
            read_only=[self.tree / ".git"],
            masked=[file.resolve() for file in secrets if file.is_file()],
        )


def _with_caches_named(environment: Mapping[str, str]) -> dict[str, str]:
    """Returns the environment with each read-only cache named, since a tool would look for it in the new home."""
    usual = Path(environment.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if sys.platform == "darwin":
        usual = Path.home() / "Library/Caches"
    caches = {variable: usual / name for style in all_styles() for variable, name in style.read_only_caches.items()}
    return {**{variable: str(folder) for variable, folder in caches.items() if folder.is_dir()}, **environment}


def _holds_secrets(name: str) -> bool:
    return is_secret_file(name) or name in _TOOL_CREDENTIALS


def _is_private(name: str, value: str) -> bool:
    """Tells whether a variable holds a secret, or leads to the user's own folders."""
    if _SECRET_VARIABLE.search(name) or _USER_FOLDER_VARIABLE.fullmatch(name):
        return True
    return not value.startswith("/") and redact(value) != value


def _private_folders() -> list[Path]:
    named = (*_PRIVATE_FOLDERS, Path.home(), tempfile.gettempdir())
    folders = {Path(folder).resolve() for folder in named} - {Path("/")}
    return sorted(filter(Path.is_dir, folders))


def _toolchains(environment: Mapping[str, str], checkouts: Sequence[Path]) -> Iterator[Path]:
    """Yields the folders of programs and packages that would be hidden with the private folders."""
    private = _private_folders()
    candidates = []
    for style in all_styles():
        candidates += [Path.home() / name for name in style.home_folders]
        variables = (*style.folder_variables, *style.read_only_caches)
        candidates += [Path(environment[name]) for name in variables if name in environment]
        if style.package_folder:
            candidates += [above / style.package_folder for checkout in checkouts for above in checkout.parents]
    for name, value in environment.items():
        if name.endswith("PATH"):
            candidates += [_installation(Path(entry)) for entry in value.split(os.pathsep) if entry.startswith("/")]
    for entry in os.get_exec_path(environment):
        if entry.startswith("/") and Path(entry).parts[1:2] not in (("usr",), ("bin",), ("sbin",)):
            candidates += _linked_installations(Path(entry))
    for folder in candidates:
        is_hidden = any(outer in folder.parents for outer in private)
        holds_private = any(inner.is_relative_to(folder) for inner in private)
        if is_hidden and not holds_private and os.access(folder, os.R_OK):
            yield folder


def _installation(folder: Path) -> Path:
    """Returns the folder that a `bin` folder belongs to, unless that holds the user's own files too."""
    is_shared = folder.parent in (Path.home(), Path.home() / ".local")
    return folder.parent if folder.name in ("bin", "shims") and not is_shared else folder


def _linked_installations(folder: Path) -> Iterator[Path]:
    """Yields the installations that the links in a folder lead to, such as a virtual environment's interpreter."""
    for program in filter(Path.is_symlink, folder.glob("*")):
        for target in (Path(os.path.normpath(folder / program.readlink())), Path(os.path.realpath(program))):
            yield _installation(target.parent)


def _prefix(access: Access) -> list[str]:
    return _sandbox_exec(access) if sys.platform == "darwin" else _bubblewrap(access)


def _bubblewrap(access: Access) -> list[str]:
    words = ["bwrap", *_BUBBLEWRAP]
    for folder in access.hidden:
        words += ["--tmpfs", str(folder)]
    for folder in _outermost(access.readable):
        if any(hidden in folder.parents for hidden in access.hidden):
            words += ["--ro-bind", str(folder), str(folder)]
    for option, folders in (("--bind", access.writable), ("--ro-bind", access.read_only)):
        for folder in folders:
            words += [option, str(folder), str(folder)]
    for file in access.masked:
        words += ["--ro-bind", os.devnull, str(file)]
    return [*words, "--"]


def _outermost(folders: Sequence[Path]) -> list[Path]:
    return sorted({folder for folder in folders if not any(outer in folder.parents for outer in folders)})


def _sandbox_exec(access: Access) -> list[str]:
    """In such a profile, the last rule that matches decides."""

    def rules(action: str, paths: Sequence[Path]) -> list[str]:
        return [f"({action} (subpath {json.dumps(str(path.resolve()), ensure_ascii=False)}))" for path in paths]

    profile = [
        "(version 1) (allow default) (deny network*) (deny file-write*) (deny appleevent-send) (deny lsopen)",
        '(deny mach-lookup (global-name "com.apple.SecurityServer"))',  # the keychain
        *rules("deny file-read-data", access.hidden),
        *rules("allow file-read-data", [*access.readable, *access.writable]),
        *rules("allow file-write*", [*access.writable, Path("/dev")]),
        *rules("deny file-write*", access.read_only),
        *rules("deny file-read-data", access.masked),
    ]
    return ["sandbox-exec", "-p", "\n".join(profile)]
