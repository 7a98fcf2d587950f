"""A tool of your own. Its weather is made up.

export SOPDESK_TOOL_MODULES=examples/weather_tool.py
sopdesk tool test get_weather city=台北
sopdesk agent create weather --tool get_weather --tool calculator
"""

from typing import Annotated

from pydantic import Field

from sopdesk import ToolError, tool

CELSIUS = {("台北", "臺北", "taipei"): 31, ("東京", "东京", "tokyo"): 24, ("上海", "shanghai"): 27}


@tool
def get_weather(city: Annotated[str, Field(description="In Chinese or English.")]) -> dict[str, str | int]:
    """The temperature in a city now, in degrees Celsius."""
    for names, celsius in CELSIUS.items():
        if city.strip().lower() in names:
            return {"city": city, "celsius": celsius}
    raise ToolError(f"There is no weather for {city}. The cities are Taipei, Tokyo and Shanghai.")
