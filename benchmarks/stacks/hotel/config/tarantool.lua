local json = require('json')
box.cfg{listen = '127.0.10.21:3301', work_dir = '/srv/hotel/data', memtx_memory = 64 * 2^20, checkpoint_interval = 0}
box.once('schema', function()
    for _, name in ipairs{'rate_plans', 'reservations'} do
        box.schema.space.create(name):create_index('primary', {sequence = true})
    end
    for hotel = 1, 200 do box.space.rate_plans:insert{hotel, 60 + hotel % 90} end
    for _, user in ipairs{'rates', 'booking', 'confirmer', 'monitor', 'ops'} do
        box.schema.user.create(user, {password = user .. '-example'})
        box.schema.user.grant(user, 'super')
    end
end)

local function expose(name, body)
    rawset(_G, name, function(argument) return json.encode(body(json.decode(argument))) end)
end
expose('quote', function(hotel) return box.space.rate_plans:get(hotel)[2] end)
expose('reserve', function(stay)
    return box.space.reservations:insert{box.NULL, 'pending', stay.hotel, stay.guest, string.rep(' ', 900)}[1]
end)
expose('status', function(id) return box.space.reservations:get(id)[2] end)
expose('confirm', function(id) return box.space.reservations:update(id, {{'=', 2, 'confirmed'}})[2] end)
expose('stats', function()
    local calls, net, slab = box.stat(), box.stat.net(), box.slab.info()
    return {
        tnt_stats_select_total = calls.SELECT.total, tnt_stats_insert_total = calls.INSERT.total,
        tnt_stats_call_total = calls.CALL.total, tnt_stats_error_total = calls.ERROR.total,
        tnt_net_connections_current = net.CONNECTIONS.current, tnt_info_lsn = box.info.lsn,
        tnt_slab_quota_used = slab.quota_used, tnt_slab_quota_size = slab.quota_size,
        tnt_read_only = box.info.ro and 1 or 0,
    }
end)

-- Scans the reservations over and over, without yielding, for as long as a report of that size would take.
function revenue(seconds)
    local clock, nights = require('clock'), 0
    local stop = clock.monotonic() + seconds
    while clock.monotonic() < stop do
        for _ in box.space.reservations:pairs() do nights = nights + 1 end
    end
    return nights
end
