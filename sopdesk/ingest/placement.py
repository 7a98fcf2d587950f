"""Decides which source a file or folder belongs to, so that no file is ever stored twice."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import sqlalchemy as sa

from sopdesk.ingest.folders import as_text
from sopdesk.store import documents, sources
from sopdesk.store.sources import Source


@dataclass(frozen=True)
class Place:
    """A source, and the file or folder on this machine that its documents' paths start from."""

    source: Source
    root: PurePosixPath

    def path_of(self, file: Path) -> str:
        return _relative(_location(file), self.root) or as_text(Path(file.name))

    def prefix_of(self, folder: Path) -> str:
        """What the paths of the documents in a folder start with."""
        return _prefix(_location(folder), self.root)


def place(connection: sa.Connection, knowledge_base_id: str, path: Path, name: str | None) -> Place:
    """`path` is absolute and exists. `name` is the source's name, if the admin gave one."""
    location, known = _location(path), sources.load_near(connection, knowledge_base_id, as_text(path))
    around = [source for source in known if source.location and location.is_relative_to(source.location)]
    around = [source for source in around if name in (None, source.name)]
    if around:
        source = max(around, key=lambda source: len(source.location or ""))
        return Place(source, PurePosixPath(source.location or ""))

    source = sources.ensure(connection, knowledge_base_id, name or str(location))
    if source.location and path in Path(source.location).parents and Path(source.location).is_dir():
        source = _grown(connection, source, _prefix(PurePosixPath(source.location), location))
    if path.is_dir() or not name:
        source = replace(source, location=str(location))
    target = Place(source, location)
    for other in known:
        if other.id == source.id or not other.location:
            continue
        if not other.is_named:
            _take_over(connection, other, target)
        elif other.location == source.location:  # the folder now holds another source's files
            sources.update(connection, other.id, location=None)
    sources.update(connection, source.id, location=source.location, **source.by_folder)
    return target


def named_folders_within(connection: sa.Connection, knowledge_base_id: str, folder: Path) -> list[Path]:
    """Subfolders that are sources in their own right. Only the outermost, as each finds those within it."""
    near = sources.load_near(connection, knowledge_base_id, as_text(folder))
    named = [Path(source.location) for source in near if source.location and source.is_named]
    inside = [path for path in named if folder in path.parents and path.is_dir()]
    return [path for path in inside if not any(other in path.parents for other in inside)]


def _grown(connection: sa.Connection, source: Source, prefix: str) -> Source:
    """A source that now starts at a parent folder keeps its documents, and with them their groups."""
    held = sources.document_ids_by_path(connection, source.id)
    for path in sorted(held, key=len, reverse=True):  # so that no new path is still taken
        documents.move(connection, held[path], source, prefix + path)
    groups, applies_to = ({prefix + folder: its[folder] for folder in its} for its in source.by_folder.values())
    return replace(source, folder_groups=groups, folder_applies_to=applies_to)


def _take_over(connection: sa.Connection, other: Source, target: Place) -> None:
    """Move the documents that lie under the target out of a source that was ingested before it."""
    root = PurePosixPath(other.location or "")
    if not (root.is_relative_to(target.root) or target.root.is_relative_to(root)):
        return
    held = sources.document_ids_by_path(connection, other.id)
    is_one_file = {path.partition("/")[0] for path in held} == {root.name} and not Path(root).is_dir()  # or an archive
    base = root.parent if is_one_file else root
    for path, document_id in held.items():
        location = base / path
        if location.is_relative_to(target.root):
            new_path = _relative(location, target.root) or location.name
            if documents.find_id(connection, target.source, new_path):
                documents.delete(connection, document_id)
            else:
                documents.move(connection, document_id, target.source, new_path)
    for theirs, ours in zip(other.by_folder.values(), target.source.by_folder.values(), strict=True):
        for prefix, groups in sorted(theirs.items(), reverse=True):
            if (base / prefix).is_relative_to(target.root):
                ours.setdefault(_prefix(base / prefix, target.root), groups)
            elif target.root.is_relative_to(base / prefix):
                ours.setdefault("", groups)
    if root.is_relative_to(target.root):
        sources.delete(connection, other.id)


def _location(path: Path) -> PurePosixPath:
    return PurePosixPath(as_text(path))


def _relative(location: PurePosixPath, root: PurePosixPath) -> str:
    return "/".join(location.relative_to(root).parts)


def _prefix(folder: PurePosixPath, root: PurePosixPath) -> str:
    return "".join(f"{part}/" for part in folder.relative_to(root).parts)
