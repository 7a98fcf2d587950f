"""Hit rates of default search with the int8 encoders and at full precision.

python benchmarks/precision.py SET...
"""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness import QuestionSet, sets_from_arguments
from quality import ingested, scored, show


def main(sets: list[QuestionSet], scratch: Path, stack: ExitStack) -> None:
    counts = [sum(bool(question.evidence) for question in chosen.questions) for chosen in sets]
    print("| hit@1 / hit@5 | " + " | ".join(f"{s.name} ({n})" for s, n in zip(sets, counts, strict=True)) + " | mean |")
    for label, runtime in (("int8", "onnx"), ("full precision", "torch")):
        results = scored(ingested(stack, sets, scratch, runtime), sets)
        show(label, results)
        hits = [
            (round((r.hit_at_1 or 0) * n), round((r.hit_at_5 or 0) * n)) for r, n in zip(results, counts, strict=True)
        ]
        print(f"{label}: {' / '.join(str(sum(column)) for column in zip(*hits, strict=True))} of {sum(counts)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ExitStack() as open_desks:
        main(sets_from_arguments(__doc__), Path(folder), open_desks)
