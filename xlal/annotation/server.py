"""A session over HTTP, as docs/http-api.md describes it.

Handlers are coroutines that call the session directly. That takes them one at a time, with no locks.
"""

import asyncio
import mimetypes
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from xlal.annotation import PAGE
from xlal.annotation.guard import Guard
from xlal.errors import XlalError, told
from xlal.project import status, views
from xlal.project.members import Members
from xlal.project.review import review
from xlal.project.session import Session
from xlal.project.spreading import MOST_PLACES
from xlal.project.store import StoreError
from xlal.query.beliefs import Question

POLL_SECONDS = 0.05

Number = Annotated[int, Field(ge=0, lt=2**31)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")
    id: str | None = Field(None, min_length=1, max_length=100)

    def id_for(self, session: Session) -> str | None:
        """Two members' programs may number their changes alike."""
        return f"{session.who}/{self.id}" if self.id and session.project.voter else self.id


class Reply(Change):
    sentence: Number
    start: Number
    stop: Number
    tags: list[Annotated[str, Field(max_length=100)] | None]
    bad_text: bool = False
    note: str = Field("", max_length=10_000)
    replaces: Number | None = None
    seconds: Seconds = 0


class Target(Change):
    number: Number


class Spread(Target):
    places: list[tuple[Number, Number]] = Field(max_length=MOST_PLACES)
    seconds: Seconds = 0


async def _own_session(request: Request) -> Session:
    return request.scope["xlal.session"]


Own = Annotated[Session, Depends(_own_session)]


def make_app(
    owner: Session, secret: str, model_status: Callable[[], dict[str, str | None]], *, framed: bool = False
) -> FastAPI:
    """`secret` is the owner's. Each member of the team has their own."""
    api, members = APIRouter(prefix="/{secret}/api"), Members(owner, secret)

    @api.get("/state")
    async def state(
        session: Own, held_out: bool = False, wait: Annotated[float, Query(ge=0, le=60)] = 0
    ) -> Any:
        deadline = time.monotonic() + wait
        while not ((now := session.state(held=held_out))["question"] or now["finished"]):
            if time.monotonic() >= deadline:
                break
            await asyncio.sleep(POLL_SECONDS)
        return now | {"model": model_status()}

    @api.post("/answers")
    async def answer(session: Own, reply: Reply, held_out: bool = False) -> Any:
        options = reply.model_dump(include={"bad_text", "note", "replaces", "seconds"})
        session.answer(
            reply.id_for(session), Question(reply.sentence, reply.start, reply.stop), reply.tags, **options
        )
        return await state(session, held_out)

    @api.post("/undo")
    async def undo(session: Own, target: Target, held_out: bool = False) -> Any:
        session.undo(target.id_for(session), target.number)
        return await state(session, held_out)

    @api.post("/restore")
    async def restore(session: Own, target: Target, held_out: bool = False) -> Any:
        session.undo(target.id_for(session), target.number, restore=True)
        return await state(session, held_out)

    @api.post("/spread")
    async def spread(session: Own, chosen: Spread, held_out: bool = False) -> Any:
        session.spread(chosen.id_for(session), chosen.number, chosen.places, seconds=chosen.seconds)
        return await state(session, held_out)

    @api.get("/question")
    async def question(session: Own, sentence: Number, start: Number, stop: Number) -> Any:
        session.project.sync()
        return session.view(Question(sentence, start, stop))

    @api.get("/context")
    async def context(session: Own, sentence: Number, reach: Annotated[int, Query(ge=1, le=50)] = 2) -> Any:
        return views.context_view(session.project, sentence, reach)

    @api.get("/occurrences")
    async def occurrences(session: Own, number: Number) -> Any:
        return session.occurrences(number)

    @api.get("/search")
    async def search(session: Own, text: Annotated[str, Query(max_length=500)]) -> Any:
        return session.search(text)

    @api.get("/history")
    async def history(session: Own, before: Number = 0) -> Any:
        return session.past(before)

    @api.get("/progress")
    async def progress(session: Own) -> Any:
        now = status.status(owner.project)
        if session is not owner:
            now |= {"annotators": {session.who: now["annotators"].get(session.who, 0)}, "model": None}
        return now | {"rows": list(status.as_rows(now))}

    @api.get("/review")
    async def to_review(session: Own) -> Any:
        if session is not owner:
            raise HTTPException(403, "Only the project's owner reviews answers.")
        owner.queue.refresh()
        return review(owner.project, owner.queue.plan)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        members.close()

    # Windows takes this from its registry, where editors change it, and browsers then refuse the scripts.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.include_router(api)
    app.mount("/{secret}", StaticFiles(directory=PAGE, html=True))
    app.add_middleware(Guard, members=members, framed=framed)
    for kind in (XlalError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refused)
    return app


async def _refused(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"])).encode(errors="replace").decode()
        return JSONResponse({"error": f"{field}: {problem['msg']}."}, 422)
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    return JSONResponse({"error": told(error)}, 507 if isinstance(error, StoreError | OSError) else 422)
