const { createApp, handle, log, serve } = require('./lib/service');
const { cacheClient, httpClient } = require('./lib/clients');

const inventory = httpClient(process.env.INVENTORY_URL, 2500);
const orders = httpClient(process.env.ORDERS_URL, 6000);
const sessions = cacheClient();
const app = createApp();

async function loadSession(req) {
  const customerId = Number(req.get('x-customer-id'));
  const { value } = await sessions.get(`session:${customerId}`);
  if (value) return JSON.parse(value);
  const session = { customerId, since: Date.now() };
  await sessions.set(`session:${customerId}`, JSON.stringify(session), { expires: 120 });
  return session;
}

app.get('/events', handle(async (req, res) => {
  if (req.query.page) log.warn({ client: req.get('user-agent') }, 'deprecated query parameter "page"');
  const { data: events } = await inventory.get('/events');
  if (process.env.FEATURE_LIVE_AVAILABILITY === 'true') {
    await Promise.all(events.map(async (event) => {
      event.sections = (await inventory.get(`/events/${event.id}/seats`)).data;
    }));
  }
  res.json({ banner: process.env.BANNER, events });
}));

app.get('/events/:id', handle(async (req, res) => {
  res.json((await inventory.get(`/events/${req.params.id}`)).data);
}));

app.get('/events/:id/seats', handle(async (req, res) => {
  res.json((await inventory.get(`/events/${req.params.id}/seats`)).data);
}));

app.post('/checkout', handle(async (req, res) => {
  const { customerId } = await loadSession(req);
  const reply = await orders.post('/orders', { ...req.body, customerId }, { validateStatus: (status) => status < 500 });
  res.status(reply.status).json(reply.data);
}));

app.get('/account/orders', handle(async (req, res) => {
  const { customerId } = await loadSession(req);
  res.json((await orders.get('/orders', { params: { customerId } })).data);
}));

app.get('/orders/:id', handle(async (req, res) => {
  res.json((await orders.get(`/orders/${req.params.id}`)).data);
}));

serve(app);
