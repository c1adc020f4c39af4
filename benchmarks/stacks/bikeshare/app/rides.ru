# Starts rides and lists past ones.
require_relative 'common'
require 'sinatra/base'

REQUESTS = METRICS.counter(:http_server_requests_total, 'Requests handled.')
DURATION = METRICS.histogram(:http_server_request_duration_seconds, 'Response time.', {}, BUCKETS)

class Rides < Sinatra::Base
  set :dump_errors, false
  before { @began = now }
  after do
    route = env['sinatra.route'].to_s.split.last
    next if route == '/metrics'

    REQUESTS.increment(code: response.status.to_s, method: request.request_method.downcase, path: route)
    DURATION.observe({ path: route }, now - @began)
    LOG.info("method=#{request.request_method} path=#{request.path} status=#{response.status} " \
             "duration=#{((now - @began) * 1000).round(1)}")
  end
  error do |e|
    LOG.error("#{e.class} - #{e.message}\n\t#{e.backtrace.grep(/rides\.ru/).first}")
    [500, '{"error":"internal"}']
  end

  get '/metrics' do
    content_type 'text/plain'
    exposition
  end

  post '/rides' do
    order = JSON.parse(request.body.read)
    locks = "#{CONF['LOCKS_URL']}/v1/bikes"
    timeout = CONF['LOCKS_TIMEOUT'].to_f
    fetch('POST', "#{CONF['ACCOUNTS_URL']}/members/#{order['member']}/hold")
    6.times { |i| fetch('GET', "#{locks}/#{order['bike'] + i}", timeout:) } if CONF['FLAG_BEST_BATTERY'] == 'on'
    fetch('POST', "#{locks}/#{order['bike']}/unlock", timeout:)
    id = DB[:rides].insert_one(member: order['member'], bike: order['bike'], started: Time.now.to_i).inserted_id.to_s
    queue = Beaneater.new(CONF['BEANSTALK'])
    queue.tubes['receipts'].put({ ride: id, member: order['member'] }.to_json, ttr: 30)
    [201, { id: }.to_json]
  ensure
    queue&.close
  end

  get '/rides/:id' do
    DB[:rides].find(_id: BSON::ObjectId(params[:id])).first.to_json
  end

  get '/members/:id/rides' do
    DB[:rides].find(member: params[:id].to_i).sort(started: -1).limit(10).to_a.to_json
  end
end

LOG.info("rides #{CONF['VERSION']} ready")
run Rides
