"""A run, shown as an A2A task."""

from datetime import UTC, datetime

from a2a import types as a2a
from a2a.helpers import new_data_part

from sopdesk.answering.answers import Step
from sopdesk.api.protocols.as_text import as_text
from sopdesk.runs.tasks import TaskRecord
from sopdesk.store.database import new_id

State = a2a.TaskState

HOW_TO_DECIDE = 'Reply to this task with the word approve or deny, or with the data {"approve": true, "id": ID}.'
STATES = {
    "running": State.TASK_STATE_WORKING,
    "needs_approval": State.TASK_STATE_INPUT_REQUIRED,
    "answered": State.TASK_STATE_COMPLETED,
    "not_found": State.TASK_STATE_COMPLETED,
    "stopped": State.TASK_STATE_COMPLETED,
    "failed": State.TASK_STATE_FAILED,
}
_JSON = "application/json"
_AS_DATA = {"run_id", "status", "stop_reason", "answer", "citations", "warnings", "confidence", "verified"}


def state_of(run: TaskRecord) -> a2a.TaskState:
    was_cancelled = (run.status, run.stop_reason) == ("stopped", "cancelled")
    return State.TASK_STATE_CANCELED if was_cancelled else STATES[run.status]


def task_of(run: TaskRecord, failure: str = "") -> a2a.Task:
    """`failure` is a cause that is told to the one who waits, and is not stored."""
    state = state_of(run)
    asked = a2a.Message(message_id=run.message_id, role=a2a.Role.ROLE_USER, parts=[a2a.Part(text=run.question)])
    asked.task_id, asked.context_id = run.run_id, run.context_id
    task = a2a.Task(id=run.run_id, context_id=run.context_id, history=[asked], status=a2a.TaskStatus(state=state))
    task.status.timestamp.FromDatetime(run.changed_at)
    text = as_text(run, run.question)
    if state == State.TASK_STATE_COMPLETED:
        data = new_data_part(run.model_dump(mode="json", include=_AS_DATA), _JSON)
        task.artifacts.append(a2a.Artifact(artifact_id="answer", name="answer", parts=[a2a.Part(text=text), data]))
    elif state == State.TASK_STATE_INPUT_REQUIRED:
        pending = new_data_part(run.model_dump(mode="json", include={"pending_approvals"}), _JSON)
        _say(task.status, run, f"{text}\n\n{HOW_TO_DECIDE}", pending)
    elif state != State.TASK_STATE_WORKING:
        _say(task.status, run, failure or text or f"The run ended early ({run.stop_reason}).")
    return task


def working(run: TaskRecord, step: Step) -> a2a.TaskStatusUpdateEvent:
    """The step is metadata, since many clients add every message's text to the answer."""
    status = a2a.TaskStatus(state=State.TASK_STATE_WORKING)
    status.timestamp.FromDatetime(datetime.now(UTC))
    update = a2a.TaskStatusUpdateEvent(task_id=run.run_id, context_id=run.context_id, status=status)
    update.metadata.update({"tool": step.tool, "success": step.result.success})
    return update


def ending(task: a2a.Task) -> list[a2a.TaskArtifactUpdateEvent | a2a.TaskStatusUpdateEvent]:
    return [
        *(
            a2a.TaskArtifactUpdateEvent(task_id=task.id, context_id=task.context_id, artifact=each, last_chunk=True)
            for each in task.artifacts
        ),
        a2a.TaskStatusUpdateEvent(task_id=task.id, context_id=task.context_id, status=task.status),
    ]


def _say(status: a2a.TaskStatus, run: TaskRecord, text: str, *more: a2a.Part) -> None:
    message = a2a.Message(message_id=new_id(), role=a2a.Role.ROLE_AGENT, parts=[a2a.Part(text=text), *more])
    message.task_id, message.context_id = run.run_id, run.context_id
    status.message.CopyFrom(message)
