"""Set-up that hundreds of tests would each repeat is done once. Every result still comes from the real part."""

import os
from contextlib import contextmanager

from sopdesk.encoders.onnx_models import _Graph
from sopdesk.parsing import isolation


def remember_encodings(patch):
    """A model's output depends on its own text alone, as tests/encoders shows."""
    real = _Graph._run

    def run(graph, first, second=None):
        known, key = vars(graph).setdefault("known", {}), (*first.ids, None, *(second.ids if second else ()))
        if key not in known:
            known[key] = real(graph, first, second)
        return known[key].copy()

    patch.setattr(_Graph, "_run", run)


@contextmanager
def keeping_readers(patch):
    """A reading process that is idle at the end of one ingest serves the next that would start it in the same way."""
    parser, idle = isolation.IsolatedParser, {}
    start, stop = parser.start, parser._stop

    def way():
        return isolation.WORKER_COMMAND, os.environ.get("PATH")

    def take(self):
        if not self._worker:
            self._worker, self.way = idle.pop(way(), None), way()
        return start(self)

    def leave(self, *_):
        if self._worker and self._turn.acquire(blocking=False):
            if idle.setdefault(self.way, self._worker) is self._worker:
                self._worker = None
            self._turn.release()
        stop(self)

    patch.setattr(parser, "start", take)
    patch.setattr(parser, "__exit__", leave)
    yield
    for worker in idle.values():
        with worker:
            worker.kill()
