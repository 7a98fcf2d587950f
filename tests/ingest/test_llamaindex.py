from llama_index.core import Document, SimpleDirectoryReader
from llama_index.core.readers import StringIterableReader

from tests.support.documents import found, statuses, stored, write


def test_a_directory_readers_output_is_ingested_replaced_and_pruned(desk, tmp_path):
    folder = write(tmp_path / "docs", {"leave.txt": "請假辦法\n第 1 條\n病假三十日。", "pay.txt": "Payday is Friday."})

    def sync():
        report = desk.ingest(SimpleDirectoryReader(folder).load_data(), source="wiki", prune=True)
        return [file.status for file in report.files]

    assert sync() == ["added", "added"]
    assert desk.search("病假", mode="keyword", rerank=False).passages[0].section == "請假辦法 > 第 1 條"
    assert sync() == ["unchanged", "unchanged"]
    write(folder, {"leave.txt": "病假四十日。"})
    (folder / "pay.txt").unlink()
    assert sync() == ["updated", "removed"]
    assert found(desk, "病假") == ["病假四十日。"]


def test_pages_of_one_file_become_one_document(desk):
    pages = ["Article 1\n\nPay is 2*1.5*base for <grade> staff.", "", "Article 2\n\nLeave is paid."]
    desk.ingest(
        Document(text=text, metadata={"file_name": "a.pdf", "page_label": str(n)}) for n, text in enumerate(pages, 1)
    )
    assert stored(desk) == ["a.pdf"]
    [passage] = desk.search("leave", mode="keyword", rerank=False).passages
    assert (passage.section, passage.page) == ("Article 2", 3)
    assert found(desk, "staff") == ["Pay is 2*1.5*base for <grade> staff."]


def test_nameless_documents_are_not_duplicated_or_pruned(desk):
    for status in ("added", "unchanged"):
        report = desk.ingest(StringIterableReader().load_data(["Leave is paid.", "Payday is Friday."]))
        assert report.counts[status] == 2
    assert statuses(desk.ingest(Document(text="Use the VPN.", id_="vpn"), prune=True)) == {"vpn": "added"}
    assert len(stored(desk)) == 3


def test_a_bad_document_costs_only_itself(make_desk):
    documents = [
        Document(text=text, id_=name) for name, text in {"empty": " ", "big": "a " * 2**20, "good": "Yes."}.items()
    ]
    documents.append(Document(text="Odd name.", metadata={"file_name": "a\udcb0.txt"}))
    report = make_desk(max_file_mb=1).ingest(documents)
    assert [file.status for file in report.files] == ["failed", "failed", "added", "added"]
