"""Signs in through the Python client, and creates a memo. It prints the URL to open."""

import asyncio
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def show(url: str) -> None:
    print(url, flush=True)


async def main(url: str, memo_id: str) -> None:
    memo = {"memoId": memo_id, "body": {"content": "Signed in"}}
    async with (
        httpx2.AsyncClient(auth=BrowserAuth("Python client", open_url=show)) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        await client.call_tool("memo_create_memo", memo)


asyncio.run(main(sys.argv[1], sys.argv[2]))
