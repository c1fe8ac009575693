"""Takes the steps on stdin through the Python client, and prints the results."""

import asyncio
import json
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from pydantic import BaseModel


async def take(client: Client, method: str, params: dict[str, Any]) -> BaseModel:
    match method:
        case "tools/list":
            return await client.list_tools()
        case "tools/call":
            return await client.call_tool(**params)
        case "resources/list":
            return await client.list_resources()
        case "resources/templates/list":
            return await client.list_resource_templates()
        case "resources/read":
            return await client.read_resource(**params)
        case "prompts/list":
            return await client.list_prompts()
        case "prompts/get":
            return await client.get_prompt(**params)
    raise ValueError(f"no method {method}")


async def main(target: dict[str, Any], steps: list[dict[str, Any]]) -> None:
    headers = {"Authorization": f"Bearer {target.get('token')}"}
    async with httpx2.AsyncClient(headers=headers) as http:
        server = (
            streamable_http_client(target["url"], http_client=http)
            if "url" in target
            else StdioServerParameters(**target)
        )
        async with Client(server) as client:
            assert client.protocol_version == "2026-07-28"
            results = [await take(client, **step) for step in steps]
    print(json.dumps([one.model_dump(mode="json", by_alias=True) for one in results]))


asyncio.run(main(**json.load(sys.stdin)))
