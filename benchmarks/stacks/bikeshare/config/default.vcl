vcl 4.1;

backend stations {
    .host = "@IP@";
    .port = "24020";
    .first_byte_timeout = 4s;
    .probe = { .url = "@PROBE_URL@"; .interval = 3s; .timeout = 2s; .window = 5; .threshold = 3; .initial = 3; }
}

sub vcl_recv {
    if (req.url ~ "^/stations/nearby") {
        return (pass);
    }
}

sub vcl_backend_response {
    if (beresp.status == 200) {
        set beresp.ttl = @TTL@;
    }
}
