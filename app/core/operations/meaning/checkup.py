"""`doctor`'s checks of the model and the vectors."""

from contextlib import suppress

from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.recall.meaning import background, backlog, download, model
from app.core.recall.meaning import install as installer
from app.core.store.store import Store


def problems(store: Store) -> list[Problem]:
    """Reads the whole model and all vectors."""
    folder = store.folders.model
    if not folder.exists():
        return []
    if not model.is_intact(folder):
        return [model.damage_problem(folder)]
    if background.has_just_failed(store):
        reason = _("Embedding for search by meaning has failed.")
        return [Problem(str(folder), reason, _("Run `memory-calendar meaning install`."))]
    from app.core.recall.meaning.embedder import damaged_embeddings  # slow to import

    if backlog.has_current_vectors(store.cache) and damaged_embeddings(store.cache):
        remedy = _("Run `memory-calendar doctor --fix`.")
        return [Problem(str(store.cache.vectors.path), _("The file is damaged."), remedy)]
    return []


def repair(store: Store) -> None:
    """Do what needs no network: replace a damaged model from the hub client's cache, and drop damaged vectors."""
    folder = store.folders.model
    if not folder.exists():
        return
    if not model.is_intact(folder):
        with suppress(UserError):  # The cache lacks the files, so the problem remains.
            installer.install(store.folders, download.folder_in_client_cache(), on_bytes=lambda _count: None)
    background.forget_failure(store)
    from app.core.recall.meaning.embedder import check_vectors  # slow to import

    check_vectors(store)
