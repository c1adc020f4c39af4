// Turns each finished charge into a card capture and a receipt.
const { config, log, prom, histogram, call, nats, serve } = require('./common');

if (config.version === '1.8.0') require('pdfkit');
const jobs = histogram('billing_job_duration_seconds', 'Charges billed', ['result']);
const pending = new prom.Gauge({ name: 'jetstream_consumer_pending_messages', help: 'Charges not yet billed' });

(async () => {
  const connection = await nats();
  const manager = await connection.jetstreamManager();
  await manager.streams.info('FINISHED').catch(async () => {
    await manager.streams.add({ name: 'FINISHED', subjects: ['charge.finished'] });
    await manager.consumers.add('FINISHED', { durable_name: 'billing', ack_policy: 'explicit', ack_wait: 5e9 });
  });
  const store = await connection.jetstream().views.kv('charges');
  const consumer = await connection.jetstream().consumers.get('FINISHED', 'billing');
  setInterval(() => consumer.info().then(
    (info) => pending.set(info.num_pending + info.num_ack_pending),
    (err) => log.warn({ err }, 'could not read consumer info')), 5000);
  serve({});

  async function bill(message) {
    const stop = jobs.startTimer();
    const { id, price, kwh } = message.json();
    try {
      const amount = Math.round(100 * price * kwh);
      await call('POST', `${config.paygate}/v1/captures`, { id, amount }, { authorization: `Bearer ${config.paygate_key}` });
      await store.put(`receipt.${id}`, JSON.stringify({ id, amount, footer: config.receipt_footer }));
      message.ack();
      stop({ result: 'success' });
      log.info({ charge: id, amount }, 'receipt issued');
    } catch (err) {
      message.nak(5000);
      stop({ result: 'failure' });
      log.error({ charge: id, err }, 'billing failed, will retry');
    }
  }
  for await (const message of await consumer.consume({ expires: 5000 })) bill(message);
})();
