"""On one connection of the official client, asks for the reader and uses it.

Run it in a project with docs/notes.txt and private.txt. Its argument is the client's mode.
"""

import asyncio
import os
import sys
from contextlib import AsyncExitStack

from mcp import Client, StdioServerParameters, types


async def main(mode: str) -> None:
    changed = asyncio.Event()
    steps: list[str | None] = []

    async def hear(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    async def follow(progress: float, total: float | None, message: str | None) -> None:
        steps.append(message)

    arguments = ["mcp", "--grant", "base_dir=docs", "--max-budget", "5s"]
    server = StdioServerParameters(command="proofmark", args=arguments, env=dict(os.environ))
    async with Client(server, mode=mode, message_handler=hear) as client, AsyncExitStack() as stack:
        events = None if mode == "legacy" else await stack.enter_async_context(client.listen(tools_list_changed=True))
        before = {tool.name for tool in (await client.list_tools()).tools}
        answer = (
            await client.call_tool("request_tool", {"lane": "reader"}, progress_callback=follow)
        ).structured_content
        assert steps, "it told of no progress"
        assert "attempts" in answer, answer
        print(answer["state"], *(attempt["status"] for attempt in answer["attempts"]))
        await asyncio.wait_for(changed.wait() if events is None else anext(aiter(events)), 60)
        for tool in (await client.list_tools()).tools:
            if tool.name not in before:
                print(tool.name, *tool.input_schema["properties"])
        for path in ("notes.txt", "../private.txt"):
            result = await client.call_tool(answer["name"], {"requested_path": path})
            assert "not for agents" not in result.content[0].text
            print(result.is_error, result.content[0].text.partition(":")[0], result.structured_content)


asyncio.run(main(sys.argv[1]))
