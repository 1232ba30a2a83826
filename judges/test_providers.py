"""Exports, judged by the providers' Python SDKs, and by their rules where an SDK is blind."""

import json
import os
import re
import subprocess
from pathlib import Path

import botocore.session
import pytest
from anthropic import transform_schema
from anthropic.types import ToolParam
from botocore.validate import validate_parameters
from google.ai import generativelanguage_v1beta as glm
from google.genai import types as genai
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from pydantic import TypeAdapter

HERE = Path(__file__).parent
LISTINGS = [
    Path(os.environ["CONTRACT_CORPUS"]) / "mcp-tools.json",
    HERE / "../tests/cases/awkward-tools.json",
    HERE / "../examples/mcp-server/tools.json",
    HERE / "odd-tools.json",
]
NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")

pytestmark = pytest.mark.parametrize("listing", LISTINGS, ids=lambda path: path.name)


def exported(listing, dialect):
    command = [Path(os.environ["CONTRACT_BIN"]) / "contract", "export", listing, "--to", dialect]
    tools = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    source = json.loads(listing.read_text())
    assert len(tools) == len(source if isinstance(source, list) else source["tools"])
    return tools


def nodes(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += schema.get("anyOf", []) + schema.get("prefixItems", [])
    inner += [schema[key] for key in ("items", "additionalProperties") if key in schema]
    for child in inner:
        if isinstance(child, dict):
            yield from nodes(child)


def assert_plain_root(name, schema):
    assert NAME.fullmatch(name)
    assert schema["type"] == "object", name
    assert not schema.keys() & {"anyOf", "oneOf", "allOf", "enum", "const", "not"}, name


def test_openai(listing):
    for tool in exported(listing, "openai-chat"):
        assert TypeAdapter(ChatCompletionFunctionToolParam).validate_python(tool) == tool
    for tool in exported(listing, "openai-responses"):
        assert TypeAdapter(FunctionToolParam).validate_python(tool) == tool
        assert_plain_root(tool["name"], tool["parameters"])
        for node in nodes(tool["parameters"]) if tool["strict"] else []:
            assert node.keys() & {"type", "anyOf", "$ref"} and "default" not in node
            assert "$ref" not in node or len(node) == 1


def assert_strict_subset(schema, also_taken):
    """The SDK moves what it does not support into the description, and a few things that it does."""
    taken = {"pattern", "default", *also_taken}
    for ours, theirs in zip(nodes(schema), nodes(transform_schema(schema)), strict=True):
        implied = {"type"} if ours.keys() & {"enum", "const"} else set()
        assert ours.keys() - theirs.keys() <= taken | implied, ours
        assert ours.get("additionalProperties") == theirs.get("additionalProperties"), ours


def test_anthropic(listing):
    tools = exported(listing, "anthropic")
    for tool in tools:
        assert TypeAdapter(ToolParam).validate_python(tool).keys() == tool.keys()
        assert_plain_root(tool["name"], tool["input_schema"])
    strict = [tool["input_schema"] for tool in tools if tool.get("strict")]
    for schema in strict:
        assert_strict_subset(schema, [])
    every = [node for schema in strict for node in nodes(schema)]
    optional = sum(
        len(node.get("properties", {})) - len(node.get("required", [])) for node in every
    )
    assert strict or listing.name == "odd-tools.json"
    assert len(strict) <= 20 and optional <= 24 and sum("anyOf" in node for node in every) <= 16


def test_bedrock(listing):
    tools = exported(listing, "bedrock")
    converse = (
        botocore.session.get_session()
        .get_service_model("bedrock-runtime")
        .operation_model("Converse")
    )
    validate_parameters({"modelId": "model", "toolConfig": {"tools": tools}}, converse.input_shape)
    for spec in (tool["toolSpec"] for tool in tools):
        assert_plain_root(spec["name"], spec["inputSchema"]["json"])
        if spec.get("strict"):
            assert_strict_subset(spec["inputSchema"]["json"], ["minLength", "maxLength"])


def test_gemini_parameters(listing):
    for declaration in exported(listing, "gemini-openapi"):
        glm.FunctionDeclaration.from_json(json.dumps(declaration))
        genai.FunctionDeclaration.model_validate(declaration)


def test_gemini_json_schema(listing):
    supported = {"$defs", "$ref", "type", "format", "description", "enum", "items", "prefixItems"}
    supported |= {"minItems", "maxItems", "minimum", "maximum", "anyOf", "properties"}
    supported |= {"additionalProperties", "required"}
    for declaration in exported(listing, "gemini"):
        genai.FunctionDeclaration.model_validate(declaration)
        assert re.fullmatch(r"[A-Za-z_][\w.:-]{0,63}", declaration["name"])
        for node in nodes(declaration["parametersJsonSchema"]):
            assert node.keys() <= supported and ("$ref" not in node or len(node) == 1), node
