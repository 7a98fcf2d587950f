"""A2A's operations, for one caller at one endpoint."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import NoReturn

from a2a import types as a2a
from a2a.server.context import ServerCallContext
from a2a.server.events import Event as Update
from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
from a2a.utils import errors as refusals
from a2a.utils.task import apply_history_length, validate_history_length, validate_page_size

from sopdesk.answering.answers import Event, Started, Step
from sopdesk.answering.channels import Channel
from sopdesk.api.background import Background, Progress
from sopdesk.api.problems import log_if_unexpected, problem_of
from sopdesk.api.protocols.a2a import messages, views
from sopdesk.desk import Desk
from sopdesk.runs.tasks import TaskRecord
from sopdesk.store.database import new_id
from sopdesk.studio.views import PublishedAgent

log = logging.getLogger(__name__)

_UNFINISHED = ("running", "needs_approval")
_POLL_SECONDS = 0.25


class Handler(RequestHandler):
    def __init__(self, desk: Desk, agent: PublishedAgent, background: Background) -> None:
        self._desk, self._agent, self._background, self._tasks = desk, agent, background, desk.tasks_at(agent.id)

    @validate_request_params
    async def on_message_send(self, params: a2a.SendMessageRequest, context: ServerCallContext) -> a2a.Task:
        with _as_a2a_errors():
            run, progress = await self._begin(params)
            task = views.task_of(run)
            if not params.configuration.return_immediately:
                async for update in self._until_it_pauses(run, progress):
                    task = update if isinstance(update, a2a.Task) else task
            return apply_history_length(task, params.configuration)

    @validate_request_params
    async def on_message_send_stream(
        self, params: a2a.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Update, None]:
        with _as_a2a_errors():
            run, progress = await self._begin(params)
            under_way = run.model_copy(update={"status": "running"})  # a quick one may have ended already
            yield apply_history_length(views.task_of(under_way), params.configuration)
            async for update in self._until_it_pauses(run, progress):
                for each in views.ending(update) if isinstance(update, a2a.Task) else [update]:
                    yield each

    @validate_request_params
    async def on_get_task(self, params: a2a.GetTaskRequest, context: ServerCallContext) -> a2a.Task:
        validate_history_length(params)
        with _as_a2a_errors():
            return apply_history_length(views.task_of(await self._run(params.id)), params)

    @validate_request_params
    async def on_cancel_task(self, params: a2a.CancelTaskRequest, context: ServerCallContext) -> a2a.Task:
        with _as_a2a_errors():
            if (await self._run(params.id)).status in _UNFINISHED:
                await self._desk.acancel(params.id)
                if (task := views.task_of(await self._run(params.id))).status.state == views.State.TASK_STATE_CANCELED:
                    return task
            raise refusals.TaskNotCancelableError("The task has already ended.")

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: a2a.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Update, None]:
        """It reads the database, since the run may be in another replica."""
        with _as_a2a_errors():
            if (run := await self._run(params.id)).status not in _UNFINISHED:
                raise refusals.UnsupportedOperationError("The task has ended. Get it instead.")
            yield views.task_of(run)
            while run.status == "running":
                await asyncio.sleep(_POLL_SECONDS)
                run = await self._run(params.id)
            for each in views.ending(views.task_of(run)):
                yield each

    async def on_list_tasks(self, params: a2a.ListTasksRequest, context: ServerCallContext) -> a2a.ListTasksResponse:
        validate_history_length(params)
        validate_page_size(size := params.page_size if params.HasField("page_size") else 50)
        if params.HasField("status_timestamp_after"):
            raise refusals.InvalidParamsError("statusTimestampAfter is not supported.")
        cancelled = params.status == views.State.TASK_STATE_CANCELED
        wanted = ["stopped"] if cancelled else [name for name, state in views.STATES.items() if state == params.status]
        with _as_a2a_errors():
            runs, total = await asyncio.to_thread(
                self._tasks.find,
                params.context_id,
                wanted if params.status else None,
                cancelled,
                size,
                params.page_token,
            )
        reached = int(params.page_token or 0) + len(runs)
        return a2a.ListTasksResponse(
            tasks=[apply_history_length(views.task_of(run), params) for run in runs],
            next_page_token=str(reached) if reached < total else "",
            page_size=size,
            total_size=total,
        )

    async def on_get_extended_agent_card(self, params: object, context: ServerCallContext) -> NoReturn:
        raise refusals.UnsupportedOperationError("There is no extended card.")

    async def _no_push(self, params: object, context: ServerCallContext) -> NoReturn:
        raise refusals.PushNotificationNotSupportedError

    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_push

    async def _begin(self, request: a2a.SendMessageRequest) -> tuple[TaskRecord, Progress]:
        messages.check(request)
        message = request.message
        if message.task_id:
            events = await self._decide(await self._run(message.task_id), message)
        else:
            last = await asyncio.to_thread(self._tasks.latest_in, message.context_id) if message.context_id else None
            if last and last.status == "needs_approval" and messages.decision_word(message) is not None:
                events = await self._decide(last, message)
            else:
                events = self._ask(request, last.conversation_id if last else None)
        progress = self._background.start(events, self._tasks.interrupt)
        if not isinstance(first := await progress.get(), Started):
            raise first if isinstance(first, Exception) else refusals.InternalError("The server is stopping.")
        return await self._run(first.run_id), progress

    def _ask(self, request: a2a.SendMessageRequest, conversation_id: str | None) -> AsyncGenerator[Event, None]:
        message, options = request.message, messages.options_in(request)
        channel = Channel(
            "a2a", (), self._agent.id, message.context_id or new_id(), message.message_id, options.sopdesk_hops
        )
        return self._desk.through(channel).ask_stream(
            messages.question_in(message),
            agent=self._agent.name,
            conversation_id=conversation_id,
            as_of=options.as_of,
            knowledge_bases=options.knowledge_bases,
        )

    async def _decide(self, run: TaskRecord, message: a2a.Message) -> AsyncGenerator[Event, None]:
        if message.context_id not in ("", run.context_id):
            raise refusals.InvalidParamsError("That task belongs to another context.")
        # Or a client's retry would approve the next call, which nobody has seen.
        if await asyncio.to_thread(self._tasks.was_decided_by, run.run_id, message.message_id):
            raise refusals.InvalidParamsError("A message with that id has already decided a call. Get the task.")
        if run.status != "needs_approval":
            raise refusals.UnsupportedOperationError(
                "The task waits for no input. Follow it up with its contextId alone."
            )
        if not run.pending_approvals:
            raise refusals.UnsupportedOperationError("A document of this task is deleted or closed to you. Ask again.")
        desk = self._desk.through(Channel("a2a", message_id=message.message_id))
        *others, (last, approve) = messages.decisions_in(message, run.pending_approvals).items()
        for approval_id, its_decision in others:
            await desk.adecide(run.run_id, approval_id, approve=its_decision)
        return desk.decide_stream(run.run_id, last, approve=approve)

    async def _until_it_pauses(
        self, run: TaskRecord, progress: Progress
    ) -> AsyncGenerator[a2a.TaskStatusUpdateEvent | a2a.Task, None]:
        """An update for each step, and then the task. Text is sent only once it has been checked."""
        failure = ""
        while (event := await progress.get()) is not None:
            if isinstance(event, Step):
                yield views.working(run, event)
            elif isinstance(event, Exception):
                failure = problem_of(event).detail
        yield views.task_of(await self._run(run.run_id), failure)

    async def _run(self, task_id: str) -> TaskRecord:
        if (run := await asyncio.to_thread(self._tasks.get, task_id)) is None:
            raise refusals.TaskNotFoundError
        return run


@contextmanager
def _as_a2a_errors() -> Iterator[None]:
    """The SDK would send a caller the text of any other exception."""
    try:
        yield
    except refusals.A2AError:
        raise
    except Exception as error:
        log_if_unexpected(log, error, "An A2A request failed")
        problem = problem_of(error)
        raise (refusals.InvalidParamsError if problem.status < 500 else refusals.InternalError)(
            problem.detail
        ) from None
