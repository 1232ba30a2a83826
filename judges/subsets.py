"""The providers' rules for schemas, where their SDKs are blind."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from anthropic import transform_schema

Schema = dict[str, Any]
NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def nodes(schema: Schema) -> Iterator[Schema]:
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += schema.get("anyOf", []) + schema.get("prefixItems", [])
    inner += [schema[key] for key in ("items", "additionalProperties") if key in schema]
    for child in inner:
        if isinstance(child, dict):
            yield from nodes(child)


def assert_plain_root(name: str, schema: Schema) -> None:
    assert NAME.fullmatch(name)
    assert schema["type"] == "object", name
    assert not schema.keys() & {"anyOf", "oneOf", "allOf", "enum", "const", "not"}, name


def assert_openai_strict(schema: Schema) -> None:
    for node in nodes(schema):
        assert node.keys() & {"type", "anyOf", "$ref"} and "default" not in node
        assert "$ref" not in node or len(node) == 1


def assert_anthropic_strict(schema: Schema, also_taken: Iterable[str] = ()) -> None:
    """The SDK moves what it does not support into the description, and a few things that it does."""
    taken = {"pattern", "default", *also_taken}
    for ours, theirs in zip(nodes(schema), nodes(transform_schema(schema)), strict=True):
        implied = {"type"} if ours.keys() & {"enum", "const"} else set()
        assert ours.keys() - theirs.keys() <= taken | implied, ours
        assert ours.get("additionalProperties") == theirs.get("additionalProperties"), ours


def assert_bedrock_strict(schema: Schema) -> None:
    assert_anthropic_strict(schema, ["minLength", "maxLength"])


def assert_gemini_json_schema(schema: Schema) -> None:
    supported = {"$defs", "$ref", "type", "format", "description", "enum", "items", "prefixItems"}
    supported |= {"minItems", "maxItems", "minimum", "maximum", "anyOf", "properties"}
    supported |= {"additionalProperties", "required"}
    for node in nodes(schema):
        assert node.keys() <= supported and ("$ref" not in node or len(node) == 1), node
