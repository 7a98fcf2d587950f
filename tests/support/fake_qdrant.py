"""Qdrant's REST routes in front of qdrant-client's local mode, for where no server can be had."""

import warnings
from types import SimpleNamespace
from typing import Annotated

from fastapi import Body, Depends, FastAPI, Header, HTTPException
from qdrant_client import QdrantClient, models

KEY = "the-qdrant-key"
DONE = {"operation_id": 0, "status": "completed"}


def fake_qdrant():
    """The app. `app.state` has its `client`, its `version`, and the bodies that `created` collections and `indexed`."""
    client = QdrantClient(":memory:")

    async def admitted(api_key: Annotated[str | None, Header()] = None):
        if api_key != KEY:
            raise HTTPException(401, "Invalid API key")

    # Every route is async, so calls reach the local mode one at a time.
    app = FastAPI(dependencies=[Depends(admitted)])
    app.state = SimpleNamespace(client=client, version="1.19.0", created={}, indexed={})

    def ok(result):
        return {"result": result, "status": "ok", "time": 0}

    @app.get("/")
    async def version():
        return {"title": "qdrant", "version": app.state.version}

    @app.get("/collections")
    async def collections():
        return ok(client.get_collections())

    @app.get("/collections/{name}/exists")
    async def exists(name: str):
        return ok({"exists": client.collection_exists(name)})

    @app.put("/collections/{name}")
    async def create(name: str, body: Annotated[dict, Body()]):
        asked = app.state.created[name] = models.CreateCollection(**body)
        return ok(client.create_collection(name, asked.vectors, asked.sparse_vectors))

    @app.delete("/collections/{name}")
    async def drop(name: str):
        return ok(client.delete_collection(name))

    @app.put("/collections/{name}/index")
    async def index(name: str, body: Annotated[dict, Body()]):
        app.state.indexed.setdefault(name, {})[body["field_name"]] = body["field_schema"]
        return ok(DONE)

    @app.put("/collections/{name}/points")
    async def upsert(name: str, wait: bool, body: Annotated[dict, Body()]):
        assert wait
        return ok(client.upsert(name, models.PointsList(**body).points))

    @app.post("/collections/{name}/points")
    async def retrieve(name: str, body: Annotated[dict, Body()]):
        return ok(client.retrieve(name, body["ids"]))

    @app.post("/collections/{name}/points/delete")
    async def delete(name: str, wait: bool, body: Annotated[dict, Body()]):
        assert wait
        return ok(client.delete(name, models.FilterSelector(**body)))

    @app.post("/collections/{name}/points/count")
    async def count(name: str, body: Annotated[dict, Body()]):
        return ok(client.count(name, models.CountRequest(**body).filter))

    @app.post("/collections/{name}/points/query")
    async def query(name: str, body: Annotated[dict, Body()]):
        asked = models.QueryRequest(**body)
        options = {"using": asked.using, "query_filter": asked.filter, "search_params": asked.params}
        with warnings.catch_warnings(action="ignore"):
            return ok(client.query_points(name, asked.query, **options, limit=asked.limit, with_payload=False))

    return app
