// Starts and stops a charge: price, card hold, command to the charger, state in NATS.
const crypto = require('crypto');
const { config, fail, call, mqtt, nats, serve } = require('./common');

(async () => {
  const waiting = new Map();
  const broker = await mqtt('chargers/+/ack', ({ id }) => waiting.get(id)?.());
  const connection = await nats();
  const stream = connection.jetstream({ timeout: config.timeout_ms });
  const store = await stream.views.kv('charges');

  const command = (station, action, id) => new Promise((resolve, reject) => {
    if (!broker.connected) return reject(fail(503, 'MQTT client is not connected'));
    waiting.set(id, resolve);
    setTimeout(() => reject(fail(504, `charger ${station} did not acknowledge ${action}`)), config.timeout_ms);
    broker.publish(`chargers/${station}/command`, JSON.stringify({ station, action, id }), { qos: 1 }, (e) => e && reject(e));
  }).finally(() => waiting.delete(id));

  async function read(key) {
    const entry = await store.get(key);
    if (!entry) throw fail(404, 'not found');
    return entry.json();
  }

  serve({
    'POST /charges': async ({ body: { station, card } }) => {
      const id = crypto.randomBytes(6).toString('hex');
      const tariff = await call('GET', `${config.tariffs}/tariffs/${station}`);
      const price = tariff.price_per_kwh.toFixed(2);
      await call('POST', `${config.paygate}/v1/holds`, { card }, { authorization: `Bearer ${config.paygate_key}` });
      await command(station, 'start', id);
      await store.put(id, JSON.stringify({ id, station, price }));
      return { id, price };
    },
    'POST /charges/:id/stop': async ({ params: { id } }) => {
      const charge = await read(id);
      await command(charge.station, 'stop', id);
      await stream.publish('charge.finished', JSON.stringify({ ...charge, kwh: 5 + 40 * Math.random() }));
      return charge;
    },
    'GET /charges/:id/receipt': ({ params: { id } }) => read(`receipt.${id}`),
  });
})();
