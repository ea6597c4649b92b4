"""Lists every name that a program, workflow or policy can rely on. Run it to add new names to surface.txt."""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import click
import yaml

import iffgate
from iffgate.cli import _group
from iffgate.core.policy.file import json_schema
from iffgate.core.verdict import ModelCall
from iffgate.judge.criteria import all_criteria
from iffgate.judge.gate import all_rules
from tests.support.tools import ROOT

PROMISED = Path(__file__).with_name("surface.txt")


def library():
    for thing in (*(getattr(iffgate, name) for name in iffgate.__all__), ModelCall):
        name = thing.__name__
        yield f"library {name}"
        if inspect.isfunction(thing):
            for index, parameter in enumerate(inspect.signature(thing).parameters.values()):
                position = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{index}: "
                yield f"library {name}({position}{parameter.name})"
        else:
            members = [field.name for field in fields(thing)] if is_dataclass(thing) else []
            yield from (f"library {name}.{member}" for member in {*members, *vars(thing)} if member[0] != "_")


def commands(command=_group.iffgate, words="command iffgate"):
    yield words
    for parameter in command.params:
        choices = [f" {choice}" for choice in getattr(parameter.type, "choices", ())] or [""]
        yield from (f"{words} {flag}{choice}" for flag in parameter.opts if flag[0] == "-" for choice in choices)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{words} {name}")


def actions():
    for path in ("action.yml", "run/action.yml"):
        action = yaml.safe_load((ROOT / path).read_text(encoding="utf-8"))
        yield from (f"{path} {kind} {name}" for kind in ("inputs", "outputs") for name in action.get(kind, ()))


def policy():
    schema = json_schema(())
    for section, definition in {"Policy": schema, **schema["$defs"]}.items():
        yield from (
            f"policy {section}.{key}" for key in (*definition.get("properties", ()), *definition.get("enum", ()))
        )
    yield from (f"rule {rule}" for rule in all_rules())
    yield from (f"criterion {criterion.id}" for criterion in all_criteria())


def surface():
    return {*library(), *commands(), *actions(), *policy()}


def promised():
    return set(PROMISED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    PROMISED.write_text("".join(f"{name}\n" for name in sorted(promised() | surface())), encoding="utf-8")
