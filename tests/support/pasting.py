"""Paste each query of a report into its server, and read the quoted numbers off the answer, as the manual says."""

import re
from collections import Counter
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import numpy as np
import polars as pl
import requests

from tests.support.servers import bundle_file, iso

TOLERANCE = 0.05  # for a median or a mean, whose samples a graph's steps do not hit one for one
EXACT = ("max", "min", "last", "lines", "series", "falls", "rises", "departures")
# Quoted text, labels, times, spans of time, and words such as eth0 or p95.
NO_FIGURE = re.compile(
    r'".*"|\{.*?[}…]|\d\d:\d\d:\d\d|\d+ (?:s|min|h|days) (?:before|after)|\d+ more|95% of the samples'
    r"|\S*[^\W\d][\d.:/_-]*\d\S*|\d+(?:\.\d+){3}\S*|\d+-byte|\d+% of the time"
)
SCALES = (1, 100, 1e3, 1e-3, 1e-6, 1e-9, 1e-12)  # as a percentage, in milliseconds, or with k, M, G or T


def scrape_interval(bundle):
    samples = pl.read_csv(bundle_file(bundle, "metrics.csv"), infer_schema=False)
    series = [name for name in samples.columns if name not in ("timestamp", "value")]
    stamps = samples.group_by(series, maintain_order=True).agg("timestamp")["timestamp"][0]
    seconds = stamps.cast(pl.Float64, strict=False)
    if seconds.null_count():
        seconds = stamps.str.to_datetime(time_zone="UTC").dt.epoch("ms") / 1000
    return round(seconds.sort().diff().median(), 1)


class Reader:
    def __init__(self, step, prometheus=None, elasticsearch=None, fewest=0):
        """A figure of a graph is compared if its time span holds at least `fewest` steps."""
        self.fewest = fewest
        self.step, self.prometheus, self.elasticsearch = step, prometheus, elasticsearch
        self.checked = Counter()
        self.session = requests.Session()

    def faults_in(self, report):
        return [f"{one.summary}\n  {one.query}\n  {fault}" for one in report.evidence for fault in self._faults(one)]

    def _faults(self, evidence):
        is_promql = evidence.source_kind in ("metrics", "topology") and "{" in evidence.query
        is_lucene = evidence.source_kind == "logs" and '" TO "' in evidence.query
        if is_promql or is_lucene:
            self.checked["queries"] += 1
            self.checked["figures"] += len(evidence.figures)
            yield from self._in_graph(evidence) if is_promql else self._in_logs(evidence)
        elif evidence.figures:
            yield "figures without a query"
        if evidence.source_kind in ("metrics", "logs"):
            yield from (f"{number} is none of its figures" for number in unexplained(evidence))

    def graph(self, query, start, end):
        """Half a step after each scrape, so that a scrape that came a little late is not passed over."""
        form = {"query": query, "start": start + self.step / 2, "end": end + 0.9 * self.step, "step": self.step}
        answer = self.session.post(f"{self.prometheus}/api/v1/query_range", form).json()
        assert answer["status"] == "success", (query, answer)
        return [(row["metric"].get("part", ""), np.array(row["values"], float)) for row in answer["data"]["result"]]

    def _in_graph(self, evidence):
        if not self.graph(evidence.query, evidence.window.start, evidence.window.end):
            yield "selects nothing"
        if parse_qs(urlsplit(evidence.link or "").query).get("g0.expr") != [evidence.query]:
            yield f"links to another query: {evidence.link}"
        for figure in (one for one in evidence.figures if one.window.length >= self.fewest * self.step):
            found = self._read(figure, self.graph(evidence.query, figure.window.start, figure.window.end))
            slack = (1e-6 if figure.statistic in EXACT else TOLERANCE) * abs(figure.value)
            if figure.statistic in ("samples", "zeros", "nonzeros", "events"):
                slack = max(slack, 1)
            if not min(found) - slack <= figure.value <= max(found) + slack:
                yield f"{figure.name} is {found}, not {figure.value}: {figure}"

    def _read(self, figure, lines):
        """One number; for a median or a percentile, the samples on either side of it."""

        def samples(part):
            points = np.concatenate([[[0, np.nan]], *(points for name, points in lines if name.startswith(part))])
            times, values = points[np.argsort(points[:, 0], kind="stable")].T
            keep = np.isfinite(values)
            for past in figure.skipping:
                keep &= (times < past.start) | (times > past.end + self.step)
            return values[keep]

        values = samples(figure.part)
        if figure.statistic == "series":
            return [sum(name.startswith(figure.part) for name, _ in lines)]
        if not len(values):
            return [np.nan]
        if figure.statistic in ("median", "p95"):
            middle = 1 - figure.highest / 2 if figure.highest > 0 else -figure.highest / 2
            place, ordered = (0.95 if figure.statistic == "p95" else middle) * (len(values) - 1), np.sort(values)
            return [float(ordered[int(np.floor(place))]), float(ordered[int(np.ceil(place))])]
        away = abs(values - values[0]) > np.ptp(values) / 2
        read = {
            "mean": lambda: values.mean() / (samples(figure.per).mean() if figure.per else 1),
            "max": values.max,
            "min": values.min,
            "last": lambda: values[-1],
            "samples": lambda: len(values),
            "zeros": lambda: (values == 0).sum(),
            "nonzeros": lambda: (values != 0).sum(),
            "events": lambda: values.sum() * self.step,
            "rises": lambda: (np.diff(values) > 0).sum(),
            "falls": lambda: (np.diff(values) < 0).sum(),
            "departures": lambda: (away[1:] & ~away[:-1]).sum(),
        }
        return [float(read[figure.statistic]())]

    def count(self, lucene):
        answer = self.session.post(f"{self.elasticsearch}/_count", json={"query": {"query_string": {"query": lucene}}})
        assert answer.ok, (lucene, answer.text)
        return answer.json()["count"]

    def _in_logs(self, evidence):
        found = self.count(evidence.query)
        if not found:
            yield "selects nothing"
        counts = [figure for figure in evidence.figures if figure.statistic == "lines"]
        if counts and found != counts[-1].value:
            yield f"counts {found} lines, not {counts[-1].value}"
        said = datetime.fromtimestamp(int(counts[-1].window.start), UTC).strftime("%H:%M:%S") if counts else ""
        if counts[1:] and len(evidence.charts) == 1 and said not in evidence.summary:
            yield f"counts from {said}"
        for before in counts[:-1]:  # the same query with the earlier times in its range
            start, end = (iso(moment + 1e-5) for moment in (before.window.start, before.window.end))
            found = self.count(re.sub(r'\["[^"]*" TO "[^"]*"\]', f'["{start}" TO "{end}"}}', evidence.query))
            if found != before.value:
                yield f"counts {found} lines before, not {before.value}"


def unexplained(evidence):
    """The numbers of the sentence that are none of its figures, however rounded or scaled."""
    known = [abs(number) for figure in evidence.figures for number in (figure.value, figure.highest)]
    known += [float(value) for value in re.findall(r'[|"](\d+)(?=[|"])', evidence.query)]  # a label, such as a size
    for text in re.findall(r"\d[\d,]*(?:\.\d+)?(?:e-\d+)?", NO_FIGURE.sub("", evidence.summary)):
        digits, _, exponent = text.replace(",", "").partition("e")
        last_place = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
        number = float(text.replace(",", ""))
        if not any(
            abs(number - value * scale) <= last_place for value in known for scale in SCALES if number or scale == 1
        ):
            yield text
