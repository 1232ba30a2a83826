"""The example agent in every dialect, against a scripted model on loopback. The providers' SDKs
judge each request, and their accumulators say what a streamed turn must go back as."""

import json
import os
import struct
import subprocess
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest
from anthropic.lib.streaming._beta_messages import accumulate_event
from google.genai._gaos.types.interactions.interactionsseevent import InteractionSSEEvent
from openai import omit
from openai._models import construct_type
from openai.lib.computer import _capture_replay
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.lib.streaming.responses import ResponseStreamState
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent
from pydantic import BaseModel

from programs import HERE
from sdks import JUDGES, adapter, judge_body
from turns import SIGNATURE, TURNS

READ = ("read", {"file_path": "a.txt"})
EDIT = ("edit_file", {"file_path": "a.txt", "old_string": "Helo", "new_string": "Hello"})


def amazon_frame(event):
    [(name, payload)] = event.items()
    headers = b"\x0b:event-type\x07" + struct.pack(">H", len(name)) + name.encode()
    body = json.dumps(payload).encode()
    frame = struct.pack(">II", len(headers) + len(body) + 16, len(headers))
    frame += struct.pack(">I", zlib.crc32(frame)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def on_the_wire(dialect, events):
    if dialect == "bedrock":
        return "application/vnd.amazon.eventstream", b"".join(map(amazon_frame, events))
    if dialect == "ollama":
        return "application/x-ndjson", "".join(f"{json.dumps(it)}\n" for it in events).encode()
    lines = [*map(json.dumps, events), "[DONE]"]
    return "text/event-stream", "".join(f"event: e\r\ndata: {it}\r\n\r\n" for it in lines).encode()


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.heard.append((body, self.client_address, time.monotonic()))
        calls = self.server.script.pop(0)
        if calls == "busy":
            return self.answer(429, "application/json", b"{}")
        whole, events = TURNS[self.server.dialect]("Fixing." if calls else "Fixed.", calls)
        if body.get("stream") or "stream" in self.path:
            return self.answer(200, *on_the_wire(self.server.dialect, events))
        self.answer(200, "application/json", json.dumps(whole).encode())

    def answer(self, status, media_type, body):
        self.send_response(status)
        self.send_header("content-type", media_type)
        self.send_header("content-length", str(len(body)))
        self.send_header("retry-after", "2")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def agent(folder, dialect, script, *arguments, typed=""):
    """The finished process, and what the model heard."""
    # The Responses API is the default.
    chosen = [] if dialect == "openai-responses" else ["--dialect", dialect]
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.dialect, server.script, server.heard = dialect, list(script), []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        program = Path(os.environ["CONTRACT_BIN"]) / "file-agent"
        url = f"http://127.0.0.1:{server.server_port}"
        ran = subprocess.run(
            [program, "--url", url, "--model=m", "--key=none", *chosen, *arguments],
            cwd=folder,
            env={**os.environ, "NO_PROXY": "127.0.0.1"},
            input=typed,
            text=True,
            capture_output=True,
            timeout=120,
            check=False,
        )
        server.shutdown()
    return ran, server.heard


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text("Helo")
    return tmp_path


def history_of(body):
    return body.get("messages") or body.get("input") or body["contents"]


def without_nulls(value):
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {key: without_nulls(it) for key, it in value.items() if it is not None}
    return [without_nulls(it) for it in value] if isinstance(value, list) else value


def accumulated(dialect, events):
    """The turn as the provider's SDK would send it back, if the SDK can say."""
    if dialect == "anthropic":
        snapshot, shared = None, {"json_bufs": {}, "request_headers": httpx2.Headers()}
        for event in events:
            snapshot = accumulate_event(event=event, current_snapshot=snapshot, **shared)
        return [snapshot.to_param()]
    if dialect == "openai-responses":
        state = ResponseStreamState(input_tools=omit, text_format=omit)
        for event in events:
            last = state.handle_event(construct_type(value=event, type_=ResponseStreamEvent))
        return _capture_replay(last[-1].response.output)
    if dialect == "openai-chat":
        state = ChatCompletionStreamState()
        for event in events:
            state.handle_chunk(ChatCompletionChunk.model_validate(event))
        message = state.current_completion_snapshot.choices[0].message.model_dump()
        for call in message["tool_calls"]:
            del call["index"]
        return [message]
    if dialect == "gemini-interactions":
        for event in events:
            assert "Unknown" not in repr(adapter(InteractionSSEEvent).validate_python(event))
    return None


@pytest.mark.parametrize("dialect", JUDGES)
def test_the_task_is_done_whole_and_streamed_with_the_same_history(folder, dialect):
    histories = []
    for flags in [[], ["--stream"]]:
        (folder / "a.txt").write_text("Helo")
        ran, heard = agent(folder, dialect, [[READ, EDIT], []], *flags, "Fix it.", typed="y\n")
        assert (ran.stdout, (folder / "a.txt").read_text()) == ("Fixing.\nFixed.\n", "Hello"), ran
        (first, address, _), (second, same_address, _) = heard
        assert address == same_address
        for body in [first, second]:
            judge_body(dialect, body)
        histories.append(history_of(second))
    whole, streamed = histories
    assert whole == streamed
    assert SIGNATURE in json.dumps(whole) or dialect in ["openai-chat", "llama-cpp", "ollama"]
    if expected := accumulated(dialect, TURNS[dialect]("Fixing.", [READ, EDIT])[1]):
        assert streamed[1 : 1 + len(expected)] == without_nulls(expected)


def test_it_waits_as_long_as_retry_after_says(folder):
    ran, [(*_, refused), (*_, asked_again)] = agent(folder, "anthropic", ["busy", []], "Hello")
    assert ran.returncode == 0 and asked_again - refused >= 2


def test_it_stops_at_an_approval_and_resumes_from_its_file(folder):
    session = ["--session", "session.json"]
    stopped, _ = agent(folder, "gemini", [[READ, EDIT]], *session, "Fix it.")
    assert "stopped at an approval" in stopped.stderr and "read:" in stopped.stderr
    assert (folder / "a.txt").read_text() == "Helo"
    resumed, [(body, *_)] = agent(folder, "gemini", [[]], *session, typed="y\n")
    assert "read:" not in resumed.stderr and (folder / "a.txt").read_text() == "Hello"
    judge_body("gemini", body)
    assert len(body["contents"][2]["parts"]) == 2


@pytest.mark.parametrize("from_file", [False, True])
def test_it_finds_and_calls_a_tool_of_the_official_filesystem_server(folder, from_file):
    program = str(HERE / "node_modules/.bin/mcp-server-filesystem")
    servers = {"mcpServers": {"files": {"command": program, "args": [str(folder)]}}}
    (folder / "servers.json").write_text(json.dumps(servers))
    flags = ["--defer", "--mcp", *(["servers.json"] if from_file else ["--", program, folder])]
    name = "mcp_files_read_text_file" if from_file else "mcp_read_text_file"
    search = ("search_tools", {"query": "read a text file"})
    read = ("call_tool", {"name": name, "arguments": {"path": str(folder / "a.txt")}})
    script = [[search], [read], []]
    ran, heard = agent(folder, "openai-chat", script, "Read it.", *flags, typed="y\n")
    first, second, third = (body for body, *_ in heard)
    assert name not in json.dumps(first) and name in second["messages"][-1]["content"], ran
    assert first["tools"] == second["tools"] == third["tools"]
    assert f"Run {name} with" in ran.stderr and third["messages"][-1]["content"] == "Helo"
    judge_body("openai-chat", third)
