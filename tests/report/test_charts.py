from tests.support.built import System
from tests.support.telemetry import ONSET


def charts(report, metric):
    return [chart for one in report.evidence for chart in one.charts if metric in chart.label]


def test_a_limit_that_was_cut_is_drawn_at_both_of_its_values():
    system = System("web>db").well("web").failing("web").postgres("db")
    system.gauge("db", "pg_settings_max_connections", 200, 20, noise=0)
    system.says("db", "FATAL: sorry, too many clients already")
    chart = next(chart for chart in charts(system.report(), "numbackends") if chart.limit)
    limits = dict(zip(chart.times, chart.limits, strict=True))
    assert {limit for at, limit in limits.items() if at < ONSET} == {200}
    assert {limit for at, limit in limits.items() if at > ONSET} == {20}


def test_thinning_keeps_real_samples_and_the_peak():
    system = System("web>api").well("web", "api").slow("web", at=ONSET - 1500).slow("api", at=ONSET - 1500)
    written = [row["value"] for row in system.metrics if row["entity"] == "web" and "duration" in row["metric"]]
    [chart, *_] = [chart for chart in charts(system.report(), "duration") if chart.entity == "web"]
    real = {float(f"{value:.6g}") for value in written}
    assert len(chart.values) < len(written) * 0.6
    assert set(chart.values) <= real and max(chart.values) == max(real)


def test_a_limit_that_was_reached_and_then_raised_does_not_rule_exhaustion_out():
    system = System("web>db").well("web").failing("web", until=ONSET + 600).postgres("db", connections=100)
    system.gauge("db", "pg_settings_max_connections", 100, 400, at=ONSET + 600, noise=0)
    report = system.says("db", "FATAL: sorry, too many clients already", until=ONSET + 600).report()
    assert (report.candidates[0].entity, report.candidates[0].mechanism) == ("db", "pool_exhaustion")
    assert report.conflicts == []
