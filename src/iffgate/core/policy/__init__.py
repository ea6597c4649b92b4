"""The policy: what a repository's maintainers have decided, read from the target branch.

These are plain dataclasses. `policy.file` checks a file against them with pydantic, which is
loaded only when there is a file. Docstrings under fields become the JSON Schema's descriptions.
"""

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from typing import Literal

from iffgate.core.facts.change import Role
from iffgate.core.policy.commands import Command
from iffgate.core.policy.github import GitHubPolicy
from iffgate.core.policy.model import ModelPolicy
from iffgate.core.verdict import Rule, Verdict, worst
from iffgate.util import globs
from iffgate.util.documents import Section
from iffgate.util.records import record

POLICY_PATHS = (".github/iffgate.yml", ".github/iffgate.yaml", ".iffgate.yml", ".iffgate.yaml")


class Level(StrEnum):
    BLOCK = "block"
    REVIEW = "review"
    NOTE = "note"
    OFF = "off"

    @classmethod
    def _missing_(cls, value: object) -> "Level | None":
        return cls.__members__.get(str(value).upper())

    @property
    def verdict(self) -> Verdict | None:
        return {Level.BLOCK: Verdict.NO, Level.REVIEW: Verdict.MAYBE, Level.NOTE: Verdict.YES}.get(self)


class Preset(StrEnum):
    DEFAULT = "default"
    STRICT = "strict"

    @classmethod
    def _missing_(cls, value: object) -> "Preset | None":
        return cls.__members__.get(str(value).upper())


@record
class Override(Section):
    """Levels for findings in some paths."""

    paths: tuple[str, ...]
    rules: Mapping[str, Level]

    def __post_init__(self) -> None:
        globs.validate(self.paths)


@record
class Agents(Section):
    """Stricter levels for changes that an agent wrote."""

    label: str | None = None
    """A pull request label that marks an agent's work, beside the built-in hints."""
    rules: Mapping[str, Level] = field(default_factory=dict)
    """Each applies only where it is stricter than the level for everyone."""


@record
class Policy(Section):
    """The policy of iffgate for one repository. Every key is optional."""

    version: Literal[1, "1"] = 1
    """The version of this file's format."""
    reviewers: tuple[str, ...] = ()
    """Logins or teams to ask on MAYBE. Without it, the code owners of the findings' files."""
    protected: tuple[str, ...] = ()
    """Paths that a change may not touch."""
    allowed: tuple[str, ...] = ()
    """If set, the only paths that a change may touch."""
    max_changed_lines: int | None = None
    """A larger change needs a person's approval. Generated files do not count."""
    min_coverage: float | None = None
    """The percentage of changed executable lines that tests must run."""
    roles: Mapping[Role, tuple[str, ...]] = field(default_factory=dict)
    """Paths by role, where the built-in guess is wrong. `docs` extends what counts as prose."""
    rules: Mapping[str, Level] = field(default_factory=dict)
    """The level of any rule. `iffgate explain` lists them."""
    overrides: tuple[Override, ...] = ()
    """Levels for some paths. The last match wins."""
    agents: Agents = field(default_factory=Agents)
    commands: Mapping[str, Command] = field(default_factory=dict)
    """Named checks for `--run`. A task's `done` block can refer to them."""
    model: ModelPolicy = field(default_factory=ModelPolicy)
    github: GitHubPolicy = field(default_factory=GitHubPolicy)
    preset: Preset = Preset.DEFAULT
    """Under `strict`, YES means that every changed part was proved. `rules` and `overrides` win over it."""

    def __post_init__(self) -> None:
        for patterns in (self.protected, self.allowed, *self.roles.values()):
            globs.validate(patterns)
        if self.max_changed_lines is not None and self.max_changed_lines < 1:
            raise ValueError("max-changed-lines must be 1 or more")
        if self.min_coverage is not None and not 0 <= self.min_coverage <= 100:
            raise ValueError("min-coverage is a percentage, from 0 to 100")

    def level(self, rule: str, path: str | None) -> Level | None:
        """The level that this policy sets for a finding; None leaves it at the rule's default."""
        for override in reversed(self.overrides):
            if path is not None and rule in override.rules and globs.matches(override.paths, path):
                return override.rules[rule]
        return self.rules.get(rule)

    def verdict_for(self, rule: Rule, path: str | None = None, found: Verdict | None = None) -> Verdict | None:
        """Returns the verdict of a finding of `rule` under this policy, or None if the rule is off.

        `found` is the verdict that the criterion gave, where the context moved it from the rule's default.
        """
        if level := self.level(rule.id, path):
            return level.verdict
        verdict = (found or rule.default) if rule.default else None
        if self.preset is Preset.STRICT and rule.strict:
            return worst([verdict or Verdict.YES, rule.strict])
        return verdict
