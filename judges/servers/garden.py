"""The tools of garden.ts on the official Python SDK. It publishes rules that it does not check.

With a transport and a port as arguments, it serves HTTP on loopback.
"""

import json
import sys
from typing import Annotated, Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel, WithJsonSchema

server = MCPServer("garden", log_level="ERROR")
watered: list[object] = []


class Sum(BaseModel):
    sum: float


async def pour(bed: object, context: Context) -> str:
    watered.append(bed)
    if "progress_token" in (context.request_context.meta or {}):
        await context.report_progress(1)
        # A client drops progress that it reads together with the result.
        await anyio.sleep(0.3)
    return json.dumps(watered)


@server.tool(structured_output=False)
async def water(
    bed: Annotated[Any, WithJsonSchema({"type": "integer", "minimum": 1})], context: Context
) -> str:
    """Water a bed."""
    return await pour(bed, context)


async def water_fewer(
    bed: Annotated[Any, WithJsonSchema({"type": "integer", "minimum": 5})], context: Context
) -> str:
    """Water a bed."""
    return await pour(bed, context)


@server.tool(structured_output=False)
async def retire(context: Context) -> str:
    """Give up the beds under 5."""
    server.remove_tool("water")
    server.add_tool(water_fewer, name="water", structured_output=False)
    if context.request_context.protocol_version < "2026-07-28":
        await context.session.send_tool_list_changed()
    else:
        await context.notify_tools_changed()
    return "done"


@server.tool()
async def add(a: float, b: float) -> Sum:
    """Add two numbers."""
    return Sum(sum=a + b)


match sys.argv[1:]:
    case ["streamable-http", port]:
        server.run("streamable-http", port=int(port))
    case ["sse", port]:
        server.run("sse", port=int(port))
    case _:
        server.run()
