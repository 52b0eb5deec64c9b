"""Lists and calls every tool with the official client, which holds each result to its output schema.

Run it in a project where a.py fails a_spec.py and differs from HEAD.
With a URL it speaks HTTP; otherwise it starts the server.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth


def connect(mode: str) -> Client:
    if len(sys.argv) > 1:
        return Client(sys.argv[1], mode=mode, auth=BearerAuth(os.environ["PROOFMARK_TOKEN"]))
    return Client(StdioServerParameters(command="proofmark", args=["mcp"], env=dict(os.environ)), mode=mode)


async def call(client: Client, tool: str, **arguments: object) -> Any:
    heard: list[float] = []

    async def hear(progress: float, total: float | None, message: str | None) -> None:
        heard.append(progress)

    result = await client.call_tool(tool, arguments, progress_callback=hear)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    assert heard or tool == "evidence", f"{tool} told of no progress"
    return result.structured_content


async def main() -> None:
    code, spec = Path("a.py").read_text(), Path("a_spec.py").read_text()
    for mode in ("legacy", "auto"):
        async with connect(mode) as client:
            print(client.protocol_version, *sorted(tool.name for tool in (await client.list_tools()).tools))
            refused = await call(client, "check", code=code, spec=spec)
            found = await call(client, "evidence", id=refused["id"][:8])
            print(refused["status"], found["report"]["claims"][0]["counterexample"]["call"])
            bad = await client.call_tool("check", {"code": code, "spec": "def f(:"})
            print(bad.is_error, bad.content[0].text.partition(" (")[0])
            if mode == "legacy":
                continue
            print((await call(client, "check", code=spec, spec=spec))["status"])
            print((await call(client, "diff"))["change"]["files"])
            print((await call(client, "fix", code=code, spec=spec))["patch"].splitlines()[-1])
            print(*(run["status"] for run in (await call(client, "evidence"))["runs"]))


asyncio.run(main())
