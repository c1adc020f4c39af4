# What the two Ruby programs share.
require 'beaneater'
require 'json'
require 'logger'
require 'mongo'
require 'net/http'
require 'prometheus/client'
require 'prometheus/client/formats/text'
require 'tmpdir'

$stdout.sync = true
$VERBOSE = nil # The cursor finalizer of this MongoDB driver warns on Ruby 3.
CONF = File.readlines(ENV.fetch('ENV_FILE'), chomp: true).to_h { |line| line.split('=', 2) }
LOG = Logger.new($stdout, level: :info)
Mongo::Logger.logger = LOG
DB = Mongo::Client.new([CONF['MONGO_URL'].delete_prefix('mongodb://')],
                       database: 'bikes', server_selection_timeout: 2, socket_timeout: 5, max_pool_size: 8)
Prometheus::Client.configuration.multiprocess_files_dir = Dir.mktmpdir('metrics', Dir.home)
METRICS = Prometheus::Client.registry
BUCKETS = [0.025, 0.1, 0.25, 1, 2.5].freeze

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

def exposition = Prometheus::Client::Formats::Text.marshal_multiprocess

def fetch(verb, url, timeout: 3)
  uri = URI(url)
  options = { open_timeout: 1, read_timeout: timeout, max_retries: 0, use_ssl: uri.scheme == 'https' }
  reply = Net::HTTP.start(uri.host, uri.port, nil, **options) do |http|
    http.send_request(verb, uri.path, verb == 'POST' ? '' : nil,
                      'X-Token' => CONF['SERVICE_TOKEN'], 'Content-Type' => 'application/json')
  end
  raise "#{verb} #{url} returned #{reply.code} #{reply.message}" unless reply.is_a?(Net::HTTPSuccess)

  JSON.parse(reply.body)
end
