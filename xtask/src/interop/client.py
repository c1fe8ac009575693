"""Takes the steps on stdin through the Python client, and prints the results."""

import asyncio
import json
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client import ClientRequestContext
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitRequestParams, ElicitResult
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


async def main(
    target: dict[str, Any], steps: list[dict[str, Any]], forms: list[dict[str, Any]]
) -> None:
    async def fill_in(
        context: ClientRequestContext, params: ElicitRequestParams
    ) -> ElicitResult:
        form = forms.pop(0)
        assert form["about"] in params.message
        return ElicitResult(**form["reply"])

    results: list[dict[str, Any]] = []
    headers = {"Authorization": f"Bearer {target.get('token')}"}
    async with httpx2.AsyncClient(headers=headers) as http:
        server = (
            streamable_http_client(target["url"], http_client=http)
            if "url" in target
            else StdioServerParameters(**target)
        )
        callback = fill_in if forms else None
        async with Client(server, elicitation_callback=callback) as client:
            assert client.protocol_version == "2026-07-28"
            for step in steps:
                if step["params"].get("name") == "approve":
                    held = results[-1]["content"][0]["text"].splitlines()[-1]
                    step["params"]["arguments"] = json.loads(held)
                result = await take(client, **step)
                results.append(result.model_dump(mode="json", by_alias=True))
    assert not forms
    print(json.dumps(results))


asyncio.run(main(**json.load(sys.stdin)))
