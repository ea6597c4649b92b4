"""Package scripts, as npm, Yarn, pnpm, Bun and the monorepo runners start them."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from iffgate.ecosystems.javascript.workspace import workspace_packages
from iffgate.gather.checks.formats import dig, items, table, text_of
from iffgate.gather.checks.project import ProjectFiles, join, upwards
from iffgate.gather.checks.script import Runner, Script, flag_values, plain_words
from iffgate.gather.checks.shell_words import for_shell

_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd")
_PACKAGE_FLAGS = ("--filter", "-F", "--workspace", "--scope")
_EVERY_PACKAGE = {"-r", "--recursive", "--workspaces", "-ws", "workspaces"}
_VERBS = ("run", "run-script", "workspaces", "foreach", "recursive", "run-many", "affected")
_OWN_COMMANDS = ("install", "i", "ci", "add", "publish", "pack", "version", "config", "audit", "exec", "dlx", "x")


def commands_offered(project: ProjectFiles, path: str, name: str) -> Iterator[str]:
    if name == "package.json":
        yield from (f"npm run {shlex.quote(script)}" for script in table(project.data(path), "scripts"))


def _scripts(caller: Script, folder: str) -> dict[str, str]:
    return {
        name: text_of(text)
        for name, text in table(caller.project.data(join(folder, "package.json")), "scripts").items()
    }


def _run(caller: Script, folder: str, name: str, arguments: Sequence[str] = ()) -> Iterator[Script]:
    scripts, path = _scripts(caller, folder), join(folder, "package.json")
    for step in (f"pre{name}", name, f"post{name}") if name in scripts else ():
        if step in scripts:
            text = f"{scripts[step]} {' '.join(map(for_shell, arguments))}" if step == name else scripts[step]
            yield caller.then(text, caller.project.find(path, '"scripts"', f'"{step}"'), folder=folder, task=step)


def _packages(caller: Script, wanted: Sequence[str]) -> list[str]:
    """The folders of the workspace's packages, by name or by path. `!` leaves one out."""

    def named(folder: str, pattern: str) -> bool:
        name = text_of(dig(caller.project.data(join(folder, "package.json")), "name"))
        bare = pattern.strip("!{}^").removesuffix("...").removeprefix("./")
        return "$" in bare or any(
            fnmatchcase(own, bare) for own in (name, name.rpartition("/")[2], folder, posixpath.basename(folder))
        )

    folders = caller.project.cached(workspace_packages, caller.folder)
    chosen = [pattern for pattern in wanted if not pattern.startswith("!")]
    return [
        folder
        for folder in folders
        if (not chosen or any(named(folder, pattern) for pattern in chosen))
        and not any(named(folder, pattern) for pattern in wanted if pattern not in chosen)
    ]


def _package_manager(words: Sequence[str], caller: Script) -> list[Script] | None:
    program, *rest = words
    package_flags = (*_PACKAGE_FLAGS, "workspace", *(["-w"] if program == "npm" else []))
    plain = [word for word in plain_words(rest, (*_FOLDER_FLAGS, *package_flags)) if word not in (*_VERBS, "workspace")]
    if not plain or (plain[0] in _OWN_COMMANDS and "run" not in rest) or list(words[:2]) == ["bun", "test"]:
        return None
    at = rest.index(plain[0])
    name, arguments = "test" if plain[0] in ("t", "tst") else plain[0], rest[at + 1 :]
    own = rest[:at]
    if program == "npm":  # It keeps for itself the flags that stand before `--`.
        own = rest[: rest.index("--")] if "--" in rest else rest
        arguments = plain[1:] + rest[len(own) :]
    wanted = flag_values(own, *package_flags)
    start = join(caller.folder, "".join(flag_values(own, *_FOLDER_FLAGS)[:1]))
    if wanted or _EVERY_PACKAGE & set(own):
        folders = _packages(replace(caller, folder=start), wanted)
    else:
        folders = [folder for folder in upwards(start) if join(folder, "package.json") in caller.project.paths][:1]
    found = [script for folder in folders for script in _run(caller, folder, name, [a for a in arguments if a != "--"])]
    return found or ([] if "--if-present" in rest or (wanted and not folders) else None)


def _monorepo(words: Sequence[str], caller: Script) -> list[Script] | None:
    names = [*plain_words(words[1:], _PACKAGE_FLAGS), *",".join(flag_values(words, "--target", "--targets")).split(",")]
    folders = _packages(caller, flag_values(words, *_PACKAGE_FLAGS))
    return [script for name in names for folder in folders for script in _run(caller, folder, name)] or None


def _run_all(words: Sequence[str], caller: Script) -> list[Script] | None:
    patterns = [word.split()[0] for word in plain_words(words[1:]) if word.strip()]
    names = [
        name for name in _scripts(caller, caller.folder) if any(fnmatchcase(name, pattern) for pattern in patterns)
    ]
    return [script for name in names for script in _run(caller, caller.folder, name)] or None


def _concurrently(words: Sequence[str], caller: Script) -> Iterator[Script]:
    for command in plain_words(words[1:], ("-n", "--names", "-c", "-s", "--success")):
        manager, _, pattern = command.partition(":")
        text = f"run-p {shlex.quote(pattern)}" if manager in ("npm", "pnpm", "yarn") else command
        yield caller.then(text, caller.trail[-1])


def _deno(words: Sequence[str], caller: Script) -> list[Script] | None:
    plain = plain_words(words[1:], ("--cwd", "-c", "--config"))
    if len(plain) < 2 or plain[0] != "task":
        return None
    name, arguments = plain[1], words[words.index(plain[1], 2) + 1 :]
    for path in (join(caller.folder, file) for file in ("deno.json", "deno.jsonc")):
        if task := table(caller.project.data(path), "tasks").get(name):
            lines = [f"deno task {shlex.quote(text_of(need))}" for need in items(task, "dependencies")]
            lines.append(" ".join([text_of(task.get("command") if isinstance(task, dict) else task), *arguments]))
            return [caller.then(line, caller.project.find(path, '"tasks"', f'"{name}"'), task=name) for line in lines]
    return list(_run(caller, caller.folder, name, arguments)) or None


FILES = r"^(package\.json|deno\.jsonc?|pnpm-workspace\.yaml)$"
RUNNERS: dict[str, Runner] = {
    **dict.fromkeys(("npm", "yarn", "pnpm", "bun"), _package_manager),
    **dict.fromkeys(("turbo", "lerna", "nx"), _monorepo),
    **dict.fromkeys(("npm-run-all", "npm-run-all2", "run-s", "run-p"), _run_all),
    "concurrently": _concurrently,
    "deno": _deno,
}
