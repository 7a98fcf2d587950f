"""Tells a greeting or a thank-you from a question."""

import re

from sopdesk.text.fold import fold

_COURTESY = re.compile(
    r"[你您妳]们?好|大家好|哈[啰喽罗]|嗨|[早午晚]安|(?:早上|上午|中午|下午|晚上)好|在吗|在不在|[谢多感]谢[你您]?|辛苦了|再见|拜拜|掰掰|好的"
    r"|了解|你是谁|你(?:会|能|可以)做什么|[啊呀喔哦吗早]"
    r"|\b(?:hi|hello|hey|there|good (?:morning|afternoon|evening|day|night)|thanks?(?: you)?|(?:so|very) much|a lot|thx"
    r"|(?:good)?bye|ok(?:ay)?|cheers|how are you|who are you|what can you do|help|everyone)\b"
)


def is_small_talk(question: str) -> bool:
    return not any(map(str.isalnum, _COURTESY.sub("", fold(question))))
