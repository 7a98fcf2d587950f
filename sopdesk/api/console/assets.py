"""The styles and scripts of the console, and of /docs."""

import hashlib
from functools import cache
from pathlib import Path

import fastapi_offline
from fastapi import APIRouter, Response

from sopdesk.errors import NotFoundError

router = APIRouter()

# Not from `mimetypes`, which on Windows may call a script text/plain.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _files() -> dict[str, bytes]:
    ours = Path(__file__).with_name("static").iterdir()
    swagger = Path(fastapi_offline.__file__).with_name("static").glob("swagger-ui*")
    return {file.name: file.read_bytes() for file in sorted([*ours, *swagger]) if file.suffix in _TYPES}


@cache
def fingerprint() -> str:
    """It is in every address, so a browser may keep the files for ever and still gets a new release's."""
    return hashlib.sha256(b"".join(_files().values())).hexdigest()[:12]


@router.get("/static/{release}/{file}")
async def asset(release: str, file: str) -> Response:
    if file not in _files():
        raise NotFoundError("There is no such file.")
    caching = "public, max-age=31536000, immutable" if release == fingerprint() else "no-cache"
    headers = {"Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return Response(_files()[file], headers=headers, media_type=_TYPES[Path(file).suffix])
