"""A request's body, judged by its provider's SDK. Most SDKs drop what they do not know, so what
comes back is compared with what went in."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import botocore.session
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from botocore.validate import validate_parameters
from google.ai import generativelanguage_v1beta as glm
from google.genai import types as genai
from google.genai._gaos.types.interactions.createmodelinteraction import CreateModelInteraction
from ollama._types import ChatRequest, Message
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import BaseModel, TypeAdapter

Json = dict[str, Any]
adapter = cache(TypeAdapter)


def settled(value: object) -> object:
    """Pydantic judges the items of an `Iterable` only when they are read."""
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {key: settled(inner) for key, inner in value.items()}
    if isinstance(value, list | Iterator):
        return [settled(inner) for inner in value]
    return value


def assert_is(kind: type, value: Json) -> None:
    assert settled(adapter(kind).validate_python(value)) == value


def openai_chat(messages: list[Json], fields: Json) -> None:
    assert_is(CompletionCreateParamsNonStreaming, {"model": "m", "messages": messages, **fields})


def openai_responses(messages: list[Json], fields: Json) -> None:
    assert_is(ResponseCreateParamsNonStreaming, {"model": "m", "input": messages, **fields})


def anthropic(messages: list[Json], fields: Json) -> None:
    body = {"model": "m", "max_tokens": 1, "messages": messages, **fields}
    assert_is(MessageCreateParamsNonStreaming, body)


def gemini(messages: list[Json], fields: Json) -> None:
    """Both of Google's SDKs refuse unknown keys."""
    glm.GenerateContentRequest.from_json(json.dumps({"contents": messages, **fields}))
    genai.GenerateContentConfig.model_validate(fields.get("generationConfig", {}))
    for message in messages:
        genai.Content.model_validate_json(json.dumps(message))


def assert_all_known(value: object) -> None:
    if isinstance(value, BaseModel):
        assert not value.model_extra, value.model_extra
        assert "Unknown" not in type(value).__name__, value
        value = [inner for _, inner in value]
    for item in value if isinstance(value, list) else []:
        assert_all_known(item)


def gemini_interactions(messages: list[Json], fields: Json) -> None:
    """The SDK keeps the items and keys that it does not know, and marks them."""
    body = {"model": "m", "input": messages, **fields}
    request = CreateModelInteraction.model_validate(body)
    assert_all_known(request)
    assert request.model_dump(by_alias=True, exclude_unset=True, mode="json") == body


@cache
def converse() -> Any:
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    return service.operation_model("Converse").input_shape


def assert_within_model(shape: Any, value: Any) -> None:
    """The rules of Bedrock's service model that botocore leaves to the service."""
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, inner in value.items():
            assert_within_model(shape.members[key], inner)
    elif shape.type_name == "list":
        for item in value:
            assert_within_model(shape.member, item)
    elif shape.type_name == "string":
        rules = shape.metadata
        assert value in rules.get("enum", [value]) and len(value) <= rules.get("max", len(value))
        assert "pattern" not in rules or re.fullmatch(rules["pattern"], value), value


def bedrock(messages: list[Json], fields: Json) -> None:
    body = {"messages": messages, **fields}
    validate_parameters({"modelId": "m", **body}, converse())
    assert_within_model(converse(), body)


def ollama(messages: list[Json], fields: Json) -> None:
    body = {"model": "m", "messages": messages, **fields}
    assert ChatRequest(**body).model_dump(exclude_none=True) == body
    for message in messages:
        assert Message(**message).model_dump(exclude_none=True) == message


JUDGES = {
    "openai-chat": openai_chat,
    "openai-responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "gemini-openapi": gemini,
    "gemini-interactions": gemini_interactions,
    "bedrock": bedrock,
    "llama-cpp": openai_chat,
    "ollama": ollama,
}


def judge_body(dialect: str, body: Json) -> None:
    """A whole request. Those types of the SDKs that are used here are for one that is not streamed."""
    fields = {key: value for key, value in body.items() if not key.startswith("stream")}
    [key] = fields.keys() & {"messages", "input", "contents"}
    JUDGES[dialect](fields.pop(key), fields)
