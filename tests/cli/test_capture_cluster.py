from tests.cli.test_capture import contents
from tests.support.clusters import AGO, shop, stamp


def test_a_captured_cluster_holds_no_values_and_gives_the_same_answer(ops_rca, tmp_path):
    objects = shop().add("Secret", "db", data={"password": "c2VjcmV0"}).pending("db", "2 Insufficient memory")
    objects.crashing("orders", message="dial postgres://app:s3cr3t-pass@db:5432: connection refused")
    given = ["--kubernetes", str(objects.write(tmp_path / "k.json")), "--start", stamp(AGO), "--end", stamp(0)]
    assert ops_rca("capture", "the shop is down", *given, "--out", "saved", "--format", "json").json["matches"]

    kept = contents("saved")
    assert [value for value in ("hunter2", "opaque-value", "c2VjcmV0", "s3cr3t-pass") if value in kept] == []
    report = ops_rca("diagnose", "--bundle", "saved", "--format", "json").json
    assert [(one["entity"], one["mechanism"]) for one in report["root_causes"]] == [("db", "unschedulable")]
