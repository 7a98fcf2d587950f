"""Plots and the gap report, for editors. Runs with their traces, for admins."""

from fastapi import APIRouter, Request, Response

from sopdesk.access import rules
from sopdesk.api.console import charts
from sopdesk.api.console.listing import all_of, listing
from sopdesk.api.console.pages import page
from sopdesk.api.gate import CallersDesk
from sopdesk.desk import Desk
from sopdesk.runs.gaps import GapStatus
from sopdesk.runs.records import RunStatus

router = APIRouter(prefix="/insights")


@router.get("")
def plots_page(request: Request, desk: CallersDesk, days: int = 30, knowledge_base: str = "") -> Response:
    found = desk.insights(days=days, knowledge_base=knowledge_base or None)
    by_day = [(f"{each.day:%m-%d}", each) for each in found.days]
    last = len(found.runs_by_steps) - 1
    plots = {
        "questions": charts.chart(
            [(day, (t.answered, t.not_found, t.questions - t.answered - t.not_found)) for day, t in by_day]
        ),
        "steps": charts.chart([(f"{n}{'+' * (n == last)}", (runs,)) for n, runs in enumerate(found.runs_by_steps)]),
        "latency": charts.chart(
            [(day, (t.median_ms / 1000, t.p95_ms / 1000)) for day, t in by_day], stacked=False, whole=False
        ),
        "tokens": charts.chart([(day, (t.input_tokens, t.output_tokens)) for day, t in by_day]),
    }
    values = {"total": found.total, "plots": plots, "layout": charts}
    return page(request, "insights/plots.html", **values, days=days, bases=_edited_bases(desk))


@router.get("/gaps")
def gaps_page(
    request: Request, desk: CallersDesk, days: int = 30, knowledge_base: str = "", status: GapStatus = "open"
) -> Response:
    gaps = listing(
        request,
        desk.gaps(days=days, quickly=True, knowledge_base=knowledge_base or None, status=status),
        lambda gap: (gap.question, *gap.other_wordings, *gap.comments),
        {"-asked": lambda gap: gap.last_asked_at},
    )
    return page(request, "insights/gaps.html", gaps=gaps, days=days, status=status, bases=_edited_bases(desk))


@router.get("/runs")
def runs_page(
    request: Request, desk: CallersDesk, status: RunStatus | None = None, search: str = "", cursor: str | None = None
) -> Response:
    rules.require_admin(desk.caller, "read other people's runs")
    runs = desk.runs.list(status=status, search=search, cursor=cursor)
    return page(request, "insights/runs.html", runs=runs, status=status)


@router.get("/runs/{run_id}")
def trace_page(run_id: str, request: Request, desk: CallersDesk) -> Response:
    rules.require_admin(desk.caller, "read other people's runs")
    return page(request, "insights/trace.html", run=desk.runs.get(run_id))


def _edited_bases(desk: Desk) -> list[str]:
    return [base.name for base in all_of(desk.knowledge_bases.list) if rules.may_edit(desk.caller, base)]
