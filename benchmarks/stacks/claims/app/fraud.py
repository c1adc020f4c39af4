"""Scores a claim from the industry register's answer and a simulation of its own."""

import os
import random
import time

import claims_pb2 as pb
import claims_pb2_grpc as rpc
import grpc
import runtime
import urllib3
from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.sdk.metrics import MeterProvider

log = runtime.logger("fraud", "json")
meter = MeterProvider(metric_readers=[PrometheusMetricReader()]).get_meter("fraud")
duration = meter.create_histogram(
    "http.client.request.duration", unit="s", explicit_bucket_boundaries_advisory=[0.1, 0.25, 0.5, 1, 2.5]
)
HOST = "api.lossregister.example"
http = urllib3.PoolManager(ca_certs="/srv/state/ca.pem", timeout=2, retries=False, maxsize=8)


def earlier_losses(policy):
    began, labels = time.monotonic(), {"server.address": HOST}
    try:
        reply = http.request("GET", f"https://{HOST}/v2/losses/{policy}", headers={"X-Key": os.environ["REGISTER_KEY"]})
        labels["http.response.status_code"] = reply.status
        if reply.status != 200:
            raise urllib3.exceptions.HTTPError(f"{HOST} answered {reply.status} {reply.reason}")
        return reply.json()["losses"]
    except urllib3.exceptions.HTTPError as error:
        labels["error.type"] = type(error).__name__
        raise
    finally:
        duration.record(time.monotonic() - began, labels)


class Fraud(rpc.FraudServiceServicer):
    def Score(self, request, context):
        try:
            losses = earlier_losses(request.policy_id)
        except urllib3.exceptions.HTTPError as error:
            log.error("loss history lookup failed: %s", error)
            context.abort(grpc.StatusCode.UNAVAILABLE, "cannot score the claim")
        draws = int(os.environ["SIMULATIONS"])
        score = 100 * sum(random.gauss(losses, 2) > 3 for _ in range(draws)) // draws
        log.log(30 if score > 60 else 20, "scored claim, risk %d", score)
        return pb.Risk(score=score)


runtime.serve(rpc.add_FraudServiceServicer_to_server, Fraud(), log)
