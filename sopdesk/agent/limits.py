"""Says when a run has reached one of its limits."""

from collections.abc import Sequence

from sopdesk.agent.state import RunState
from sopdesk.answering.answers import StopReason
from sopdesk.settings import Limits
from sopdesk.tools.calls import Call

_LONGEST_LAST_TURN = 30.0  # seconds
_SMALLEST_RESULT = 200  # tokens


def run_limit(limits: Limits, state: RunState, seconds: float) -> StopReason | None:
    if seconds >= limits.max_run_seconds:
        return "max_run_seconds"
    if state.tokens >= limits.max_run_tokens:
        return "max_run_tokens"
    if state.rounds >= limits.max_steps:
        return "max_steps"
    if state.rounds and _room(limits, state) < _SMALLEST_RESULT:
        return "context_full"
    return None


def call_limit(limits: Limits, call: Call, earlier: Sequence[Call]) -> StopReason | None:
    same_tool = [other for other in earlier if other.name == call.name]
    if sum(other.arguments == call.arguments for other in same_tool) >= limits.max_identical_calls:
        return "max_identical_calls"
    return "max_calls_per_tool" if len(same_tool) >= limits.max_calls_per_tool else None


def last_turn_seconds(limits: Limits) -> float:
    """The last turn has this long past the run's own time."""
    return min(_LONGEST_LAST_TURN, limits.max_run_seconds)


def conversation_tokens(limits: Limits) -> int:
    return limits.context_tokens // 4


def result_tokens(limits: Limits, state: RunState, calls: int) -> int:
    """What each result of a turn with so many calls may take."""
    return max(_SMALLEST_RESULT, min(limits.context_tokens // 4, _room(limits, state) // calls))


def _room(limits: Limits, state: RunState) -> int:
    """An eighth of the context is kept for the answer."""
    return limits.context_tokens * 7 // 8 - state.history_tokens
