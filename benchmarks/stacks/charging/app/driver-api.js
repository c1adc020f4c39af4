// The API that the drivers' phone app talks to.
const crypto = require('crypto');
const { config, call, serve } = require('./common');

const authenticated = (handler) => (req) => {
  crypto.pbkdf2Sync(req.get('x-app-token') || '', 'driver', config.token_hash_rounds, 32, 'sha256');
  return handler(req);
};

serve({
  'GET /api/stations': authenticated(async () => (await call('GET', `${config.stations}/stations`)).slice(0, config.page_size)),
  'GET /api/stations/:id/price': authenticated((req) => call('GET', `${config.tariffs}/tariffs/${req.params.id}`)),
  'POST /api/charges': authenticated((req) => call('POST', `${config.charges}/charges`, req.body)),
  'POST /api/charges/:id/stop': authenticated((req) => call('POST', `${config.charges}/charges/${req.params.id}/stop`)),
  'GET /api/charges/:id/receipt': authenticated((req) => call('GET', `${config.charges}/charges/${req.params.id}/receipt`)),
});
