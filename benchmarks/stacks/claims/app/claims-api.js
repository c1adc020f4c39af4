// The public API: turns HTTP requests into calls to policy, fraud and ledger.
const { client, serve } = require("./runtime");

const policy = client("PolicyService", process.env.POLICY_ADDR);
const fraud = client("FraudService", process.env.FRAUD_ADDR);
const ledger = client("LedgerService", process.env.LEDGER_ADDR);
const audit = [];

serve((app) => {
  if (process.env.VERSION === "5.3.0") {
    app.addHook("preHandler", async (request) => {
      if (request.url !== "/healthz") audit.push(new Array(900_000).fill(request.id));
    });
  }
  app.get("/v1/policies/:id", (request) => policy("GetPolicy", { id: request.params.id }));
  app.get("/v1/policies/:id/claims", (request) => ledger("ListClaims", { id: request.params.id }));
  app.get("/v1/claims/:id", (request) => ledger("GetClaim", { id: request.params.id }));
  app.post("/v1/claims", async (request, reply) => {
    const cover = await policy("CheckCover", request.body);
    if (!cover.covered) return reply.code(422).send({ error: "not covered" });
    const { score } = await fraud("Score", request.body);
    const claim = await ledger("OpenClaim", { ...request.body, risk: score });
    request.log.info({ claim: claim.id }, "claim accepted");
    return reply.code(201).send(claim);
  });
});
