"""Requests for typed answers and their retries, judged by the providers' Python SDKs."""

import json

import pytest

import subsets
from programs import LISTINGS, samples
from sdks import JUDGES

STRICT = {
    "openai-chat": subsets.assert_openai_strict,
    "openai-responses": subsets.assert_openai_strict,
    "anthropic": subsets.assert_anthropic_strict,
    "bedrock": subsets.assert_bedrock_strict,
    "gemini": subsets.assert_gemini_json_schema,
    "gemini-openapi": subsets.assert_gemini_json_schema,
}


def name_and_schema(dialect, fields):
    match dialect:
        case "openai-chat" | "llama-cpp":
            asked = fields["response_format"]["json_schema"]
        case "openai-responses":
            asked = fields["text"]["format"]
        case "anthropic":
            asked = fields["output_config"]["format"]
        case "bedrock":
            asked = fields["outputConfig"]["textFormat"]["structure"]["jsonSchema"]
            return asked["name"], json.loads(asked["schema"])
        case "ollama":
            asked = {"schema": fields["format"]}
        case "gemini-interactions":
            asked = fields["response_format"]
        case _:
            asked = {"schema": fields["generationConfig"]["responseJsonSchema"]}
    return asked.get("name", "unnamed"), asked["schema"]


@pytest.mark.parametrize("dialect", JUDGES)
@pytest.mark.parametrize("listing", LISTINGS, ids=lambda path: path.name)
def test_a_request_and_its_retry(listing, dialect):
    answers = samples("answers", listing)
    assert answers.keys() == JUDGES.keys()
    for answer in answers[dialect]:
        after_prose, after_silence = answer["retries"]
        assert (len(after_prose), len(after_silence)) == (2, 1)
        JUDGES[dialect](after_prose + after_silence, answer["fields"])
        if answer["usual"] != answer["fields"]:
            JUDGES[dialect](after_prose + after_silence, answer["usual"])
        name, schema = name_and_schema(dialect, answer["fields"])
        assert schema == answer["schema"]
        subsets.assert_plain_root(name, schema)
        if answer["strict"] and dialect in STRICT:
            STRICT[dialect](schema)
