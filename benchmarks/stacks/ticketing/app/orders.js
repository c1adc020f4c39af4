const mysql = require('mysql2/promise');
const { createApp, handle, log, prom, serve } = require('./lib/service');
const { dbOptions, httpClient } = require('./lib/clients');

const pool = mysql.createPool({ ...dbOptions(), connectionLimit: 6 });
const inventory = httpClient(process.env.INVENTORY_URL, 4500);
const payments = httpClient(process.env.PAYMENTS_URL, 4000);
const placed = new prom.Counter({ name: 'orders_placed_total', help: 'Orders placed' });
const outbound = new prom.Summary({
  name: 'payment_request_seconds', help: 'Calls to the payment provider', percentiles: [0.5, 0.95],
  maxAgeSeconds: 60, ageBuckets: 3,
});
const app = createApp();

async function charge(amount) {
  const done = outbound.startTimer();
  try {
    return (await payments.post('/v1/charges', { amount, currency: 'eur' })).data;
  } finally {
    done();
  }
}

async function saveOrder(order, totalCents) {
  const conn = await mysql.createConnection(dbOptions());
  try {
    await conn.beginTransaction();
    const [{ insertId }] = await conn.query(
      'INSERT INTO orders (customer_id, event_id, total_cents, status) VALUES (?, ?, ?, "paid")',
      [order.customerId, order.eventId, totalCents],
    );
    const payload = JSON.stringify({ eventId: order.eventId, quantity: order.quantity });
    await conn.query('INSERT INTO jobs (order_id, payload) VALUES (?, ?)', [insertId, payload]);
    await conn.commit();
    return insertId;
  } finally {
    await conn.end();
  }
}

app.post('/orders', handle(async (req, res) => {
  const order = req.body;
  const { data: hold } = await inventory.post('/holds', order);
  const discount = order.promo ? 0.9 : 1;
  const totalCents = Math.round(hold.totalCents * discount);
  const payment = await charge(totalCents);
  if (payment.status === 'declined') {
    log.warn({ customerId: order.customerId, reason: payment.reason }, 'card declined');
    return res.status(402).json({ error: 'Card declined' });
  }
  const id = await saveOrder(order, totalCents);
  placed.inc();
  log.info({ orderId: id, totalCents }, 'order placed');
  return res.status(201).json({ id });
}));

app.get('/orders', handle(async (req, res) => {
  const [rows] = await pool.query(
    'SELECT id, event_id, total_cents, status FROM orders WHERE customer_id = ? ORDER BY created_at DESC LIMIT 20',
    [Number(req.query.customerId)],
  );
  res.json(rows);
}));

app.get('/orders/:id', handle(async (req, res) => {
  res.json((await pool.query('SELECT id, status FROM orders WHERE id = ?', [req.params.id]))[0][0]);
}));

serve(app);
