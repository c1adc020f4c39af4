const crypto = require('crypto');
const fs = require('fs/promises');
const { setTimeout: sleep } = require('timers/promises');
const mysql = require('mysql2/promise');
const { createApp, log, prom, serve } = require('./lib/service');
const { dbOptions, httpClient } = require('./lib/clients');

const pool = mysql.createPool({ ...dbOptions(), connectionLimit: 2 });
const inventory = httpClient(process.env.INVENTORY_URL, 2500);
const jobs = new prom.Counter({ name: 'jobs_processed_total', help: 'Jobs processed', labelNames: ['outcome'] });
const waiting = new prom.Gauge({ name: 'jobs_waiting', help: 'Jobs in the queue' });
const oldest = new prom.Gauge({ name: 'jobs_oldest_age_seconds', help: 'Age of the oldest job' });

async function pendingJobs() {
  const db = pool;
  const [rows] = await db.query('SELECT *, TIMESTAMPDIFF(SECOND, created_at, NOW()) AS age FROM jobs ORDER BY id');
  waiting.set(rows.length);
  oldest.set(rows.length ? rows[0].age : 0);
  return rows;
}

async function issueTickets(job) {
  const { eventId, quantity } = JSON.parse(job.payload);
  const { data: event } = await inventory.get(`/events/${eventId}`);
  const file = `${process.env.SPOOL_DIR}/order-${job.order_id}.pdf`;
  await fs.writeFile(file, Buffer.concat([Buffer.from(event.title), crypto.randomBytes(6000 * quantity)]));
  await pool.query('UPDATE orders SET status = "issued" WHERE id = ?', [job.order_id]);
  await pool.query('DELETE FROM jobs WHERE id = ?', [job.id]);
  await fs.rm(file, { force: true });
  log.info({ orderId: job.order_id, quantity }, 'tickets issued');
}

async function run() {
  for (;;) {
    try {
      for (const job of await pendingJobs()) {
        await issueTickets(job);
        jobs.inc({ outcome: 'completed' });
      }
    } catch (err) {
      jobs.inc({ outcome: 'failed' });
      log.error({ err: { stack: err.stack, code: err.code } }, 'job failed, will retry');
      await sleep(500);
    }
    await sleep(500);
  }
}

serve(createApp());
run();
