"""The lasting record of a run: one folder, from which it can be explained, resumed and replayed."""

from ops_rca.agent.journal.format import Feedback, Header, Recipe
from ops_rca.agent.journal.reader import Journal
from ops_rca.agent.journal.store import JournalStore
from ops_rca.agent.journal.writer import JournalWriter

__all__ = ["Feedback", "Header", "Journal", "JournalStore", "JournalWriter", "Recipe"]
