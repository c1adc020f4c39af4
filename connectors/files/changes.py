"""Answer change queries from files."""

from ops_rca_connectors.files.answers import FileConnector, Origin, grep
from ops_rca_connectors.files.formats.change_rows import load_changes
from ops_rca_connectors.files.formats.intake import Paths
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.query import Changes, Query
from ops_rca_connectors.reading import Change, Reading


def open_changes(paths: Paths, options: ReadOptions = DEFAULTS) -> "ChangeFiles":
    return ChangeFiles(*load_changes(paths, options))


class ChangeFiles(FileConnector):
    kind = "changes"

    def __init__(self, origin: Origin, changes: list[Change]) -> None:
        super().__init__(origin)
        self.changes = changes

    def read(self, query: Query) -> Reading:
        if not isinstance(query, Changes):
            return super().read(query)
        wanted = set(query.entities)
        found = [
            change
            for change in self.changes
            if query.window.start <= change.timestamp <= query.window.end and (not wanted or change.entity in wanted)
        ]
        newest = found[max(len(found) - query.limit, 0) :]
        gaps = self._over(len(found), query.limit, "changes")
        return self._answer(query, bool(newest), gaps, changes=newest, native=grep(self.origin.files, ()))
