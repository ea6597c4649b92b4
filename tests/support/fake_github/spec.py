"""GitHub's published descriptions of its API, as checks on a request. They come from npm, and are optional."""

import json
import re
from functools import cache
from pathlib import Path

from graphql import build_schema
from jsonschema import Draft4Validator

from tests.support.tools import NODE_MODULES

OPENAPI = NODE_MODULES / "@octokit/openapi/generated/api.github.com.json"
GRAPHQL = NODE_MODULES / "@octokit/graphql-schema/schema.graphql"


@cache
def _description():
    return json.loads(OPENAPI.read_bytes())


@cache
def served_schema():
    """The part of the GraphQL schema that the test server answers."""
    return build_schema(Path(__file__).with_name("served.graphql").read_text(encoding="utf-8"))


@cache
def published_schema():
    text = GRAPHQL.read_text(encoding="utf-8")
    return build_schema(re.sub(r'(?s)""".*?"""', "", text), assume_valid=True, no_location=True)


def violations(verb, template, query, body):
    """What is wrong with a request to the operation at `template`. Nothing, without the description."""
    if not OPENAPI.exists():
        return []
    parameters, validator = _operation(verb, template)
    found = [f"unknown parameter {name}" for name in query if name not in parameters]
    found += [
        f"{name}={value} is not allowed"
        for name, value in query.items()
        if value not in parameters.get(name, {}).get("enum", [value])
    ]
    return found + ([error.message[:300] for error in validator.iter_errors(body)] if validator else [])


@cache
def _operation(verb, template):
    operation = _description()["paths"][template][verb.lower()]
    parameters = {entry["name"]: entry["schema"] for entry in _resolved(operation.get("parameters", []))}
    body = operation.get("requestBody", {}).get("content", {}).get("application/json")
    return parameters, body and Draft4Validator(_closed(_resolved(body["schema"])))


def _resolved(node):
    """With references followed, and OpenAPI's `nullable` as JSON Schema has it."""
    if isinstance(node, list):
        return [_resolved(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        return _resolved(_description()["components"][kind][name])
    plain = {key: _resolved(value) for key, value in node.items()}
    return {"anyOf": [plain, {"type": "null"}]} if plain.get("nullable") is True else plain


def _closed(schema):
    """GitHub ignores a misspelt key. Here it is an error."""
    if "items" in schema:
        return {**schema, "items": _closed(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {name: _closed(value) for name, value in schema["properties"].items()}
    return {**schema, "properties": properties, "additionalProperties": False}
