package org.example.scheduling;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.Reader;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The scheduling service: slots and bookings over HTTP. */
public final class Main {
    private static final Logger LOG = LoggerFactory.getLogger(Main.class);
    private static final Metrics METRICS = new Metrics();

    interface Route {
        String handle(Map<String, Integer> query) throws Exception;
    }

    static String setting(String key) throws IOException {
        Properties settings = new Properties();
        try (Reader reader = Files.newBufferedReader(Path.of(System.getenv("SETTINGS_FILE")))) {
            settings.load(reader);
        }
        return settings.getProperty(key);
    }

    public static void main(String[] args) throws IOException {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(setting("JDBC_URL"));
        config.setUsername(setting("DB_USER"));
        config.setPassword(setting("DB_PASSWORD"));
        config.setMaximumPoolSize(10);
        config.setConnectionTimeout(3000);
        config.setMetricsTrackerFactory(METRICS);
        Appointments appointments = new Appointments(new HikariDataSource(config), new CoverageClient());

        String[] listen = System.getenv("LISTEN").split(":");
        HttpServer server = HttpServer.create(new InetSocketAddress(listen[0], Integer.parseInt(listen[1])), 100);
        server.createContext("/slots", exchange -> serve(exchange, appointments::slots));
        server.createContext("/appointments", exchange -> serve(exchange, appointments::list));
        server.createContext("/bookings", exchange -> serve(exchange, appointments::book));
        server.createContext("/metrics", exchange -> reply(exchange, 200, "text/plain", METRICS.scrape()));
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
        LOG.info("Started scheduling {} on port {}", System.getenv("APP_VERSION"), listen[1]);
    }

    private static void serve(HttpExchange exchange, Route route) throws IOException {
        long began = System.nanoTime();
        String method = exchange.getRequestMethod();
        String path = exchange.getHttpContext().getPath();
        int status = 200;
        String failure = "None";
        String body;
        try {
            Map<String, Integer> query = new HashMap<>();
            for (String pair : exchange.getRequestURI().getQuery().split("&")) {
                query.put(pair.split("=")[0], Integer.valueOf(pair.split("=")[1]));
            }
            body = route.handle(query);
        } catch (Exception error) {
            LOG.error("Request {} {} failed", method, path, error);
            status = 500;
            failure = error.getClass().getSimpleName();
            body = "{\"error\":\"Internal Server Error\"}";
        }
        METRICS.request(method, path, status, failure, System.nanoTime() - began);
        reply(exchange, status, "application/json", body);
    }

    private static void reply(HttpExchange exchange, int status, String type, String body) throws IOException {
        try (exchange) {
            byte[] bytes = body.getBytes();
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }
}
