# Prices each ride from the receipts tube.
require_relative 'common'
require 'puma'
require 'puma/server'

JOBS = METRICS.counter(:billing_jobs_total, 'Jobs handled.')
DURATION = METRICS.histogram(:billing_job_duration_seconds, 'Time for a job.', {}, BUCKETS)
READY = METRICS.gauge(:beanstalkd_tube_current_jobs_ready, 'Jobs waiting.', {}, :max)

server = Puma::Server.new(lambda do |_env|
  queue = Beaneater.new(CONF['BEANSTALK'])
  READY.set({ tube: 'receipts' }, queue.tubes['receipts'].stats.current_jobs_ready)
  [200, { 'Content-Type' => 'text/plain' }, [exposition]]
ensure
  queue&.close
end)
server.add_tcp_listener(*CONF['LISTEN'].split(':'))
queue = Beaneater.new(CONF['BEANSTALK'])
queue.tubes.watch!('receipts')
server.run
trap('TERM') { exit }
LOG.info("billing #{CONF['VERSION']} watching receipts")

loop do
  job = queue.tubes.reserve
  began = now
  task = JSON.parse(job.body)
  ride = BSON::ObjectId(task['ride'])
  begin
    plan = fetch('GET', "#{CONF['ACCOUNTS_URL']}/members/#{task['member']}")['plan']
    DB[:rides].update_one({ _id: ride }, '$set' => { fare: plan == 'annual' ? 0 : 150 })
    job.delete
    JOBS.increment(status: 'success')
    LOG.info("job #{job.id} done")
  rescue StandardError => e
    job.release(delay: 5)
    JOBS.increment(status: 'failure')
    LOG.warn("job #{job.id} will be retried: #{e.class} - #{e.message}")
  end
  DURATION.observe({}, now - began)
end
