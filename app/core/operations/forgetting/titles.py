"""Decides which session titles must be erased with a forgotten text.

A host writes a title from the conversation, so a title may paraphrase the text without holding it.
"""

from collections import defaultdict
from contextlib import suppress

from msgspec import Struct

from app.core.hosts.base import UnreadableLog
from app.core.recording.log_places import host_roots
from app.core.records import Pack
from app.core.store.store import Store
from app.core.store.tombstones import title_key
from app.core.store.workspaces import Workspace
from app.core.text.phrase import Phrase
from app.core.text.terms import terms_of


class _Session(Struct):
    """What is known of one session."""

    # Every title that it has had.
    titles: set[str] = set()
    has_prompt: bool = False
    # Whether its log has a prompt before any title. A fork's log may start with the title of its parent.
    has_own_title: bool = False
    first_prompt_holds_text: bool = False
    holds_text: bool = False
    title_holds_text: bool = False


class TitleSearch:
    """Collects a workspace's titles and messages. Pass those in the logs first, in order, and then the packs."""

    def __init__(self, store: Store, workspace: Workspace, typed: str, phrase: Phrase) -> None:
        self._store = store
        self._workspace = workspace
        self._phrase = phrase
        # A single Chinese character is too common to show that a title retells the text.
        self._terms = {term for term in terms_of(typed) if len(term) > 1}
        # By host and session id.
        self._sessions: defaultdict[tuple[str, str], _Session] = defaultdict(_Session)

    def on_title(self, host: str, session_id: str, title: str, *, is_stored: bool = False) -> bool:
        """Record a session's title, and return whether it holds the text. `is_stored` means it comes from a pack."""
        session = self._sessions[host, session_id]
        session.titles.add(title)
        holds_text = bool(self._phrase.ranges_in(title, guess=is_stored, may_be_cut=True))
        session.title_holds_text |= holds_text
        return holds_text

    def on_logged_message(self, host: str, session_id: str, *, is_prompt: bool, holds_text: bool) -> None:
        session = self._sessions[host, session_id]
        session.holds_text |= holds_text
        if is_prompt and not session.has_prompt:
            session.has_prompt = True
            session.has_own_title = not session.titles
            session.first_prompt_holds_text |= holds_text

    def on_pack(self, pack: Pack, holds_text: list[bool]) -> None:
        """Record a pack. `holds_text` tells, for each of its messages, whether that holds the text."""
        session = self._sessions[pack.host, pack.session_id]
        session.holds_text |= any(holds_text)
        session.first_prompt_holds_text |= holds_text[0] and not pack.follows
        if pack.titled_by_host:
            self.on_title(pack.host, pack.session_id, pack.title, is_stored=True)

    def search_title_files(self) -> list[str]:
        """Take in the titles that hosts keep beside their logs, and return the files that hold the text."""
        paths = []
        for host, root in host_roots(self._store.folders, self._store.settings):
            sessions = self._store.catalog.logs.sessions(self._workspace.id, host.host) if host.side_file else []
            titles = {}
            with suppress(OSError, UnreadableLog):
                titles = host.side_titles(root) if sessions else {}
            for session in titles.keys() & sessions:
                if self.on_title(host.host, session, titles[session]):
                    paths.append(str(root / host.side_file))
        return list(dict.fromkeys(paths))

    def keys_to_erase(self) -> list[str]:
        """The keys of the titles that may give the text away, also of those that a host has yet to make."""
        erased = {key for key, session in self._sessions.items() if self._retells_text(session)}
        erased_titles = {title for key in erased for title in self._sessions[key].titles}
        for key, session in self._sessions.items():
            # Forks inherit the title.
            shared_titles = session.titles & erased_titles
            if shared_titles and (not session.has_own_title or self._shares_words(shared_titles)):
                erased.add(key)
        return [title_key(host, session_id) for host, session_id in sorted(erased)]

    def _retells_text(self, session: _Session) -> bool:
        if session.title_holds_text or session.first_prompt_holds_text:
            return True
        return session.holds_text and self._shares_words(session.titles)

    def _shares_words(self, titles: set[str]) -> bool:
        return any(not self._terms.isdisjoint(terms_of(title)) for title in titles)
