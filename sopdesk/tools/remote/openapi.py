"""A REST API as tools. FastMCP reads the document and builds the requests, and we send them."""

import json
import re
from collections import Counter
from typing import Any

import httpx2

from sopdesk.errors import InvalidInputError, ToolError
from sopdesk.tools.remote.address import Address
from sopdesk.tools.remote.servers import Listed, UnreachableError, usable_schema

_MOST_BYTES = 5 * 2**20


class Api:
    def __init__(self, document: dict[str, Any]) -> None:
        from fastmcp.utilities.openapi import parse_openapi_to_http_routes
        from fastmcp.utilities.openapi.director import RequestDirector
        from jsonschema_path import SchemaPath

        _refuse_outside_references(document)
        if not str(document.get("openapi")).startswith("3."):
            raise InvalidInputError("document: it is not OpenAPI 3. Convert a Swagger 2 document first.")
        try:
            routes = parse_openapi_to_http_routes(document)
            self._director = RequestDirector(SchemaPath.from_dict(document))
        except Exception as error:  # it raises anything on a malformed document
            cause = " ".join(str(error.__cause__ or error).split())[:300]
            raise InvalidInputError(f"document: it is not valid OpenAPI ({cause}).") from error
        # FastAPI's ids end in the path and the method.
        names = [
            (r.operation_id or "").removesuffix(re.sub(r"\W", "_", f"{r.path}_{r.method.lower()}")) for r in routes
        ]
        taken = Counter(names)
        self._routes = {
            name if name and taken[name] == 1 else f"{route.method.lower()} {route.path}": route
            for name, route in zip(names, routes, strict=True)
        }
        if not self._routes:
            raise InvalidInputError("document: it describes no operation under `paths`.")

    def tools(self) -> list[Listed]:
        return [
            Listed(
                name=name,
                description=(route.description or route.summary or f"{route.method} {route.path}")[:2000],
                parameters=usable_schema(route.flat_param_schema),
                is_get=route.method == "GET",
            )
            for name, route in self._routes.items()
        ]

    async def call(self, address: Address, name: str, arguments: dict[str, Any]) -> Any:
        """Only a refusal, or a request that never left, is known to have done nothing."""
        base = httpx2.URL(str(address.url))
        try:
            built = self._director.build(self._routes[name], arguments, str(base.copy_with(query=None)))
        except Exception as error:
            raise InvalidInputError(f"Wrong arguments. {str(error)[:300]}") from error
        if built.url.netloc != base.netloc or not built.url.path.startswith(base.path.rstrip("/")):
            raise InvalidInputError("Wrong arguments. They lead outside the API's address.")
        headers = httpx2.Headers(built.headers)
        headers.update(address.headers)  # the admin's win over the model's
        url = built.url.copy_merge_params(base.params) if base.query else built.url
        # No redirects: they could carry the headers to another host.
        async with httpx2.AsyncClient(timeout=None) as client:  # the guards set the time limit
            try:
                async with client.stream(built.method, url, headers=headers, content=built.read()) as reply:
                    body = _parsed(await _bounded(reply), reply)
            except httpx2.ConnectError as error:
                raise UnreachableError("the connection failed", "the service") from error
        if reply.is_client_error:
            raise ToolError(
                f"The service refused it with HTTP {reply.status_code}: {str(address.scrubbed(body))[:1000]}"
            )
        reply.raise_for_status()
        return body or {"status": reply.status_code, "body": body}


async def download(address: Address) -> bytes:
    """The API's headers go only to the API's own host."""
    url, base = httpx2.URL(str(address.document_url)), httpx2.URL(str(address.url))
    headers = address.headers if (url.scheme, url.netloc) == (base.scheme, base.netloc) else {}
    try:
        async with httpx2.AsyncClient(timeout=30) as client, client.stream("GET", url, headers=headers) as reply:
            if not reply.is_success:
                raise ToolError(f"The document's address answered HTTP {reply.status_code}.")
            return await _bounded(reply)
    except (httpx2.HTTPError, ValueError) as error:
        raise ToolError(f"The document could not be downloaded ({type(error).__name__}).") from error


async def _bounded(reply: httpx2.Response) -> bytes:
    body = bytearray()
    async for piece in reply.aiter_bytes():
        if len(body := body + piece) > _MOST_BYTES:
            raise ValueError("the reply is too large")
    return bytes(body)


def _parsed(body: bytes, reply: httpx2.Response) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        kind = reply.headers.get("content-type", "text/plain")
        is_text = re.match(r"text/|application/.*(xml|yaml|json)", kind)
        return body.decode(reply.encoding or "utf-8", "replace") if is_text else f"({len(body):,} bytes of {kind})"


def _refuse_outside_references(value: Any) -> None:
    """Following one would read a file or an address that the document chose."""
    if isinstance(value, dict) and isinstance(value.get("$ref"), str) and not value["$ref"].startswith("#"):
        raise InvalidInputError(f"document: it refers to {value['$ref'][:80]!r}. Bundle it into one file first.")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _refuse_outside_references(item)
