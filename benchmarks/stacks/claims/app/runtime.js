// Telemetry, gRPC clients and the HTTP server that both Node services share.
const { parseArgs } = require("node:util");
const { PrometheusExporter } = require("@opentelemetry/exporter-prometheus");
const { registerInstrumentations } = require("@opentelemetry/instrumentation");
const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");
const { RuntimeNodeInstrumentation } = require("@opentelemetry/instrumentation-runtime-node");
const { MeterProvider } = require("@opentelemetry/sdk-metrics");

const { name } = parseArgs({ options: { name: { type: "string" } } }).values;
const host = process.env.BIND;
const meterProvider = new MeterProvider({
  readers: [new PrometheusExporter({ host, port: 9464, withoutScopeInfo: true })],
});
registerInstrumentations({
  meterProvider,
  instrumentations: [
    new HttpInstrumentation({ ignoreIncomingRequestHook: (request) => request.url === "/metrics" }),
    new RuntimeNodeInstrumentation({ monitoringPrecision: 100 }),
  ],
});
// The instrumentation patches a module when it is next required.
require("http");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");
const fastify = require("fastify");

const api = grpc.loadPackageDefinition(loader.loadSync(`${__dirname}/claims.proto`, { defaults: true })).claims.v1;
const rpcDuration = meterProvider.getMeter("rpc").createHistogram("rpc.client.duration", {
  unit: "ms",
  advice: { explicitBucketBoundaries: [25, 100, 500, 2500] },
});

function client(service, target) {
  const stub = new api[service](target, grpc.credentials.createInsecure(), {
    "grpc.service_config": JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
    "grpc.service_config_disable_resolution": 1,
    "grpc.max_reconnect_backoff_ms": 2000,
  });
  stub.getChannel().getConnectivityState(true);
  return (method, request) =>
    new Promise((resolve, reject) => {
      const began = performance.now();
      stub[method](request, { deadline: Date.now() + 2500 }, (error, reply) => {
        rpcDuration.record(performance.now() - began, {
          "rpc.service": `claims.v1.${service}`,
          "rpc.grpc.status_code": error ? error.code : 0,
          "server.address": target.split(":")[0],
        });
        if (error) reject(Object.assign(error, { rpc: `claims.v1.${service}/${method}` }));
        else resolve(reply);
      });
    });
}

function serve(addRoutes) {
  const app = fastify({
    disableRequestLogging: true,
    return503OnClosing: false,
    logger: { base: { hostname: name }, formatters: { level: (level) => ({ level }) } },
  });
  const statuses = { [grpc.status.NOT_FOUND]: 404, [grpc.status.UNAVAILABLE]: 503, [grpc.status.DEADLINE_EXCEEDED]: 504 };
  app.setErrorHandler((error, request, reply) => {
    const status = (error.rpc && statuses[error.code]) || 500;
    const fields = { method: request.method, route: request.routeOptions.url, status, rpc: error.rpc };
    if (status === 404) request.log.info(fields, error.details);
    else request.log.error({ ...fields, err: { type: error.name, code: error.code } }, error.message);
    reply.code(status).send({ error: status });
  });
  app.get("/healthz", async () => "ok");
  addRoutes(app);
  app.listen({ host, port: 8080 }).then(() => app.log.info({ version: process.env.VERSION }, "started"));
  process.on("SIGTERM", () => {
    app.log.info("SIGTERM received, draining");
    app.close().then(() => process.exit(0));
  });
}

module.exports = { client, serve };
