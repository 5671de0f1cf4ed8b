"""Rules about the source that import-linter cannot state."""

import re
import tomllib
from collections import Counter
from pathlib import Path

from app.core.hosts import HOSTS
from app.core.hosts.storage import Database

ROOT = Path(__file__).resolve().parents[1]
MODULES = sorted((ROOT / "app").rglob("*.py"))
SQL = re.compile(r"\b(SELECT .* FROM|(INSERT|REPLACE) INTO|DELETE FROM|CREATE TABLE|PRAGMA) ")


def modules_matching(pattern):
    return [path.relative_to(ROOT).as_posix() for path in MODULES if re.search(pattern, path.read_text("utf-8"))]


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in MODULES}
    assert set(listed) == packages | {"app.resources"}


def test_no_folder_holds_more_than_twenty_modules():
    counts = Counter(path.parent for path in MODULES)
    assert [folder for folder, count in counts.items() if count > 20] == []


def test_all_sql_is_in_the_catalog_or_reads_a_hosts_database():
    storages = [storage for host in HOSTS.values() for storage in host.storages if isinstance(storage, Database)]
    query_modules = {storage.load_parser().__module__.replace(".", "/") + ".py" for storage in storages}
    query_modules.add("app/core/hosts/reading/sqlite.py")
    folders = {path.rpartition("/")[0] for path in modules_matching(SQL) if path not in query_modules}
    assert folders == {"app/core/store/catalog"}
    assert query_modules.isdisjoint(modules_matching(r"\b(INSERT|REPLACE|UPDATE|DELETE|CREATE|PRAGMA) "))


def test_only_operations_reach_into_a_memory():
    outside = [path for path in modules_matching(r"memory\.(store|recorder)\b") if "/operations/" not in path]
    assert outside == []
