"""Strict exports, judged by llguidance, with which vLLM and others hold a model to a schema."""

import json

import pytest
from jsonschema import Draft202012Validator
from llguidance import LLMatcher, LLTokenizer

from programs import CORPUS, LISTINGS, exported, samples, tools_of

BYTES = LLTokenizer("byte")
# Each gives an entry's schema, and whether it is strict.
DIALECTS = {
    "openai-responses": lambda tool: (tool["parameters"], tool["strict"]),
    "anthropic": lambda tool: (tool["input_schema"], tool.get("strict")),
    "bedrock": lambda tool: (
        tool["toolSpec"]["inputSchema"]["json"],
        tool["toolSpec"].get("strict"),
    ),
}


def compiled(schema):
    matcher = LLMatcher(BYTES, LLMatcher.grammar_from_json_schema(schema), log_level=0)
    assert not matcher.is_error(), (matcher.get_error(), schema)
    return matcher


def accepts(matcher, value):
    matcher = matcher.deep_copy()
    text = json.dumps(value, ensure_ascii=False)
    return matcher.consume_tokens(BYTES.tokenize_str(text)) and matcher.is_accepting()


def as_sent(value, schema, definitions):
    """As strict mode writes it: the named keys alone and in order, null for a required one that is
    absent, and whole numbers without a fraction."""
    if "$ref" in schema:
        return as_sent(value, definitions[schema["$ref"].split("/")[-1]], definitions)
    for branch in schema.get("anyOf", []):
        sent = as_sent(value, branch, definitions)
        if Draft202012Validator({**branch, "$defs": definitions}).is_valid(sent):
            return sent
    if isinstance(value, dict) and "properties" in schema:
        return {
            key: as_sent(value.get(key), inner, definitions)
            for key, inner in schema["properties"].items()
            if key in value or key in schema.get("required", [])
        }
    if isinstance(value, list) and "items" in schema:
        return [as_sent(item, schema["items"], definitions) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def accepted_by_shapes(listing):
    """For each tool, generated arguments that it accepts, and the valid calls of a real model."""
    lines = (CORPUS / "mcp-calls.jsonl").read_text().splitlines()
    calls = [json.loads(line) for line in lines if listing.parent == CORPUS]
    for tool, values in zip(tools_of(listing), samples("arguments", listing), strict=True):
        yield values + [
            it["arguments"] for it in calls if it["valid"] and it["name"] == tool["name"]
        ]


def judge(schemas, listing):
    """Gives the numbers of strict schemas and of values."""
    strict = tried = 0
    for (schema, is_strict), values in zip(schemas, accepted_by_shapes(listing), strict=True):
        if is_strict:
            matcher = compiled(schema)
            sent = [as_sent(value, schema, schema.get("$defs", {})) for value in values]
            assert [value for value in sent if not accepts(matcher, value)] == [], schema
            assert not any(accepts(matcher, {**value, "stray key": 1}) for value in sent[:1])
            strict, tried = strict + 1, tried + len(values)
    print(f"{listing.name}: {strict} strict schemas took {tried} values")
    return strict, tried


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("listing", LISTINGS, ids=lambda path: path.name)
def test_strict_tools(listing, dialect):
    strict, tried = judge(map(DIALECTS[dialect], exported(listing, dialect, "--strict")), listing)
    assert tried >= 6 * strict
    assert strict or listing.name == "odd-tools.json"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_strict_answers(dialect):
    """An answer has a request's budgets to itself, so far more schemas are strict than as tools."""
    answers = samples("answers", LISTINGS[0])[dialect][: len(tools_of(LISTINGS[0]))]
    strict, tried = judge([(it["schema"], it["strict"]) for it in answers], LISTINGS[0])
    assert strict >= (504 if dialect == "openai-responses" else 501) and tried >= 6000
