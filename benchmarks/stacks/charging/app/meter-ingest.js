// Copies the chargers' meter readings from MQTT to InfluxDB in batches.
const { config, log, prom, call, mqtt, serve } = require('./common');

const received = new prom.Counter({ name: 'meter_readings_received_total', help: 'Readings received' });
const written = new prom.Counter({ name: 'meter_readings_written_total', help: 'Readings written' });
const buffer = [];
new prom.Gauge({ name: 'meter_buffer_length', help: 'Readings waiting', collect() { this.set(buffer.length); } });

async function flush() {
  const batch = buffer.splice(0);
  try {
    if (batch.length) await call('POST', `${config.influxdb}/write?db=meters&precision=ms`, batch.join('\n'));
    written.inc(batch.length);
  } catch (err) {
    buffer.unshift(...batch);
    log.error({ err, readings: batch.length }, 'flush failed');
  }
  setTimeout(flush, config.flush_ms);
}

mqtt(config.topic, ({ station, kw, at }) => {
  received.inc();
  buffer.push(`reading,station=${station} kw=${kw} ${at}`);
}).then(() => { serve({}); flush(); });
