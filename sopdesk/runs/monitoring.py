"""What each run adds to the metrics and to the log. Neither names a user."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, get_args

from prometheus_client import CollectorRegistry, Counter, Histogram

from sopdesk.answering.answers import Answer, Status, StopReason, every_step

if TYPE_CHECKING:
    from sopdesk.agent.definition import AgentDefinition
    from sopdesk.agent.state import RunState

log = logging.getLogger("sopdesk.runs")

REGISTRY = CollectorRegistry()
SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300)
_LIMITS = [reason for reason in get_args(StopReason) if reason.startswith(("max_", "context_"))]


def counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace="sopdesk", registry=REGISTRY)


def histogram(name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
    return Histogram(name, meaning, labels, namespace="sopdesk", registry=REGISTRY, buckets=buckets)


_RUNS = counter("runs", "Runs that ended or paused for an approval.", "agent", "status")
_STEPS = histogram("run_steps", "Turns with tool calls in a run.", (0, 1, 2, 3, 4, 6, 8, 12, 16, 32), "agent")
_RUN_SECONDS = histogram("run_duration_seconds", "A run's time, without waits for approval.", SECONDS, "agent")
_LIMIT_TRIPS = counter("limit_trips", "Runs stopped by a limit.", "agent", "limit")
_WARNINGS = counter("answer_warnings", "Warnings that reached a user.", "agent", "code")
_TOOL_CALLS = counter("tool_calls", "Tool calls, with the refused ones.", "tool")
_TOOL_ERRORS = counter("tool_errors", "Tool calls that failed or were refused.", "tool")
_TOOL_SECONDS = histogram("tool_duration_seconds", "A tool call's time.", SECONDS, "tool")
_MODEL_SECONDS = histogram("model_duration_seconds", "A model request's time.", SECONDS, "model")
_MODEL_ERRORS = counter("model_errors", "Model requests that failed.", "model", "kind")
_TOKENS = counter("tokens", "Tokens, as the provider reported them. Input includes cached.", "model", "kind")


def declare(agents: Sequence[str], tools: Sequence[str]) -> None:
    """Start these at zero, or Prometheus would miss their first increase."""
    for agent in agents:
        for status in get_args(Status):
            _RUNS.labels(agent, status)
        for limit in _LIMITS:
            _LIMIT_TRIPS.labels(agent, limit)
        for code in ("outcome_unknown", "unsupported_figure", "wrong_bracket", "unknown_citation", "fallback_model"):
            _WARNINGS.labels(agent, code)
    for tool in tools:
        _TOOL_CALLS.labels(tool)
        _TOOL_ERRORS.labels(tool)


class Observation:
    """From the start of a run, or its resumption, to its end or its next pause."""

    def __init__(self, agent: "AgentDefinition", state: "RunState", log_question: bool) -> None:
        self._agent, self._state, self._log_question = agent, state, log_question
        self._steps_before, self._turns_before = len(state.steps), len(state.turns)

    def close(self, answer: Answer) -> None:
        self._count_calls()
        self._count_run(answer)
        fields = {
            **answer.model_dump(
                include={"run_id", "status", "stop_reason", "agent", "agent_version", "model", "usage"}
            ),
            "steps": self._state.rounds,
            "duration_ms": round(self._state.seconds * 1000),
            "warnings": [warning.code for warning in answer.warnings],
            **({"question": self._state.question} if self._log_question else {}),
        }
        log.info("run", extra={"fields": fields})

    def _count_calls(self) -> None:
        known = {tool.name for tool in self._agent.every_tool()}
        for step in every_step(self._state.steps[self._steps_before :]):
            tool = (
                step.tool if step.tool in known or step.agent else "(unknown)"
            )  # a model could make up labels without end
            _TOOL_CALLS.labels(tool).inc()
            _TOOL_ERRORS.labels(tool).inc(not step.result.success)
            _TOOL_SECONDS.labels(tool).observe(step.duration_ms / 1000)
        for turn in self._state.turns[self._turns_before :]:
            _MODEL_SECONDS.labels(turn.model).observe(turn.duration_ms / 1000)
            used = {"input": turn.input_tokens, "output": turn.output_tokens, "cached": turn.cached_tokens}
            for kind, tokens in used.items():
                _TOKENS.labels(turn.model, kind).inc(max(tokens, 0))
            if turn.error:
                _MODEL_ERRORS.labels(turn.model, turn.error).inc()

    def _count_run(self, answer: Answer) -> None:
        agent = self._agent.name
        _RUNS.labels(agent, answer.status).inc()
        if answer.status == "needs_approval":
            return
        _STEPS.labels(agent).observe(self._state.rounds)
        _RUN_SECONDS.labels(agent).observe(self._state.seconds)
        if answer.stop_reason in _LIMITS:
            _LIMIT_TRIPS.labels(agent, answer.stop_reason).inc()
        for code in {warning.code for warning in answer.warnings}:
            _WARNINGS.labels(agent, code).inc()
