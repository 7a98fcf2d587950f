"""The `calculator` tool."""

from typing import Any

from pydantic import BaseModel, Field

from sopdesk.agent.context import RunContext
from sopdesk.agent.tools.arithmetic import SYNTAX, calculate
from sopdesk.agent.tools.base import Tool


class Arguments(BaseModel, extra="forbid"):
    expression: str = Field(description="For example: 36000 / 240 * 1.34")


async def _call(arguments: dict[str, Any], context: RunContext) -> dict[str, str]:
    expression = Arguments.model_validate(arguments).expression
    return {"expression": expression, "result": calculate(expression, context.today)}


CALCULATOR = Tool(
    "calculator", f"Exact arithmetic on numbers and dates. {SYNTAX}", Arguments.model_json_schema(), _call
)
