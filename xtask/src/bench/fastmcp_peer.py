"""FastMCP over an OpenAPI document.

`DOCUMENT` times loading it, `DOCUMENT URL PORT` serves it, and `DOCUMENT ROUTES` searches it.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

import httpx2
from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform
from fastmcp.tools import Tool
from fastmcp.utilities.openapi import HTTPRoute


def load(document: str, url: str) -> FastMCP:
    spec = json.loads(Path(document).read_bytes())
    return FastMCP.from_openapi(spec, client=httpx2.AsyncClient(base_url=url))


def time_loading(document: str) -> None:
    """Prints the number of tools and the CPU ms, without Python's start and imports."""
    start = time.process_time()
    tools = asyncio.run(load(document, "").list_tools())
    print(len(tools), (time.process_time() - start) * 1000)


def serve(document: str, url: str, port: str) -> None:
    load(document, url).run(
        transport="http",
        host="127.0.0.1",
        port=int(port),
        stateless_http=True,
        json_response=True,
        show_banner=False,
        log_level="error",
        uvicorn_config={"access_log": False},
    )


def search(document: str, routes_file: str) -> None:
    """Serves the search over stdio, after writing each tool's route to a file."""
    routes: dict[str, str] = {}

    def note(route: HTTPRoute, component: object) -> None:
        if isinstance(component, Tool):
            routes[component.name] = f"{route.method} {route.path}"

    spec = json.loads(Path(document).read_bytes())
    client = httpx2.AsyncClient(base_url="http://127.0.0.1:9")
    server = FastMCP.from_openapi(spec, client=client, mcp_component_fn=note)
    server.add_transform(BM25SearchTransform())
    Path(routes_file).write_text(json.dumps(routes))
    server.run(show_banner=False)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        time_loading(sys.argv[1])
    elif len(sys.argv) == 3:
        search(*sys.argv[1:])
    else:
        serve(*sys.argv[1:])
