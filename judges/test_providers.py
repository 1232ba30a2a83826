"""Exports, judged by the providers' Python SDKs, and by their rules where an SDK is blind."""

import json
import re

import ollama
import pytest
from google.ai import generativelanguage_v1beta as glm
from google.genai import types as genai

import sdks
import subsets
from programs import LISTINGS, exported
from subsets import assert_plain_root, nodes

pytestmark = pytest.mark.parametrize("listing", LISTINGS, ids=lambda path: path.name)


def test_openai(listing):
    sdks.openai_chat([], {"tools": exported(listing, "openai-chat")})
    tools = exported(listing, "openai-responses")
    sdks.openai_responses([], {"tools": tools})
    for tool in tools:
        assert_plain_root(tool["name"], tool["parameters"])
        if tool["strict"]:
            subsets.assert_openai_strict(tool["parameters"])


def test_anthropic(listing):
    tools = exported(listing, "anthropic")
    sdks.anthropic([], {"tools": tools})
    for tool in tools:
        assert_plain_root(tool["name"], tool["input_schema"])
    strict = [tool["input_schema"] for tool in tools if tool.get("strict")]
    for schema in strict:
        subsets.assert_anthropic_strict(schema)
    every = [node for schema in strict for node in nodes(schema)]
    optional = sum(
        len(node.get("properties", {})) - len(node.get("required", [])) for node in every
    )
    assert strict or listing.name == "odd-tools.json"
    assert len(strict) <= 20 and optional <= 24 and sum("anyOf" in node for node in every) <= 16


def test_bedrock(listing):
    usual, tools = exported(listing, "bedrock"), exported(listing, "bedrock", "--strict")
    assert not any("strict" in tool["toolSpec"] for tool in usual)
    sdks.bedrock([], {"toolConfig": {"tools": usual}})
    sdks.bedrock([], {"toolConfig": {"tools": tools}})
    for spec in (tool["toolSpec"] for tool in tools):
        assert_plain_root(spec["name"], spec["inputSchema"]["json"])
        if spec.get("strict"):
            subsets.assert_bedrock_strict(spec["inputSchema"]["json"])


def test_gemini_parameters(listing):
    for declaration in exported(listing, "gemini-openapi"):
        glm.FunctionDeclaration.from_json(json.dumps(declaration))
        genai.FunctionDeclaration.model_validate(declaration)


def test_gemini_json_schema(listing):
    for declaration in exported(listing, "gemini"):
        genai.FunctionDeclaration.model_validate(declaration)
        assert re.fullmatch(r"[A-Za-z_][\w.:-]{0,63}", declaration["name"])
        subsets.assert_gemini_json_schema(declaration["parametersJsonSchema"])


def test_llama_cpp(listing):
    sdks.openai_chat([], {"tools": exported(listing, "llama-cpp")})


def test_ollama(listing):
    """The SDK has fewer fields than the server, whose own are those in `kept`."""
    kept = {"type", "description", "enum", "anyOf", "properties", "required", "items"}
    for tool in exported(listing, "ollama"):
        ollama.Tool.model_validate(tool)
        schema = tool["function"]["parameters"]
        assert schema.keys() <= {"type", "properties", "required"}
        assert all(node.keys() <= kept for node in nodes(schema))
