const fs = require('fs');
const axios = require('axios');
const { log } = require('./service');

function httpClient(baseURL, timeout) {
  const client = axios.create({ baseURL, timeout, proxy: false, maxRedirects: 0 });
  client.interceptors.response.use(null, async (err) => {
    const { config } = err;
    if (config.method !== 'get' || config.retried || err.response?.status < 500) throw err;
    log.warn({ url: config.url, reason: err.message }, 'retrying request');
    return client.request({ ...config, retried: true });
  });
  return client;
}

function dbOptions() {
  return {
    host: process.env.DB_HOST,
    port: Number(process.env.DB_PORT),
    user: process.env.DB_USER,
    password: fs.readFileSync(process.env.DB_PASSWORD_FILE, 'utf8'),
    database: 'ticketing',
    connectTimeout: 2000,
  };
}

function cacheClient() {
  const logger = { log: (message) => log.warn(message) };
  return require('memjs').Client.create(process.env.MEMCACHED_SERVERS, { timeout: 0.5, retries: 2, logger });
}

module.exports = { cacheClient, dbOptions, httpClient };
