// Keeps the photos and receipts of a claim in the object store.
const { client, serve } = require("./runtime");
const Minio = require("minio");

const ledger = client("LedgerService", process.env.LEDGER_ADDR);
const store = new Minio.Client({
  endPoint: "minio",
  port: 9000,
  useSSL: false,
  region: "us-east-1",
  accessKey: process.env.S3_ACCESS_KEY,
  secretKey: process.env.S3_SECRET_KEY,
});

serve((app) => {
  app.addContentTypeParser("image/jpeg", { parseAs: "buffer" }, (request, body, done) => done(null, body));
  app.put("/v1/documents/:claim", async (request, reply) => {
    const claim = await ledger("GetClaim", { id: request.params.claim });
    await store.putObject(process.env.S3_BUCKET, `${claim.id}.jpg`, request.body);
    request.log.info({ claim: claim.id }, "document stored");
    return reply.code(201).send({ claim: claim.id });
  });
});
