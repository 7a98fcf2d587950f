"""Open WebUI sends its own chores as ordinary chats. They are no employee's questions, so no run is made of them."""

import json
import re

USER_HEADER = "X-OpenWebUI-User-Email"

_CHORE = re.compile(r"\s*### Task:\s+(?:Generate|Suggest|Analyze the chat history|You are an autocompletion)")
_FIRST_QUESTION = re.compile(r"<chat_history>\s*(?:SYSTEM:.*?\n)?USER: ([^\n]+)", re.DOTALL)
_LONGEST_TITLE = 40


def reply_to_chore(prompt: str) -> str | None:
    """A title, tags, follow-ups, search queries or a completion, in the JSON that it expects."""
    if not _CHORE.match(prompt):
        return None
    task, question = prompt.partition("<chat_history>")[0], _FIRST_QUESTION.search(prompt)
    title = question[1][:_LONGEST_TITLE] if question else ""
    replies: dict[str, object] = {"follow_ups": [], "tags": [], "queries": [], "title": title}
    name = next((name for name in replies if f'"{name}"' in task), "title" if "title" in task else "text")
    return json.dumps({name: replies.get(name, "")}, ensure_ascii=False)
