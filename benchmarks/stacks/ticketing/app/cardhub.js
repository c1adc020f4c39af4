// The payment provider. Nothing is collected from it; a file sets how it behaves.
const fs = require('fs');
const http = require('http');

http.createServer((req, res) => {
  const { delayMs = 0, limitedShare = 0 } = JSON.parse(fs.readFileSync(process.env.BEHAVIOUR_FILE, 'utf8'));
  const reply = (status, body) => res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  req.resume();
  if (Math.random() < limitedShare) return reply(429, { error: 'rate_limit' });
  const result = Math.random() < 0.04 ? { status: 'declined', reason: 'insufficient_funds' } : { status: 'succeeded' };
  return setTimeout(() => reply(200, result), 60 + Math.random() * 70 + delayMs * (0.6 + Math.random() * 0.8));
}).listen({ fd: Number(process.env.LISTEN_FD) });
