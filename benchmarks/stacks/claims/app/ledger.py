"""Owns the claims table and announces each new claim on JetStream."""

import asyncio
import json
import threading

import claims_pb2 as pb
import claims_pb2_grpc as rpc
import grpc
import nats
import runtime

log = runtime.logger("ledger", "plain")
pool = runtime.database(4)
loop = asyncio.new_event_loop()
threading.Thread(target=loop.run_forever, daemon=True).start()
COLUMNS = ("id", "policy_id", "amount", "risk", "status")
SELECT = f"SELECT {', '.join(COLUMNS)} FROM claims"


def wait(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, loop).result()


async def on_error(error):
    log.error("nats: %s", error)


def as_claim(row):
    return pb.Claim(**dict(zip(COLUMNS, row, strict=True)))


class Ledger(rpc.LedgerServiceServicer):
    def OpenClaim(self, request, context):
        with pool.connection() as db:
            (request.id,) = db.execute(
                "INSERT INTO claims (policy_id, amount, risk) VALUES (%s, %s, %s) RETURNING id",
                [request.policy_id, request.amount, request.risk],
            ).fetchone()
        event = {"claim_id": request.id, "amount": request.amount, "risk": request.risk}
        wait(stream.publish("claims.opened", json.dumps(event).encode(), timeout=1.5))
        log.info("opened claim %d", request.id)
        return request

    def GetClaim(self, request, context):
        with pool.connection() as db:
            row = db.execute(f"{SELECT} WHERE id = %s", [request.id]).fetchone()
        if row is None:
            context.abort(grpc.StatusCode.NOT_FOUND, "no such claim")
        return as_claim(row)

    def ListClaims(self, request, context):
        db = pool.getconn()
        try:
            rows = db.execute(f"{SELECT} WHERE policy_id = %s", [request.id]).fetchall()
        except Exception:
            pool.putconn(db)
            raise
        if runtime.VERSION == "3.5.0" and not rows:
            return pb.ClaimList()
        pool.putconn(db)
        return pb.ClaimList(claims=map(as_claim, rows))


stream = wait(nats.connect("nats://nats:4222", error_cb=on_error, max_reconnect_attempts=-1)).jetstream()
runtime.serve(rpc.add_LedgerServiceServicer_to_server, Ledger(), log)
