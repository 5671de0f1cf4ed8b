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
from app.core.store.passages import ITEM_SHIFT, Passage
from app.core.system import files
from app.core.text.terms import analyzer, index_text

WRITER_BYTES = 30_000_000


class DamagedIndex(UserError):
    def __init__(self) -> None:
        super().__init__(f"{_('The search index is damaged.')} {_('Run `memory-calendar doctor --fix`.')}")


@contextmanager
def _damage_noticed(writing_in: Path | None = None) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":  # Rust's; not importable
            raise
        # Tantivy's threads keep the cause to themselves. Throwing a sound index away for a full disk would end search.
        if writing_in and writing_in.is_dir() and not _has_room(writing_in):
            raise files.unwritable(writing_in) from error
        raise DamagedIndex from error


def _has_room(folder: Path) -> bool:
    import shutil

    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > WRITER_BYTES


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    # No stored text and no positions: packs have the text, and the few final hits are checked against it.
    builder.add_text_field("text", tokenizer_name="terms", index_option="freq")
    builder.add_text_field("labels", tokenizer_name="raw", index_option="basic")  # the brain; "pin" or "note"
    builder.add_integer_field("item", indexed=True)
    builder.add_integer_field("key", fast=True)
    builder.add_integer_field("time", fast=True)
    return builder.build()


class Index:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self._folder = folder
        self._meta = folder / "meta.json"
        self._stamp = ""
        self._view: IndexView | None = None
        with _damage_noticed(folder if create else None):
            if create:
                folder.mkdir()
            self._index = tantivy.Index(_schema(), str(folder)) if create else tantivy.Index.open(str(folder))
            self._index.config_reader("manual")
            self._index.register_tokenizer("terms", analyzer())

    def view(self) -> "IndexView":
        """The latest commit."""
        if (stamp := files.stamp(self._meta)) != self._stamp or not self._view:
            with _damage_noticed():
                self._index.reload()
                self._view = IndexView(self._index.searcher(), self._index.schema)
                self._stamp = stamp
        return self._view

    def is_intact(self) -> bool:
        """Checks each segment file against the checksum in its footer."""
        listed = msgspec.json.decode(self._meta.read_bytes())["segments"]
        for segment in (segment["segment_id"].replace("-", "") for segment in listed):
            for path in self._folder.glob(f"{segment}.*"):
                with suppress(FileNotFoundError):  # merged away meanwhile
                    data = path.read_bytes()
                    footer_start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
                    if f'"crc":{zlib.crc32(data[:footer_start])}'.encode() not in data[footer_start:]:
                        return False
        return True

    def writer(self) -> "IndexWriter":
        with _damage_noticed(self._folder):
            return IndexWriter(self._index.writer(WRITER_BYTES, 1), self._folder)

    def erase(self) -> None:
        """Empty the index, and delete its segments' files."""
        with _damage_noticed(self._folder):
            writer = self._index.writer(WRITER_BYTES, 1)
            writer.delete_all_documents()
            writer.commit()
            self.view()
            writer.garbage_collect_files()
            writer.wait_merging_threads()


class IndexWriter:
    def __init__(self, writer: tantivy.IndexWriter, folder: Path) -> None:
        self._writer = writer
        self._folder = folder

    def put(self, item: int, brain: str, kind: ItemKind, passages: Iterable[Passage]) -> None:
        self.remove(item)
        documents = []
        for place, time, text in passages:
            document = tantivy.Document()
            document.add_text("text", index_text(text))
            document.add_text("labels", brain)
            if kind != "pack":
                document.add_text("labels", kind)
            document.add_integer("item", item)
            document.add_integer("key", item << ITEM_SHIFT | place)
            document.add_integer("time", time)
            documents.append(document)
        with _damage_noticed(self._folder):
            for document in documents:  # in one burst, so that the indexing thread is woken once
                self._writer.add_document(document)

    def remove(self, item: int) -> None:
        self._writer.delete_documents_by_term("item", item)

    def commit(self) -> None:
        with _damage_noticed(self._folder):
            self._writer.commit()

    def close(self) -> None:
        """Drops what is not committed, and frees the index for other processes."""
        with _damage_noticed(self._folder):
            self._writer.wait_merging_threads()


class IndexView:
    """Builds and runs queries. A filter is a query that adds nothing to the score."""

    def __init__(self, searcher: tantivy.Searcher, schema: tantivy.Schema) -> None:
        self._searcher = searcher
        self._schema = schema
        self.size = searcher.num_docs
        self._sizes: dict[tuple[str, ...], int] = {}

    def term(self, term: str) -> Query:
        return Query.term_query(self._schema, "text", term, "freq")

    def any_of(self, boosts: dict[str, float], also: dict[str, float]) -> Query:
        """Passages with any term of `boosts`. The terms of `also` only add to the score."""
        wanted, extra = (
            [(Occur.Should, Query.boost_query(self.term(term), boost)) for term, boost in terms.items()]
            for terms in (boosts, also)
        )
        return Query.boolean_query([(Occur.Must, Query.boolean_query(wanted)), *extra])

    def in_brains(self, brains: Sequence[str]) -> Query:
        labels = [Query.term_query(self._schema, "labels", brain, "basic") for brain in brains]
        return labels[0] if len(labels) == 1 else Query.boolean_query([(Occur.Should, label) for label in labels])

    def of_kinds(self, kinds: Sequence[ItemKind]) -> Query:
        return self.in_brains(kinds)

    def size_of(self, brains: Sequence[str]) -> int:
        if (key := tuple(brains)) not in self._sizes:
            self._sizes[key] = self.count(self.in_brains(brains)) if brains else 0
        return self._sizes[key]

    def in_items(self, items: Sequence[int]) -> Query:
        return Query.term_set_query(self._schema, "item", items)

    def between(self, start: int, end: int) -> Query:
        return Query.range_query(self._schema, "time", tantivy.FieldType.Integer, start, end)

    def filtered(self, query: Query, *filters: Query) -> Query:
        return Query.boolean_query(
            [(Occur.Must, query), *((Occur.Must, Query.const_score_query(f, 0)) for f in filters)]
        )

    def all_but(self, unwanted: Query) -> Query:
        return Query.boolean_query([(Occur.Must, Query.all_query()), (Occur.MustNot, unwanted)])

    def best(self, query: Query, limit: int) -> list[tuple[int, float]]:
        """Passages' keys with their scores. A key holds the item's number and the passage's place."""
        with _damage_noticed():
            hits = self._searcher.search(query, max(limit, 1), count=False).hits
            keys = self._searcher.fast_field_values("key", [address for _score, address in hits])
        return [(key, score) for key, (score, _address) in zip(keys, hits, strict=True) if isinstance(key, int)]

    def count(self, query: Query) -> int:
        with _damage_noticed():
            return int(self._searcher.search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def frequency(self, term: str) -> int:
        """In all brains, as tantivy's own scores count it."""
        with _damage_noticed():
            return self._searcher.doc_freq("text", term)

    def terms_starting(self, prefix: str, limit: int) -> list[str]:
        with _damage_noticed():
            return [term for term, _count in self._searcher.terms_with_prefix("text", prefix, limit=limit)]
