"""Whole requests with each tool choice, judged by the providers' Python SDKs."""

import pytest

from programs import HERE, samples
from sdks import JUDGES, judge_body


@pytest.mark.parametrize("dialect", JUDGES)
def test_every_tool_choice_and_deferral(dialect):
    bodies = samples("requests", HERE / "../examples/mcp-server/tools.json")[dialect]
    assert len(bodies) == (8 if dialect == "bedrock" else 9)
    for body in bodies:
        judge_body(dialect, body)
