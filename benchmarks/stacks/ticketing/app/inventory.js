const mysql = require('mysql2/promise');
const { createApp, handle, log, prom, serve } = require('./lib/service');
const { cacheClient, dbOptions } = require('./lib/clients');

const pool = mysql.createPool({ ...dbOptions(), connectionLimit: 6, queueLimit: 8 });
const cache = cacheClient();
const lookups = new prom.Counter({ name: 'cache_lookups_total', help: 'Cache lookups', labelNames: ['result'] });
const app = createApp();

async function cached(key, load) {
  try {
    const { value } = await cache.get(key);
    lookups.inc({ result: value ? 'hit' : 'miss' });
    if (value) return JSON.parse(value);
  } catch (err) {
    lookups.inc({ result: 'error' });
    log.warn({ key, reason: err.message }, 'cache read failed');
    return load();
  }
  const fresh = await load();
  cache.set(key, JSON.stringify(fresh), { expires: Number(process.env.CACHE_TTL_SECONDS) }).catch(() => {});
  return fresh;
}

async function availability(eventId) {
  const [rows] = await pool.query('SELECT name, price_cents, remaining FROM sections WHERE event_id = ?', [eventId]);
  return rows;
}

app.get('/events', handle(async (req, res) => {
  res.json(await cached('events', async () => (await pool.query('SELECT id, title FROM events'))[0]));
}));

app.get('/events/:id', handle(async (req, res) => {
  const { id } = req.params;
  res.json(await cached(`event:${id}`, async () => (await pool.query('SELECT * FROM events WHERE id = ?', [id]))[0][0]));
}));

app.get('/events/:id/seats', handle(async (req, res) => {
  res.json(await availability(req.params.id));
}));

app.post('/holds', handle(async (req, res) => {
  const { eventId, section, quantity } = req.body;
  const conn = await pool.getConnection();
  try {
    const key = [eventId, section];
    await conn.query('UPDATE sections SET remaining = remaining - ? WHERE event_id = ? AND name = ?', [quantity, ...key]);
    const [[row]] = await conn.query('SELECT price_cents FROM sections WHERE event_id = ? AND name = ?', key);
    res.status(201).json({ totalCents: row.price_cents * quantity });
  } finally {
    conn.release();
  }
}));

serve(app);
