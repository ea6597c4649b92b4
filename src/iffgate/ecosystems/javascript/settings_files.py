"""What a JavaScript or TypeScript settings file exports, as far as that can be told without running it."""

import re
from typing import Any

from tree_sitter import Language, Node, Parser
from tree_sitter_typescript import language_typescript

from iffgate.gather.checks.formats import UNKNOWN

MAX_STEPS = 100_000

_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "await_expression")
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}


def exported(text: str) -> Any:
    root = Parser(Language(language_typescript())).parse(text.encode(errors="replace")).root_node
    if root.has_error:
        raise ValueError("not valid JavaScript or TypeScript")
    module = _Module()
    module.run(root)
    return module.exports


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: _merged(first.get(key), value) for key, value in second.items()}
    return first + second if isinstance(first, list) and isinstance(second, list) else second


class _Module:
    """What cannot be evaluated becomes UNKNOWN followed by its code, so that two versions can still be compared."""

    def __init__(self) -> None:
        self._names: dict[str, Any] = {"module": {"exports": {}}}
        self._steps = 0

    @property
    def exports(self) -> Any:
        return self._names["module"]["exports"]

    def run(self, block: Node) -> Any:
        for statement in _parts(block):
            match statement.type:
                case "lexical_declaration" | "variable_declaration":
                    for declarator in _parts(statement):
                        name = _text(declarator.child_by_field_name("name"))
                        value = self._value(declarator.child_by_field_name("value"))
                        if name != "module":
                            self._names[name] = value
                case "export_statement":
                    self._export(statement)
                case "expression_statement":
                    self._effect(_parts(statement)[0])
                case "return_statement":
                    return self._value(next(iter(_parts(statement)), None))
        return None

    def _export(self, statement: Node) -> None:
        if any(child.type == "default" for child in statement.children):
            self._names["module"]["exports"] = self._value(_parts(statement)[-1])
        else:
            self.run(statement)

    def _effect(self, expression: Node) -> None:
        left = expression.child_by_field_name("left")
        if expression.type == "assignment_expression" and left and left.type == "member_expression":
            owner = self._value(left.child_by_field_name("object"))
            if isinstance(owner, dict):
                key = _text(left.child_by_field_name("property"))
                owner[key] = self._value(expression.child_by_field_name("right"))

    def _value(self, node: Node | None) -> Any:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise ValueError("it is too large to evaluate")
        if node is None or node.type in _CONSTANTS:
            return _CONSTANTS[node.type] if node else None
        if node.type in _WRAPPERS:
            return self._value(_parts(node)[0])
        if node.type in _FUNCTIONS:
            body = node.child_by_field_name("body")
            return self.run(body) if body and body.type == "statement_block" else self._value(body)
        evaluate = getattr(self, f"_{node.type}", None)
        value = evaluate(node) if evaluate else None
        return UNKNOWN + _text(node)[:200] if value is None else value

    def _string(self, node: Node) -> str:
        return re.sub(r"\\(.)", r"\1", _text(node)[1:-1])

    _template_string = _string

    def _regex(self, node: Node) -> str:
        return _text(node.child_by_field_name("pattern"))

    def _number(self, node: Node) -> float | None:
        try:
            return float(_text(node))
        except ValueError:
            return None

    def _unary_expression(self, node: Node) -> float | None:
        return self._number(node)

    def _identifier(self, node: Node) -> Any:
        return self._names.get(_text(node))

    def _member_expression(self, node: Node) -> Any:
        if _text(node) == "process.env.CI":
            return True
        owner = self._value(node.child_by_field_name("object"))
        return owner.get(_text(node.child_by_field_name("property"))) if isinstance(owner, dict) else None

    def _ternary_expression(self, node: Node) -> Any:
        """The value that CI sees."""
        condition = _text(node.child_by_field_name("condition"))
        if "CI" not in condition:
            return None
        negated = condition.startswith("!") and not condition.startswith("!!")
        return self._value(node.child_by_field_name("alternative" if negated else "consequence"))

    def _array(self, node: Node) -> list[Any]:
        values: list[Any] = []
        for part in _parts(node):
            value = self._value(_parts(part)[0] if part.type == "spread_element" else part)
            values += value if part.type == "spread_element" and isinstance(value, list) else [value]
            self._steps += len(values) // 100
        return values

    def _object(self, node: Node) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for part in _parts(node):
            if part.type == "pair":
                key = part.child_by_field_name("key")
                name = self._string(key) if key and key.type == "string" else _text(key)
                values[name] = self._value(part.child_by_field_name("value"))
            elif part.type == "shorthand_property_identifier":
                values[_text(part)] = self._names.get(_text(part), UNKNOWN)
            elif part.type == "spread_element":
                spread = self._value(_parts(part)[0])
                values |= spread if isinstance(spread, dict) else {UNKNOWN: spread}
        return values

    def _call_expression(self, node: Node) -> Any:
        """Settings helpers (`defineConfig`, `mergeConfig`, `tseslint.config`) hand back what they are given."""
        function = _text(node.child_by_field_name("function")).rpartition(".")[2]
        arguments = [self._value(argument) for argument in self._arguments(node)]
        if function == "globalIgnores":
            return {"ignores": arguments[0] if arguments else []}
        known = [argument for argument in arguments if isinstance(argument, dict | list)]
        if not known:
            return None
        if "merge" in function.lower() or function == "assign":
            merged: Any = {} if len(known) == len(arguments) else {UNKNOWN: function}
            for argument in known:
                merged = _merged(merged, argument)
            return merged
        return arguments if len(arguments) > 1 else known[0]

    def _arguments(self, call: Node) -> list[Node]:
        parts = _parts(call.child_by_field_name("arguments"))
        return [_parts(part)[0] if part.type == "spread_element" else part for part in parts]


PARSERS = {r"\.[cm]?[jt]s$": exported}
