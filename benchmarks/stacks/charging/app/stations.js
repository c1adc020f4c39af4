// Which stations are free, from their latest meter readings.
const { config, fail, query, serve } = require('./common');

const tiles = [];

function describe({ tags, values: [[at, kw]] }) {
  const station = { id: +tags.station, kw, at, site: tags.station % 5 ? { operator: 'own' } : undefined };
  if (config.version === '2.9.0') station.roaming = station.site.operator !== 'own';
  return station;
}

serve({
  'GET /stations': async () => {
    const series = await query('SELECT last(kw) FROM reading WHERE time > now() - 10m GROUP BY station');
    const age = Math.round((Date.now() - Math.max(...series.map((s) => s.values[0][0]))) / 1000);
    if (age > config.max_age_s) throw fail(503, `availability is stale: newest meter reading is ${age}s old`);
    if (config.version === '2.10.0') for (let i = 0; i < 90; i++) tiles.push(new Array(10000).fill(Math.random()));
    return series.map(describe);
  },
});
