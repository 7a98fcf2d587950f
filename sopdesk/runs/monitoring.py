"""What each run adds to the metrics and to the log. Neither names a user."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram

from sopdesk.answering.answers import FAULT_CODES, UNSURE, WITHHELD, Answer, Status, Step, StopReason, Turn, every_step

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
        for code in (*FAULT_CODES, "outcome_unknown", "fallback_model", UNSURE, WITHHELD):
            _WARNINGS.labels(agent, code)
    for tool in tools:
        _TOOL_CALLS.labels(tool)
        _TOOL_ERRORS.labels(tool)


@dataclass(frozen=True)
class Observed:
    """A run that has ended or paused."""

    answer: Answer
    steps: Sequence[Step]  # since it started or resumed, as are the turns
    turns: Sequence[Turn]
    tools: Collection[str]  # a model could make up other names without end
    rounds: int
    seconds: float
    question: str | None  # only if questions are logged


def observe(run: Observed) -> None:
    _count_calls(run)
    _count_run(run)
    fields = {
        **run.answer.model_dump(
            include={"run_id", "status", "stop_reason", "agent", "agent_version", "model", "usage"}
        ),
        "steps": run.rounds,
        "duration_ms": round(run.seconds * 1000),
        "warnings": [warning.code for warning in run.answer.warnings],
        **({"question": run.question} if run.question else {}),
    }
    log.info("run", extra={"fields": fields})


def _count_calls(run: Observed) -> None:
    for step in every_step(run.steps):
        tool = step.tool if step.tool in run.tools or step.agent else "(unknown)"
        _TOOL_CALLS.labels(tool).inc()
        _TOOL_ERRORS.labels(tool).inc(not step.result.success)
        _TOOL_SECONDS.labels(tool).observe(step.duration_ms / 1000)
    for turn in run.turns:
        _MODEL_SECONDS.labels(turn.model).observe(turn.duration_ms / 1000)
        used = {"input": turn.input_tokens, "output": turn.output_tokens, "cached": turn.cached_tokens}
        for kind, tokens in used.items():
            _TOKENS.labels(turn.model, kind).inc(max(tokens, 0))
        if turn.error:
            _MODEL_ERRORS.labels(turn.model, turn.error).inc()


def _count_run(run: Observed) -> None:
    answer = run.answer
    _RUNS.labels(answer.agent, answer.status).inc()
    if answer.status == "needs_approval":
        return
    _STEPS.labels(answer.agent).observe(run.rounds)
    _RUN_SECONDS.labels(answer.agent).observe(run.seconds)
    if answer.stop_reason in _LIMITS:
        _LIMIT_TRIPS.labels(answer.agent, answer.stop_reason).inc()
    for code in {warning.code for warning in answer.warnings}:
        _WARNINGS.labels(answer.agent, code).inc()
