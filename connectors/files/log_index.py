"""One entity's log lines, indexed for sampling and counting when they are first asked for."""

import re
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ops_rca_connectors.files.samples import Indices
from ops_rca_connectors.query import LogPattern, Window
from ops_rca_connectors.templates import FAILING_STATUS, SERVED, template_of

LINES_PER_TEMPLATE = 5
_SERVED = "|".join(re.escape(text.lower()).replace("\\ ", '"? ') for text in SERVED)
_SEVERE = re.compile(r"(?i)emerg|alert|crit|fatal|panic|severe|err|^[0-3ef]$|错误|严重")
_WARNING = re.compile(r"(?i)warn|^[4w]$|警告")


class EntityLog:
    """`lines` has the columns time, level, message and perhaps trace_id, in ascending time."""

    def __init__(self, lines: pl.DataFrame) -> None:
        self.lines = lines
        self.times = lines["time"].to_numpy()
        self._shapes_with: dict[str, list[int]] = {}

    def within(self, window: Window) -> slice:
        return slice(int(self.times.searchsorted(window.start)), int(self.times.searchsorted(window.end, "right")))

    def sample(self, window: Window, limit: int) -> pl.DataFrame:
        """The first, the last and a few more lines of each kind. Over the limit, severe and rare kinds go first."""
        part = self.within(window)
        kinds = []
        for level, all_rows in self._kinds:
            rows = all_rows[all_rows.searchsorted(part.start) : all_rows.searchsorted(part.stop)]
            if count := len(rows):
                between = (count * step // (LINES_PER_TEMPLATE - 1) for step in range(1, LINES_PER_TEMPLATE - 1))
                picks = [int(rows[place]) for place in dict.fromkeys((0, count - 1, *between))]
                kinds.append((_mildness(level), count, picks))
        kinds.sort()
        chosen = [picks[turn] for turn in range(LINES_PER_TEMPLATE) for _, _, picks in kinds if turn < len(picks)]
        return self.lines[sorted(chosen[:limit])]

    @cached_property
    def _kinds(self) -> list[tuple[str | None, Indices]]:
        """The rows of each distinct level and template. Tracebacks that begin alike differ in their last line."""
        last = pl.col("message").str.extract(r"\n([A-Za-z_.]+)[^\n]*\n?$")
        kinds = self.lines.select("level", template=template_of(pl.col("message")), last=last).with_row_index("row")
        groups = kinds.group_by("level", "template", "last").agg("row")
        rows = groups["row"].explode().to_numpy().astype(np.int64)
        return list(
            zip(groups["level"], np.split(rows, groups["row"].list.len().cum_sum().to_numpy()[:-1]), strict=True)
        )

    @cached_property
    def _shapes(self) -> tuple[list[str], NDArray[np.uint32]]:
        """The distinct lines once words with digits are masked, and which of them each line is.

        A word without digits is in a line exactly if it is in its shape, and a log has few shapes.
        """
        shapes = self.lines["message"].str.replace_all(r"[A-Za-z]*[0-9][A-Za-z0-9]*", "0")
        distinct = shapes.unique()
        return distinct.str.to_lowercase().to_list(), shapes.cast(pl.Enum(distinct)).to_physical().to_numpy()

    def matching(self, pattern: LogPattern, window: Window) -> Indices:
        """The rows in the window that hold all of the pattern's words, whole and in any letter case."""
        part = self.within(window)
        rows = np.arange(part.start, part.stop)
        words = [word.lower() for word in pattern.words if word]
        numbered = [word for word in words if re.search("[0-9]", word)]
        if plain := sorted(set(words) - set(numbered), key=len, reverse=True):
            rows = rows[self._holding(plain)[self._shapes[1][part]]]
        if pattern.level is not None:
            rows = rows[self._levels[rows] == pattern.level.lower()]
        for word in numbered:
            messages = self.lines["message"].gather(rows).str.to_lowercase()
            holds = messages.str.contains(_whole(word).pattern)
            if FAILING_STATUS.fullmatch(word):
                holds &= ~messages.str.contains(_SERVED)
            rows = rows[holds.to_numpy()]
        return rows

    @cached_property
    def _levels(self) -> NDArray[np.object_]:
        levels = self.lines["level"].cast(pl.String).fill_null("").str.to_lowercase()
        distinct = levels.unique()
        return np.asarray(distinct.to_numpy()[levels.cast(pl.Enum(distinct)).to_physical().to_numpy()])

    def _holding(self, words: list[str]) -> NDArray[np.bool_]:
        shapes = self._shapes[0]
        if words[0] not in self._shapes_with:
            self._shapes_with[words[0]] = [index for index, shape in enumerate(shapes) if words[0] in shape]
        found = self._shapes_with[words[0]]
        for word in words:
            spaced = f" {word} "
            found = [i for i in found if spaced in shapes[i] or (word in shapes[i] and _whole(word).search(shapes[i]))]
        holding = np.zeros(len(shapes), dtype=np.bool_)
        holding[found] = True
        return holding


@lru_cache(maxsize=20_000)
def _whole(word: str) -> re.Pattern[str]:
    """Only ASCII words have edges: Chinese is written without spaces. Both Python and polars read this pattern."""
    before = "(?:^|[^a-z0-9_])_*" if word[0].isascii() and word[0].isalnum() else ""
    after = "_*(?:$|[^a-z0-9_])" if word[-1].isascii() and word[-1].isalnum() else ""
    return re.compile(before + pl.escape_regex(word) + after)


@lru_cache(maxsize=256)
def _mildness(level: str | None) -> int:
    return 0 if _SEVERE.search(level or "") else 1 if _WARNING.search(level or "") else 2
