"""The part of the cache that finds things: one tantivy index of every brain's passages."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import tantivy
from tantivy import Occur, Query

from app.core.errors import UserError
from app.core.i18n import _
from app.core.records import ItemKind
from app.core.store.catalog.items import Item
from app.core.store.passages import ITEM_SHIFT, KIND_BITS, Passage, PassageKind
from app.core.system import files
from app.core.text import index_labels
from app.core.text.terms import analyzer, index_text

# The memory that a writer may use before it writes a segment to disk.
WRITER_BYTES = 30_000_000
_WRITER_THREADS = 1
# The most groups that tantivy counts in one aggregation.
_MAX_BUCKETS = 65_000


class DamagedIndex(UserError):
    """The index cannot be used, and must be rebuilt."""

    def __init__(self) -> None:
        super().__init__(f"{_('The search index is damaged.')} {_('Run `memory-calendar doctor --fix`.')}")


@contextmanager
def _translating_errors(writing_in: Path | None = None) -> Iterator[None]:
    """Raise tantivy's errors as `DamagedIndex`, or as `OSError` if the folder `writing_in` cannot be written."""
    try:
        yield
    except BaseException as error:
        is_rust_panic = type(error).__name__ == "PanicException"  # The class cannot be imported.
        if not isinstance(error, ValueError) and not is_rust_panic:
            raise
        # Tantivy's threads do not report why they failed, so the disk is checked here. Discarding an intact index
        # because the disk is full would leave nothing to search.
        if writing_in and writing_in.is_dir() and not _can_write_segment(writing_in):
            raise files.unwritable(writing_in) from error
        raise DamagedIndex from error


def _can_write_segment(folder: Path) -> bool:
    import shutil  # slow to import, and rarely needed

    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > WRITER_BYTES


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    # Neither the text nor the terms' positions are stored: packs have the text, and the final hits are checked there.
    builder.add_text_field("text", tokenizer_name="terms", index_option="freq")
    # The labels are the brain's id, the kind of a pin or a note, and those of `text/index_labels.py`.
    builder.add_text_field("labels", tokenizer_name="raw", index_option="basic")
    # `item` is the item's number. `key` also says where in the item the passage is: see `passages.py`.
    builder.add_integer_field("item", indexed=True, fast=True)
    builder.add_integer_field("key", fast=True)
    builder.add_integer_field("time", fast=True)
    return builder.build()


def _matches_checksum(data: bytes) -> bool:
    """Whether a segment file is intact.

    Such a file ends with a JSON footer that holds the checksum, then four bytes each of the footer's length and a
    magic number.
    """
    footer_length = int.from_bytes(data[-8:-4], "little")
    footer_start = len(data) - 8 - footer_length
    checksum = zlib.crc32(data[:footer_start])
    return f'"crc":{checksum}'.encode() in data[footer_start:]


class Index:
    """The index in one folder. Search it through `view`, and change it through `writer`."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self._folder = folder
        # Tantivy replaces this file at each commit.
        self._meta_file = folder / "meta.json"
        self._view: IndexView | None = None
        self._view_stamp = ""
        with _translating_errors(folder if create else None):
            if create:
                folder.mkdir()
                self._index = tantivy.Index(_schema(), str(folder))
            else:
                self._index = tantivy.Index.open(str(folder))
            self._index.config_reader("manual")
            self._index.register_tokenizer("terms", analyzer())

    def view(self) -> "IndexView":
        """A view of the latest commit. It is the same object until the next commit."""
        stamp = files.stamp(self._meta_file)
        if stamp != self._view_stamp or not self._view:
            with _translating_errors():
                self._index.reload()
                self._view = IndexView(self._index.searcher(), self._index.schema)
                self._view_stamp = stamp
        return self._view

    def is_intact(self) -> bool:
        """Check each segment file against its checksum."""
        meta = msgspec.json.decode(self._meta_file.read_bytes())
        for segment in meta["segments"]:
            stem = segment["segment_id"].replace("-", "")
            for path in self._folder.glob(f"{stem}.*"):
                with suppress(FileNotFoundError):  # The segment has just been merged into another.
                    if not _matches_checksum(path.read_bytes()):
                        return False
        return True

    def writer(self) -> "IndexWriter":
        with _translating_errors(self._folder):
            return IndexWriter(self._index.writer(WRITER_BYTES, _WRITER_THREADS), self._folder)

    def erase(self) -> None:
        """Empty the index, and delete its segments' files."""
        with _translating_errors(self._folder):
            writer = self._index.writer(WRITER_BYTES, _WRITER_THREADS)
            writer.delete_all_documents()
            writer.commit()
            self.view()  # Lets go of the old segments, whose files are kept while they are in use.
            writer.garbage_collect_files()
            writer.wait_merging_threads()


def view_in_memory(items: Iterable[tuple[Item, Iterable[Passage]]]) -> "IndexView":
    """Index these items without touching the disk."""
    index = tantivy.Index(_schema())
    index.register_tokenizer("terms", analyzer())
    writer = IndexWriter(index.writer(WRITER_BYTES, _WRITER_THREADS), folder=None)
    for item, passages in items:
        writer.put(item, passages)
    writer.commit()
    writer.close()
    index.reload()
    return IndexView(index.searcher(), index.schema)


class IndexWriter:
    """Adds and removes items' passages. Only one may be open at a time, across all processes."""

    def __init__(self, writer: tantivy.IndexWriter, folder: Path | None) -> None:
        self._writer = writer
        self._folder = folder

    def put(self, item: Item, passages: Iterable[Passage]) -> None:
        """Replace the item's passages."""
        self.remove(item.number)
        kind_labels = [
            index_labels.of_kind(item.host, kind) if item.kind == "pack" else item.kind for kind in PassageKind
        ]
        documents = []
        for passage in passages:
            document = tantivy.Document()
            document.add_text("text", index_text(passage.text))
            document.add_text("labels", item.brain)
            document.add_text("labels", kind_labels[passage.packed_place % 2**KIND_BITS])
            for label in passage.labels:
                document.add_text("labels", label)
            document.add_integer("item", item.number)
            document.add_integer("key", (item.number << ITEM_SHIFT) | passage.packed_place)
            document.add_integer("time", passage.time)
            documents.append(document)
        # The documents are added in one burst, so that the indexing thread is woken only once.
        with _translating_errors(self._folder):
            for document in documents:
                self._writer.add_document(document)

    def remove(self, item: int) -> None:
        self._writer.delete_documents_by_term("item", item)

    def commit(self) -> None:
        with _translating_errors(self._folder):
            self._writer.commit()

    def close(self) -> None:
        """Drop what is not committed, and free the index for other processes."""
        with _translating_errors(self._folder):
            self._writer.wait_merging_threads()


class IndexView:
    """Builds queries, and runs them on one commit of the index."""

    def __init__(self, searcher: tantivy.Searcher, schema: tantivy.Schema) -> None:
        self._searcher = searcher
        self._schema = schema
        self.size = searcher.num_docs
        self._sizes_by_brains: dict[tuple[str, ...], int] = {}

    def term(self, term: str) -> Query:
        return Query.term_query(self._schema, "text", term, "freq")

    def any_of(self, boosts: dict[str, float], also: dict[str, float]) -> Query:
        """Passages with any term of `boosts`. The terms of `also` only add to the score."""
        required = Query.boolean_query(self._boosted_clauses(boosts))
        clauses = [(Occur.Must, required)]
        clauses += self._boosted_clauses(also)
        return Query.boolean_query(clauses)

    def with_any_label(self, labels: Sequence[str]) -> Query:
        queries = [Query.term_query(self._schema, "labels", label, "basic") for label in labels]
        return queries[0] if len(queries) == 1 else self.either(queries)

    def either(self, queries: Sequence[Query]) -> Query:
        """Passages that match any of the queries."""
        return Query.boolean_query([(Occur.Should, query) for query in queries])

    def everything(self) -> Query:
        return Query.all_query()

    def in_brains(self, brains: Sequence[str]) -> Query:
        return self.with_any_label(brains)

    def of_kinds(self, kinds: Sequence[ItemKind]) -> Query:
        """Passages of pins or of notes. Those of packs have no label for their kind, and never match."""
        return self.with_any_label(kinds)

    def size_of(self, brains: Sequence[str]) -> int:
        """The number of passages in these brains."""
        if not brains:
            return 0
        key = tuple(brains)
        if key not in self._sizes_by_brains:
            self._sizes_by_brains[key] = self.count(self.in_brains(brains))
        return self._sizes_by_brains[key]

    def in_items(self, items: Sequence[int]) -> Query:
        return Query.term_set_query(self._schema, "item", items)

    def between(self, start: int, end: int) -> Query:
        """Passages whose time is in this range, both ends included."""
        return Query.range_query(self._schema, "time", tantivy.FieldType.Integer, start, end)

    def filtered(self, query: Query, *filters: Query) -> Query:
        """Passages that match `query` and all of the `filters`. Only `query` gives the score."""
        clauses = [(Occur.Must, query)]
        for condition in filters:
            clauses.append((Occur.Must, Query.const_score_query(condition, 0)))
        return Query.boolean_query(clauses)

    def all_but(self, excluded: Query) -> Query:
        return Query.boolean_query([(Occur.Must, Query.all_query()), (Occur.MustNot, excluded)])

    def best(self, query: Query, limit: int) -> list[tuple[int, float]]:
        """The keys and scores of the best passages. A key holds the item's number and a `PassagePlace`."""
        with _translating_errors():
            hits = self._searcher.search(query, max(limit, 1), count=False).hits
            keys = self._searcher.fast_field_values("key", [address for _score, address in hits])
        return [(key, score) for key, (score, _address) in zip(keys, hits, strict=True) if isinstance(key, int)]

    def newest(self, query: Query) -> int | None:
        """The key of the newest passage."""
        with _translating_errors():
            hits = self._searcher.search(query, 1, count=False, order_by_field="time").hits
            keys = self._searcher.fast_field_values("key", [address for _time, address in hits])
        return next((key for key in keys if isinstance(key, int)), None)

    def times_by_item(self, query: Query) -> dict[int, int]:
        """The number of every item that has a matching passage, with the time of its newest one."""
        by_item = {"terms": {"field": "item", "size": _MAX_BUCKETS}, "aggs": {"newest": {"max": {"field": "time"}}}}
        with _translating_errors():
            buckets = self._searcher.aggregate(query, {"items": by_item})["items"]["buckets"]
        return {int(bucket["key"]): int(bucket["newest"]["value"]) for bucket in buckets}

    def count(self, query: Query) -> int:
        with _translating_errors():
            return int(self._searcher.search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def frequency(self, term: str) -> int:
        """The number of passages with this term. It counts all brains, as tantivy's own scores do."""
        with _translating_errors():
            return self._searcher.doc_freq("text", term)

    def terms_starting(self, prefix: str, limit: int) -> list[str]:
        with _translating_errors():
            return [term for term, _count in self._searcher.terms_with_prefix("text", prefix, limit=limit)]

    def _boosted_clauses(self, boosts: dict[str, float]) -> list[tuple[Occur, Query]]:
        return [(Occur.Should, Query.boost_query(self.term(term), boost)) for term, boost in boosts.items()]
