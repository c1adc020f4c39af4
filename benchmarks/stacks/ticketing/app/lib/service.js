const express = require('express');
const pino = require('pino');
const prom = require('prom-client');

const log = pino({ level: process.env.LOG_LEVEL || 'info', base: null });

prom.collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
new prom.Gauge({ name: 'build_info', help: 'Running release', labelNames: ['version'] })
  .set({ version: process.env.VERSION }, 1);

const duration = new prom.Histogram({
  name: 'http_request_duration_seconds',
  help: 'Duration of HTTP requests',
  labelNames: ['method', 'route', 'status_code'],
  buckets: [0.025, 0.1, 0.3, 1, 3],
});

const handle = (fn) => (req, res, next) => fn(req, res).catch(next);

function createApp() {
  const app = express();
  app.get('/healthz', (req, res) => res.send('ok'));
  app.get('/metrics', handle(async (req, res) => {
    res.type(prom.register.contentType).send(await prom.register.metrics());
  }));
  app.use((req, res, next) => {
    const done = duration.startTimer();
    res.on('close', () => done({
      method: req.method,
      route: req.route ? req.route.path : 'unmatched',
      status_code: res.writableEnded ? res.statusCode : 499,
    }));
    next();
  });
  app.use(express.json());
  return app;
}

function serve(app) {
  app.use((err, req, res, next) => {
    log.error({ err: { stack: err.stack, code: err.code }, method: req.method, url: req.originalUrl }, 'request failed');
    res.status(err.isAxiosError ? 502 : 500).json({ error: 'Something went wrong' });
  });
  // The supervisor passes the listening socket, so that a restart drops no connection.
  const server = app.listen({ fd: Number(process.env.LISTEN_FD) }, () => {
    log.info({ version: process.env.VERSION }, 'server listening');
  });
  server.keepAliveTimeout = 65000;
  process.on('SIGTERM', () => {
    log.info('SIGTERM received, draining');
    server.close(() => process.exit(0));
    setInterval(() => server.closeIdleConnections(), 100);
    setTimeout(() => process.exit(0), 3000);
  });
}

module.exports = { createApp, handle, log, prom, serve };
