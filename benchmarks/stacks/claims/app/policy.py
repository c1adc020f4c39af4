"""Answers what a policy covers."""

import claims_pb2 as pb
import claims_pb2_grpc as rpc
import grpc
import runtime

log = runtime.logger("policy", "logfmt")
pool = runtime.database(4)
EXCESS = {"motor": 250, "home": 100, "travel": 50}
EXCESS_BANDS = {"motor": (250, 500), "home": (100, 300)}


class Policies(rpc.PolicyServiceServicer):
    def load(self, number, context):
        with pool.connection() as db:
            row = db.execute(
                "SELECT holder, product, (SELECT count(*) FROM premiums WHERE policy_id = p.id)"
                " FROM policies p WHERE id = %s",
                [number],
            ).fetchone()
        if row is None:
            context.abort(grpc.StatusCode.NOT_FOUND, "no such policy")
        excess = EXCESS_BANDS[row[1]][0] if runtime.VERSION == "2.9.0" else EXCESS[row[1]]
        return pb.Policy(id=number, holder=row[0], product=row[1], premiums_paid=row[2]), excess

    def GetPolicy(self, request, context):
        return self.load(request.id, context)[0]

    def CheckCover(self, request, context):
        policy, excess = self.load(request.policy_id, context)
        log.info("cover checked for a %s policy", policy.product)
        return pb.Cover(covered=request.amount > excess, excess=excess)


runtime.serve(rpc.add_PolicyServiceServicer_to_server, Policies(), log)
