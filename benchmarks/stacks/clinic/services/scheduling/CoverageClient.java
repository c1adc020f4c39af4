package org.example.scheduling;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the insurance clearing house whether a patient is covered. */
final class CoverageClient {
    private static final Logger LOG = LoggerFactory.getLogger(CoverageClient.class);
    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    void check(int patient) throws IOException, InterruptedException {
        URI uri = URI.create(Main.setting("COVERAGE_URL") + "/v2/eligibility?member=" + patient);
        HttpRequest request = HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(3)).build();
        HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() == 503) {
            LOG.warn("Eligibility check returned 503, retrying once");
            response = http.send(request, HttpResponse.BodyHandlers.ofString());
        }
        if (response.statusCode() != 200) {
            throw new IOException("HTTP " + response.statusCode() + " from " + uri + ": " + response.body());
        }
    }
}
