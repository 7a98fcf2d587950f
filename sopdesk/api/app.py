"""The application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from sopdesk.api import (
    agents,
    ask,
    documents,
    jobs,
    knowledge,
    monitoring,
    openai_style,
    own_files,
    peers,
    people,
    runs,
    search,
    sign_in,
    tools,
    upkeep,
)
from sopdesk.api.background import Background
from sopdesk.api.gate import Gate
from sopdesk.api.problems import Problem, answer_errors_as_problems
from sopdesk.api.protocols import add_protocols
from sopdesk.desk import Desk
from sopdesk.waiting import promptly


def create_app(desk: Desk) -> FastAPI:
    @asynccontextmanager
    async def carrying_out_jobs(_app: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as work:
            work.enter_context(desk.working())
            await asyncio.to_thread(desk.fail_interrupted_tasks)
            yield
            await app.state.background.close()
            await asyncio.to_thread(work.close)

    app = FastAPI(
        title="sopdesk",
        version=version("sopdesk"),
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        lifespan=carrying_out_jobs,
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    app.state.desk, app.state.background = desk, Background()
    app.add_middleware(Gate, desk=desk)
    app.add_middleware(monitoring.Watch)
    answer_errors_as_problems(app)
    app.include_router(monitoring.router)
    app.include_router(sign_in.router)
    for module in (ask, search, runs, knowledge, documents, jobs, agents, tools, peers, own_files, people, upkeep):
        app.include_router(module.router, prefix="/v1")
    app.include_router(openai_style.router, prefix="/v1")
    add_protocols(app)

    @app.get("/", include_in_schema=False)
    async def front_page() -> RedirectResponse:
        return RedirectResponse("docs")

    @app.get("/healthz", tags=["health"])
    async def is_alive() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/readyz", tags=["health"])
    async def is_ready() -> dict[str, str]:
        """The encoders are loaded before the server listens, so this checks the database. Qdrant is left out:
        while it is down, no other replica could do better, and uploads and admin routes still work."""
        await promptly(desk.keys.has_admin)
        return {"status": "ready"}

    return app
