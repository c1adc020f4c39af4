-- usage: tarantool job.lua NAME SECONDS_A_BATCH. A reporting job that reads the reservations in batches.
local log, fiber = require('log'), require('fiber')
local db = require('net.box').connect('ops:ops-example@127.0.10.21:3301')
log.info('%s started', arg[1])
for batch = 1, 40 do
    log.info('%s: batch %d, %d rows read', arg[1], batch, db:call('revenue', {tonumber(arg[2])}))
    fiber.sleep(1.9)
end
os.exit(0)
