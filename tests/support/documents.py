"""Small documents on disk, and short views of what a desk holds."""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def statuses(report):
    return {file.document: file.status for file in report.files}


def stored(desk, knowledge_base=None):
    return [document.document for document in desk.documents.list(knowledge_base).items]


def groups(desk):
    return {document.document: document.groups for document in desk.documents.list().items}


def found(desk, query, **options):
    """The texts that a keyword search returns."""
    return [passage.text for passage in desk.search(query, mode="keyword", rerank=False, **options).passages]


def as_user(desk, name, role=None, groups=None):
    return desk.with_key(desk.keys.create(name, role=role, groups=groups).key)
