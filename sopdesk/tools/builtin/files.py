"""The tools for the caller's workspace."""

from typing import Annotated, Any

from pydantic import AfterValidator

from sopdesk.access.callers import Caller
from sopdesk.store.database import Database
from sopdesk.tools.python import tool
from sopdesk.user_files.workspace import Workspace, checked_path

WorkspacePath = Annotated[str, AfterValidator(checked_path)]


def workspace_tools(database: Database) -> list[object]:
    @tool
    def list_files(caller: Caller) -> dict[str, Any]:
        """List the text files in the user's own workspace."""
        return {"files": Workspace(database, caller).list().items}

    @tool
    def read_file(path: WorkspacePath, caller: Caller) -> dict[str, str]:
        """Read a text file in the user's own workspace."""
        return {"path": path, "content": Workspace(database, caller).read(path)}

    @tool(side_effects=True)
    def write_file(path: WorkspacePath, content: str, caller: Caller) -> dict[str, str]:
        """Write a text file in the user's own workspace, in place of any that has this path."""
        Workspace(database, caller).write(path, content)
        return {"written": path}

    @tool(side_effects=True)
    def delete_file(path: WorkspacePath, caller: Caller) -> dict[str, str]:
        """Delete a file in the user's own workspace."""
        Workspace(database, caller).delete(path)
        return {"deleted": path}

    return [list_files, read_file, write_file, delete_file]
