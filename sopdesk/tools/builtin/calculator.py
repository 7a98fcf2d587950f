"""The `calculator` tool."""

from typing import Any

from pydantic import BaseModel, Field

from sopdesk.tools.base import Tool
from sopdesk.tools.builtin.arithmetic import SYNTAX, calculate
from sopdesk.tools.context import ToolContext


class Arguments(BaseModel, extra="forbid"):
    expression: str = Field(description="For example: 36000 / 240 * 1.34")


async def _call(arguments: dict[str, Any], context: ToolContext) -> dict[str, str]:
    expression = Arguments.model_validate(arguments).expression
    return {"expression": expression, "result": calculate(expression, context.today)}


CALCULATOR = Tool(
    "calculator", f"Exact arithmetic on numbers and dates. {SYNTAX}", Arguments.model_json_schema(), _call
)
