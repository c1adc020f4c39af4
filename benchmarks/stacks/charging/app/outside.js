// Stand-ins with no telemetry: the card processor and twelve roadside chargers.
const fs = require('fs');

const credentials = () => ({ key: fs.readFileSync('paygate.key'), cert: fs.readFileSync('paygate.crt') });
const paygate = require('https').createServer(credentials(), (req, res) => {
  const mood = JSON.parse(fs.readFileSync('paygate.json'));
  const answer = (status, body) => setTimeout(
    () => res.writeHead(status).end(JSON.stringify(body)), mood.delay_ms * (0.5 + Math.random()));
  let text = '';
  req.on('data', (part) => (text += part)).on('end', () => {
    if (req.headers.authorization !== 'Bearer example-live-key') answer(401, { error: 'invalid_api_key' });
    else if (Math.random() < mood.unavailable) answer(503, { error: 'service_unavailable' });
    else if (JSON.parse(text).card === 'empty') answer(402, { error: 'card_declined' });
    else answer(200, { status: 'approved' });
  });
}).listen(443, '127.0.2.1', () => console.log('listening'));
process.on('SIGHUP', () => paygate.setSecureContext(credentials()));

const fleet = require('mqtt').connect('mqtt://mosquitto.internal', { username: 'fleet', password: 'example', clientId: 'fleet' });
fleet.on('error', () => {}).subscribe('chargers/+/command').on('message', (_, payload) => {
  const { station, id } = JSON.parse(payload);
  setTimeout(() => fleet.publish(`chargers/${station}/ack`, JSON.stringify({ id })), 20 + 40 * Math.random());
});
setInterval(() => {
  for (let station = 1; station <= 12 && fleet.connected; station++) {
    fleet.publish(`chargers/${station}/meter`, JSON.stringify({ station, kw: 50 * Math.random(), at: Date.now() }));
  }
}, 3000);
