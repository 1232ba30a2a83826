"""The official Python client, through the guard, to a server on each official SDK."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

HERE = Path(__file__).parent
CONTRACT = str(Path(os.environ["CONTRACT_BIN"]) / "contract")
SERVERS = {
    "typescript": [str(HERE / "node_modules/.bin/tsx"), str(HERE / "servers/garden.ts")],
    "python": [sys.executable, str(HERE / "servers/garden.py")],
}


def contract(*arguments):
    command = [CONTRACT, *arguments]
    return subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True).stdout


async def garden(guard, revision):
    progress = []

    async def on_progress(step, _total, _message):
        progress.append(step)

    mode = "legacy" if revision < "2026" else "auto"
    async with Client(StdioServerParameters(command=CONTRACT, args=guard), mode=mode) as client:

        async def water(bed):
            result = await client.call_tool("water", {"bed": bed}, progress_callback=on_progress)
            return result.is_error, result.content[0].text

        assert client.protocol_version == revision
        is_error, text = await water(0)
        assert is_error and "/bed: expected an integer >= 1, found 0" in text
        assert json.loads((await water(1))[1]) == [1]
        assert progress == [1]
        assert (await client.call_tool("add", {"a": 1, "b": 2})).structured_content == {"sum": 3}
        with pytest.raises(MCPError, match='Did you mean "water"'):
            await client.call_tool("watr", {})

        await client.call_tool("retire", {})
        is_error, text = await water(5)
        assert is_error and "has changed since the listing was pinned" in text
        assert [tool.name for tool in (await client.list_tools()).tools] == ["retire", "add"]


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
@pytest.mark.parametrize("server", SERVERS)
def test_a_listed_server_is_guarded_pinned_and_replayed(server, revision, tmp_path):
    pin, log = tmp_path / "tools.json", tmp_path / "calls.jsonl"
    pin.write_text(contract("list", "--", *SERVERS[server]))
    guard = ["guard", "--pin", str(pin), "--log", str(log), "--", *SERVERS[server]]
    anyio.run(garden, guard, revision)

    verdicts = [json.loads(line)["verdict"] for line in log.read_text().splitlines()]
    assert verdicts == ["invalid", "valid", "valid", "unknown_tool", "valid", "changed_tool"]
    assert "has changed since it was pinned: input /bed" in log.read_text()
    assert "water: 1 of 3 invalid" in contract("replay", pin, log)


def wait_for(port):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("the server did not start")


@pytest.mark.parametrize(
    ("transport", "path", "revisions"),
    [("streamable-http", "mcp", ["2025-11-25", "2026-07-28"]), ("sse", "sse", ["2024-11-05"])],
)
def test_list_connects_to_a_url(transport, path, revisions):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*SERVERS["python"], transport, str(port)]) as server:
        try:
            wait_for(port)
            for revision in revisions:
                url = f"http://127.0.0.1:{port}/{path}"
                tools = json.loads(contract("list", "--url", url, "--revision", revision))["tools"]
                assert [tool["name"] for tool in tools] == ["water", "retire", "add"]
        finally:
            server.kill()
