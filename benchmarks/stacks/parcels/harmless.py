"""Changes and jobs that hurt nobody. They are really applied."""

import http.client
import re
from collections.abc import Callable

from stack import CONFIG, Stack

Action = Callable[[Stack], None]


def deploy(service: str, what: str) -> Action:
    def apply(stack: Stack) -> None:
        old = stack.setting(service, "IMAGE_TAG")
        series, _, patch = old.rpartition(".")
        new = f"{series}.{int(patch) + 1}"
        stack.note(service, "deploy", f"Deploy {service} {new}: {what}", f"-IMAGE_TAG={old}\n+IMAGE_TAG={new}")
        stack.roll(service, {"IMAGE_TAG": new})

    return apply


def increase(service: str, name: str, summary: str) -> Action:
    def apply(stack: Stack) -> None:
        value = int(stack.setting(service, name)) + 1
        stack.configure(service, name, str(value), summary.format(value))

    return apply


def extend_hsts(stack: Stack) -> None:
    (old,) = re.findall(r"stsSeconds: (\d+)", (CONFIG / "routes.yml").read_text())
    new = int(old) * 2
    stack.edit_routes(f"stsSeconds: {old}", f"stsSeconds: {new}", f"Extend HSTS max-age to {new // 86400} days")


def reprice(rows: int, workers: int) -> None:
    connection = http.client.HTTPConnection("reports", 8080, timeout=5)
    connection.request("POST", f"/jobs/reprice?rows={rows}&workers={workers}")
    connection.getresponse()
    connection.close()


raise_margin = increase("rates", "MARGIN_PERCENT", "Set the margin to {}%")
raise_prefetch = increase("labeler", "PREFETCH", "Raise labeler prefetch to {}")
widen_sample = increase("reports", "SAMPLE_ROWS", "Check {} rows in each price sample")
