"""A scripted model's turn in each dialect, whole and as events: it thinks, speaks, and may call."""

import json
from typing import Any

Json = dict[str, Any]
# A tool's name and its arguments.
Asked = tuple[str, Json]
Turn = tuple[Json, list[Json]]

THOUGHT, SIGNATURE = "Read it first.", "c2VhbA=="


def halves(text: str) -> list[str]:
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat(text: str, calls: list[Asked]) -> Turn:
    message: Json = {"role": "assistant", "content": text}
    deltas: list[Json] = [{"role": "assistant"}, *({"content": half} for half in halves(text))]
    for index, (name, arguments) in enumerate(calls):
        head, written = {"id": f"c{index}", "type": "function"}, json.dumps(arguments)
        call = {**head, "function": {"name": name, "arguments": written}}
        message.setdefault("tool_calls", []).append(call)
        pieces: list[Json] = [{"function": {"arguments": half}} for half in halves(written)]
        opening: Json = {**head, "function": {"name": name, "arguments": ""}}
        for piece in [opening, *pieces]:
            deltas.append({"tool_calls": [{"index": index, **piece}]})
    about = {"id": "r", "created": 1, "model": "m", "object": "chat.completion.chunk"}
    end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    choices = [*({"index": 0, "delta": delta} for delta in deltas), {**end, "delta": {}}]
    return {"choices": [{**end, "message": message}]}, [{**about, "choices": [c]} for c in choices]


def responses(text: str, calls: list[Asked]) -> Turn:
    summary = [{"type": "summary_text", "text": THOUGHT}]
    part = {"type": "output_text", "text": text, "annotations": []}
    done = {"status": "completed"}
    output: list[Json] = [
        {"type": "reasoning", "id": "rs", "summary": summary, "encrypted_content": SIGNATURE},
        {"type": "message", "id": "msg", "role": "assistant", "content": [part], **done},
    ]
    for index, (name, arguments) in enumerate(calls):
        call = {"id": f"fc{index}", "call_id": f"c{index}", "name": name, **done}
        output.append({"type": "function_call", "arguments": json.dumps(arguments), **call})
    whole = {"id": "r", "object": "response", "output": output, **done}
    events: list[Json] = [{"type": "created", "response": {**whole, "output": []}}]
    for index, item in enumerate(output):
        at = {"output_index": index, "item_id": item["id"], "content_index": 0}
        blank = {key: type(item[key])() for key in item.keys() & {"arguments", "content"}}
        events.append({"type": "output_item.added", "item": {**item, **blank}, **at})
        if item["type"] == "message":
            events.append({"type": "content_part.added", "part": {**part, "text": ""}, **at})
            for half in halves(text):
                events.append({"type": "output_text.delta", "delta": half, "logprobs": [], **at})
        for half in halves(item["arguments"]) if "arguments" in item else []:
            events.append({"type": "function_call_arguments.delta", "delta": half, **at})
        events.append({"type": "output_item.done", "item": item, **at})
    events.append({"type": "completed", "response": whole})
    return whole, [
        {**event, "type": f"response.{event['type']}", "sequence_number": number}
        for number, event in enumerate(events)
    ]


def anthropic(text: str, calls: list[Asked]) -> Turn:
    place = {"document_index": 0, "document_title": "A", "start_char_index": 0, "end_char_index": 4}
    citation = {"type": "char_location", "cited_text": "Helo", **place}
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search"}

    def pieces(kind: str, key: str, whole: str) -> list[Json]:
        return [{"type": kind, key: half} for half in halves(whole)]

    def call(head: Json, arguments: Json) -> tuple[Json, Json, list[Json]]:
        deltas = pieces("input_json_delta", "partial_json", json.dumps(arguments))
        return {**head, "input": arguments}, {**head, "input": {}}, deltas

    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
    hidden = {"type": "redacted_thinking", "data": SIGNATURE}
    # Each block: whole, as it starts, and its deltas.
    blocks: list[tuple[Json, Json, list[Json]]] = [
        (
            {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE},
            {"type": "thinking", "thinking": "", "signature": ""},
            [
                *pieces("thinking_delta", "thinking", THOUGHT),
                {"type": "signature_delta", "signature": SIGNATURE},
            ],
        ),
        (hidden, hidden, []),
        call(search, {"query": "typos"}),
        (found, found, []),
        (
            {"type": "text", "text": text, "citations": [citation]},
            {"type": "text", "text": ""},
            [
                {"type": "citations_delta", "citation": citation},
                *pieces("text_delta", "text", text),
            ],
        ),
    ]
    for index, (name, arguments) in enumerate(calls):
        blocks.append(call({"type": "tool_use", "id": f"c{index}", "name": name}, arguments))
    usage = {"usage": {"input_tokens": 9, "output_tokens": 7}}
    about = {"id": "m", "type": "message", "role": "assistant", "model": "m", **usage}
    end = {"stop_reason": "tool_use" if calls else "end_turn"}
    events: list[Json] = [{"type": "message_start", "message": {**about, "content": []}}]
    for index, (_, start, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": end, **usage}, {"type": "message_stop"}]
    return {**about, **end, "content": [block for block, _, _ in blocks]}, events


def gemini(text: str, calls: list[Asked]) -> Turn:
    def candidate(parts: list[Json], **end: str) -> Json:
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **end}]}

    asked: list[Json] = [{"functionCall": {"name": name, "args": args}} for name, args in calls]
    for first in asked[:1]:
        first["thoughtSignature"] = SIGNATURE
    thought: Json = {"text": THOUGHT, "thought": True}
    events = [candidate([thought]), *(candidate([{"text": half}]) for half in halves(text))]
    whole = candidate([thought, {"text": text}, *asked], finishReason="STOP")
    return whole, [*events, candidate(asked, finishReason="STOP")]


def interactions(text: str, calls: list[Asked]) -> Turn:
    summary = {"type": "text", "text": THOUGHT}
    steps: list[tuple[Json, Json, list[Json]]] = [
        (
            {"type": "thought", "summary": [summary], "signature": SIGNATURE},
            {"type": "thought"},
            [
                {"type": "thought_summary", "content": summary},
                {"type": "thought_signature", "signature": SIGNATURE},
            ],
        ),
        (
            {"type": "model_output", "content": [{"type": "text", "text": text}]},
            {"type": "model_output"},
            [{"type": "text", "text": half} for half in halves(text)],
        ),
    ]
    for index, (name, arguments) in enumerate(calls):
        head: Json = {"type": "function_call", "id": f"c{index}", "name": name}
        pieces = [
            {"type": "arguments_delta", "arguments": h} for h in halves(json.dumps(arguments))
        ]
        steps.append(({**head, "arguments": arguments}, {**head, "arguments": {}}, pieces))
    about = {"id": "i", "status": "requires_action" if calls else "completed"}
    begun = {**about, "status": "in_progress"}
    events: list[Json] = [{"event_type": "interaction.created", "interaction": begun}]
    for index, (_, start, deltas) in enumerate(steps):
        events.append({"event_type": "step.start", "index": index, "step": start})
        events += [{"event_type": "step.delta", "index": index, "delta": d} for d in deltas]
        events.append({"event_type": "step.stop", "index": index})
    events.append({"event_type": "interaction.completed", "interaction": about})
    return {**about, "steps": [step for step, _, _ in steps]}, events


def bedrock(text: str, calls: list[Asked]) -> Turn:
    def delta(index: int, delta: Json) -> Json:
        return {"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}}

    thought = {"reasoningText": {"text": THOUGHT, "signature": SIGNATURE}}
    content: list[Json] = [{"reasoningContent": thought}, {"text": text}]
    events: list[Json] = [
        {"messageStart": {"role": "assistant"}},
        delta(0, {"reasoningContent": {"text": THOUGHT}}),
        delta(0, {"reasoningContent": {"signature": SIGNATURE}}),
        *(delta(1, {"text": half}) for half in halves(text)),
    ]
    for index, (name, arguments) in enumerate(calls, 2):
        head, at = {"toolUseId": f"c{index}", "name": name}, {"contentBlockIndex": index}
        content.append({"toolUse": {**head, "input": arguments}})
        events.append({"contentBlockStart": {**at, "start": {"toolUse": head}}})
        events += [delta(index, {"toolUse": {"input": h}}) for h in halves(json.dumps(arguments))]
        events.append({"contentBlockStop": at})
    end = {"stopReason": "tool_use" if calls else "end_turn"}
    whole = {"output": {"message": {"role": "assistant", "content": content}}, **end}
    return whole, [*events, {"messageStop": end}]


def ollama(text: str, calls: list[Asked]) -> Turn:
    asked = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    rest: Json = {"tool_calls": asked} if calls else {}
    parts = [{"thinking": THOUGHT}, *({"content": half} for half in halves(text)), rest]
    events: list[Json] = [{"message": {"role": "assistant", "content": "", **p}} for p in parts]
    end = {"done": True, "done_reason": "stop"}
    whole = {"role": "assistant", "thinking": THOUGHT, "content": text, **rest}
    return {"message": whole, **end}, [*events, end]


TURNS = {
    "openai-chat": chat,
    "llama-cpp": chat,
    "openai-responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "gemini-openapi": gemini,
    "gemini-interactions": interactions,
    "bedrock": bedrock,
    "ollama": ollama,
}
