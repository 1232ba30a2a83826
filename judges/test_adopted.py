"""The example that adopts an rmcp router, as the official Python client sees it."""

import os
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_results_are_the_routers_and_its_range_is_enforced(mode):
    async def use():
        program = str(Path(os.environ["CONTRACT_BIN"]) / "adopted")
        async with Client(StdioServerParameters(command=program), mode=mode) as client:
            [tool] = (await client.list_tools()).tools
            assert tool.input_schema["properties"]["minutes"]["maximum"] == 60
            watered = await client.call_tool("water", {"bed": "roses", "minutes": 5})
            assert watered.content[0].text == "Watering the roses for 5 minutes."
            flooded = await client.call_tool("water", {"bed": "roses", "minutes": 500})
            assert flooded.is_error and "/minutes: expected an integer" in flooded.content[0].text
            with pytest.raises(MCPError, match="There is no such bed."):
                await client.call_tool("water", {"bed": "moon", "minutes": 5})

    anyio.run(use)
