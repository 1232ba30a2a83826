"""The messages that answer calls, judged by the Python SDKs of the providers and of MCP."""

import json

import jsonschema
import pytest
from google.genai import types as genai
from mcp_types.methods import serialize_server_result

from programs import samples
from sdks import JUDGES

# The SDK has one model for all revisions up to 2025-11-25.
SINCE = {"audio": "2025-03-26", "resource_link": "2025-06-18", "structuredContent": "2025-06-18"}


def judge_mcp(result, revision, tool):
    assert serialize_server_result("tools/call", revision, result) == result
    used = [*result, *(block["type"] for block in result["content"])]
    assert all(SINCE.get(feature, "") <= revision for feature in used)
    if "outputSchema" in tool and ("structuredContent" in result or not result["isError"]):
        jsonschema.validate(result["structuredContent"], tool["outputSchema"])


@pytest.mark.parametrize(
    "sample", samples("results"), ids=lambda it: f"{it['dialect']}-{it['case']}"
)
def test_a_result(sample):
    dialect, [message] = sample["dialect"], sample["messages"]
    if dialect.startswith("mcp"):
        judge_mcp(message, dialect.removeprefix("mcp").lstrip("-") or "2025-11-25", sample["tool"])
    elif sample["case"] == "live":
        live = genai.LiveClientMessage.model_validate_json(json.dumps(message))
        answers = live.tool_response.function_responses
        assert [answer.id for answer in answers] == ["reply", "failure", "unknown"]
        assert answers[0].parts[0].inline_data.data == b"\x89PNG\xff\xfe"
    else:
        JUDGES[dialect]([message], {})


@pytest.mark.parametrize("dialect", JUDGES)
def test_each_judge_can_refuse(dialect):
    [sample] = [
        it for it in samples("results") if (it["dialect"], it["case"]) == (dialect, "image")
    ]
    with pytest.raises(Exception, match="stray"):
        JUDGES[dialect]([{**sample["messages"][0], "stray": 1}], {})
