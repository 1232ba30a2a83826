"""The programs that `cargo build --workspace --all-targets` made, and the listings they read."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
CORPUS = Path(os.environ["CONTRACT_CORPUS"])
LISTINGS = [
    CORPUS / "mcp-tools.json",
    HERE / "../tests/cases/awkward-tools.json",
    HERE / "../tests/cases/rejected-tools.json",
    HERE / "../examples/mcp-server/tools.json",
    HERE / "odd-tools.json",
]


@cache
def printed(program: str, *arguments: str | Path) -> Any:
    command = [Path(os.environ["CONTRACT_BIN"]) / program, *arguments]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def tools_of(listing: Path) -> Any:
    source = json.loads(listing.read_text())
    return source if isinstance(source, list) else source["tools"]


def exported(listing: Path, dialect: str, *flags: str) -> Any:
    tools = printed("contract", "export", listing, "--to", dialect, *flags)
    assert len(tools) == len(tools_of(listing))
    return tools


def samples(*arguments: str | Path) -> Any:
    """What tests/examples/samples prints."""
    return printed("examples/samples", *arguments)
