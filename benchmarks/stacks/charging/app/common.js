// What every Node service shares: settings, logging, metrics, an HTTP client and broker connections.
const fs = require('fs');
const express = require('express');
const prom = require('prom-client');

const name = process.env.SERVICE;
const config = JSON.parse(fs.readFileSync(`${name}.json`));
const log = require('pino')({ name, formatters: { level: (level) => ({ level }) } });
prom.collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });
const buckets = [0.025, 0.1, 0.25, 0.5, 1, 2.5, 5];
const histogram = (name, help, labelNames) => new prom.Histogram({ name, help, labelNames, buckets });
const served = histogram('http_request_duration_seconds', 'Requests served', ['route', 'status_code']);
const sent = histogram('http_client_request_duration_seconds', 'Requests sent', ['target', 'status_code']);

const fail = (status, message) => Object.assign(new Error(message), { status });

function call(method, address, body, headers = {}) {
  const url = new URL(address);
  const stop = sent.startTimer({ target: url.hostname.split('.')[0] });
  const what = `${method} ${url.origin}${url.pathname}`;
  return new Promise((resolve, reject) => {
    const options = { method, agent: false, headers: { 'content-type': 'application/json', ...headers } };
    const request = require(url.protocol.slice(0, -1)).request(url, options, (response) => {
      let text = '';
      response.on('data', (part) => (text += part)).on('error', reject);
      response.on('end', () => resolve({ status: response.statusCode, text }));
    });
    const timer = setTimeout(() => request.destroy(new Error(`timeout of ${config.timeout_ms}ms exceeded`)), config.timeout_ms);
    request.on('error', reject).on('close', () => clearTimeout(timer));
    request.end(typeof body === 'object' ? JSON.stringify(body) : body);
  }).then(({ status, text }) => {
    stop({ status_code: status });
    if (status >= 400) throw fail([402, 404].includes(status) ? status : 502, `${what} returned ${status}: ${text.trim()}`);
    return text ? JSON.parse(text) : null;
  }, (error) => {
    stop({ status_code: 'error' });
    throw fail(502, `${what} failed: ${error.message}`);
  });
}

async function query(q) {
  const [result] = (await call('GET', `${config.influxdb}/query?db=meters&epoch=ms&q=${encodeURIComponent(q)}`)).results;
  if (result.error) throw new Error(`InfluxDB query failed: ${result.error}`);
  return result.series || [];
}

function mqtt(topic, onMessage) {
  const client = require('mqtt').connect(config.mqtt, {
    username: name, password: config.mqtt_password, clientId: `${name}-${process.pid}`, protocolVersion: 5,
    reconnectPeriod: 2000, reconnectOnConnackError: true, keepalive: 15,
  });
  new prom.Gauge({ name: 'mqtt_connected', help: 'Connected to the broker', collect() { this.set(+client.connected); } });
  client.on('error', (err) => log.error({ err }, 'mqtt error')).on('offline', () => log.warn('mqtt offline'));
  client.on('message', (_, payload) => onMessage(JSON.parse(payload)));
  return new Promise((resolve) => client.on('connect', () => {
    log.info('mqtt connected');
    client.subscribe(topic, () => resolve(client));
  }));
}

async function nats() {
  const connection = await require('nats').connect({ servers: config.nats, name, maxReconnectAttempts: -1, waitOnFirstConnect: true });
  (async () => {
    for await (const { type, data } of connection.status()) {
      if (type !== 'pingTimer') log[type === 'reconnect' ? 'info' : 'warn']({ server: data }, `nats ${type}`);
    }
  })();
  return connection;
}

function serve(routes) {
  const app = express().use(express.json());
  app.get('/metrics', async (_, res) => res.type(prom.register.contentType).send(await prom.register.metrics()));
  for (const [key, handler] of Object.entries(routes)) {
    const [method, route] = key.split(' ');
    app[method.toLowerCase()](route, async (req, res) => {
      const stop = served.startTimer({ route });
      let err;
      try {
        res.json(await handler(req));
      } catch (error) {
        err = error;
        res.status(error.status || 500).json({ error: require('http').STATUS_CODES[error.status || 500] });
      }
      const responseTime = Math.round(1000 * stop({ status_code: res.statusCode }));
      const fields = { method, url: req.url, statusCode: res.statusCode, responseTime };
      if (res.statusCode >= 500) log.error({ ...fields, err }, 'request errored');
      else log.info(fields, 'request completed');
    });
  }
  const server = app.listen({ fd: +process.env.LISTEN_FD }, () => log.info({ version: config.version }, 'listening'));
  process.on('SIGTERM', () => {
    log.info('SIGTERM received, draining');
    server.close();
    setTimeout(() => process.exit(0), 2000);
  });
}

module.exports = { config, log, prom, histogram, fail, call, query, mqtt, nats, serve };
