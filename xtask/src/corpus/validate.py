"""Checks recorded requests against the document named on the command line.

Reads one request a line and writes one list of errors a line, as JSON. The checking is
openapi-core's, or bravado-core's for Swagger 2.0; this file only hands them the request.
"""

import json
import re
import sys
import warnings
from base64 import b64decode
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote

from bravado_core.request import unmarshal_request
from bravado_core.spec import Spec
from jsonschema_path import SchemaPath
from werkzeug import Request

# Takes the operation's path template, the values of its variables, and the request.
Check = Callable[[str, dict[str, str], Request], Iterator[BaseException]]


def as_text(value: object) -> object:
    if isinstance(value, dict):
        return {key: as_text(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [as_text(inner) for inner in value]
    return value.decode("latin-1") if isinstance(value, bytes) else value


def adapt(node: object) -> None:
    """Respells what openapi-core cannot read, allowing nothing more."""
    if isinstance(node, dict) and isinstance(node.get("in"), str):
        schema = node.get("schema", {})
        if isinstance(schema.get("type"), list):
            (schema["type"],) = set(schema["type"]) - {"null"}
        if node.get("style") == "deepObject":
            node["explode"] = True
    elif isinstance(node, dict | list):
        # Without a mapping it looks for a schema named as the tag. The union still holds.
        if (
            isinstance(node, dict)
            and ("oneOf" in node or "anyOf" in node)
            and "mapping" not in node.get("discriminator", {})
        ):
            node.pop("discriminator", None)
        for inner in node.values() if isinstance(node, dict) else node:
            adapt(inner)


def deep_object(_explode: bool, name: str, _type: str, query: Any) -> object:
    """Reads `a[b][c]=d`. The validator's own reader stops at one level."""
    root: dict[str, Any] = {}
    for key in query:
        if key.startswith(f"{name}["):
            *outer, last = re.findall(r"[^][]+", key)
            holder = root
            for step in outer:
                holder = holder.setdefault(step, {})
            values = query.getlist(key)
            holder[last] = values[0] if len(values) == 1 else values
    return root[name]


def openapi(document: SchemaPath) -> Check:
    # Imported here, since it registers dialects that bravado-core would try to fetch.
    from openapi_core import V30RequestValidator, V31RequestValidator
    from openapi_core.contrib.werkzeug import WerkzeugOpenAPIRequest
    from openapi_core.deserializing.styles import style_deserializers
    from openapi_core.templating.datatypes import TemplateResult
    from openapi_core.templating.paths.datatypes import PathOperationServer

    adapt(document.read_value())
    style_deserializers["deepObject"] = deep_object
    is_30 = (document / "openapi").read_str().startswith("3.0")
    validator: Any = (V30RequestValidator if is_30 else V31RequestValidator)(document)
    if not is_30:
        # In 3.1 it reads a file as bytes, and then refuses bytes as no string.
        validate = validator._validate_schema
        validator._validate_schema = lambda schema, it: validate(schema, as_text(it))

    def check(
        template: str, variables: dict[str, str], request: Request
    ) -> Iterator[BaseException]:
        # The recorder is none of the document's servers, and the operation is known.
        path = document / "paths" / template
        result = TemplateResult(template, variables)
        found = PathOperationServer(
            path, path / request.method.lower(), None, result, result
        )
        validator.path_finder = SimpleNamespace(find=lambda *_: found)
        yield from validator.iter_errors(WerkzeugOpenAPIRequest(request))

    return check


def swagger(document: SchemaPath) -> Check:
    config = {"validate_swagger_spec": False, "use_models": False}
    spec = Spec.from_dict({**document.read_value(), "basePath": "/"}, config=config)

    def check(
        template: str, variables: dict[str, str], request: Request
    ) -> Iterator[BaseException]:
        operation = spec.get_op_for_request(request.method, template)
        repeated = {
            parameter.name
            for parameter in operation.params.values()
            if parameter.param_spec.get("collectionFormat") == "multi"
        }
        query, form = (
            {key: found if key in repeated else found[0] for key, found in part.lists()}
            for part in (request.args, request.form)
        )
        incoming = SimpleNamespace(
            path=variables,
            query=query,
            form=form,
            headers=request.headers,
            files=request.files,
            json=lambda: json.loads(request.get_data()),
        )
        unmarshal_request(incoming, operation)
        return iter(())

    return check


def errors(check: Check, recorded: dict[str, Any]) -> list[str]:
    method, template = recorded["route"].split(" ", 1)
    pieces = re.split(r"\{(.*?)\}", re.split("[?#]", template)[0])
    match = re.fullmatch("([^/]+)".join(map(re.escape, pieces[::2])), recorded["path"])
    if not match or method != recorded["method"]:
        return [f"{recorded['method']} {recorded['path']} is not {recorded['route']}"]
    variables = dict(zip(pieces[1::2], map(unquote, match.groups())))
    headers = dict(recorded["headers"])
    request = Request.from_values(
        method=method,
        query_string=recorded["query"],
        # OpenAPI says to ignore a parameter of this name, but openapi-core does not.
        headers={name: it for name, it in headers.items() if name != "accept"},
        data=b64decode(recorded["body"]),
        content_type=headers.get("content-type"),
    )
    try:
        return [describe(error) for error in check(template, variables, request)]
    except Exception as error:  # noqa: BLE001 - whatever is raised, the request did not pass.
        return [describe(error)]


def describe(error: BaseException) -> str:
    """The innermost cause, and the field that it is about."""
    if error.__cause__:
        return f"{type(error).__name__}: {describe(error.__cause__)}"
    details = [
        f"{detail.json_path}: {detail.message[-200:]}"
        for detail in getattr(error, "schema_errors", ())
    ]
    return "; ".join(details[:3]) or f"{type(error).__name__}: {error}"[:300]


def stay_offline(event: str, _arguments: tuple[object, ...]) -> None:
    """Both validators would fetch a reference to a URL."""
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise PermissionError("the validator may not use the network")


def main() -> None:
    sys.addaudithook(stay_offline)
    warnings.simplefilter("ignore")
    document = SchemaPath.from_path(Path(sys.argv[1]))
    check = swagger(document) if "swagger" in document else openapi(document)
    for line in sys.stdin:
        print(json.dumps(errors(check, json.loads(line))), flush=True)


main()
