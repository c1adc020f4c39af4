package org.example.scheduling;

import com.sun.management.UnixOperatingSystemMXBean;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import com.zaxxer.hikari.metrics.MetricsTrackerFactory;
import com.zaxxer.hikari.metrics.PoolStats;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.TreeMap;

/** Request, pool and JVM metrics in Prometheus's text format, under Micrometer's names. */
final class Metrics implements MetricsTrackerFactory {
    private final Map<String, Double> values = new TreeMap<>();
    private PoolStats stats;
    private String pool;

    private synchronized void add(String series, double amount) {
        values.merge(series, amount, Double::sum);
    }

    private synchronized void time(String name, String labels, double seconds) {
        add(name + "_seconds_count" + labels, 1);
        add(name + "_seconds_sum" + labels, seconds);
    }

    void request(String method, String uri, int status, String exception, long nanos) {
        String labels = "{exception=\"%s\",method=\"%s\",status=\"%d\",uri=\"%s\"}";
        time("http_server_requests", labels.formatted(exception, method, status, uri), nanos / 1e9);
    }

    @Override
    public IMetricsTracker create(String name, PoolStats poolStats) {
        stats = poolStats;
        pool = "{pool=\"" + name + "\"}";
        add("hikaricp_connections_timeout_total" + pool, 0);
        return new IMetricsTracker() {
            @Override
            public void recordConnectionAcquiredNanos(long nanos) {
                time("hikaricp_connections_acquire", pool, nanos / 1e9);
            }

            @Override
            public void recordConnectionUsageMillis(long millis) {
                time("hikaricp_connections_usage", pool, millis / 1e3);
            }

            @Override
            public void recordConnectionTimeout() {
                add("hikaricp_connections_timeout_total" + pool, 1);
            }
        };
    }

    synchronized String scrape() {
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        var memory = ManagementFactory.getMemoryMXBean();
        Map<String, Number> all = new TreeMap<>(values);
        all.put("app_info{version=\"" + System.getenv("APP_VERSION") + "\"}", 1);
        all.put("hikaricp_connections" + pool, stats.getTotalConnections());
        all.put("hikaricp_connections_active" + pool, stats.getActiveConnections());
        all.put("hikaricp_connections_idle" + pool, stats.getIdleConnections());
        all.put("hikaricp_connections_pending" + pool, stats.getPendingThreads());
        all.put("hikaricp_connections_max" + pool, 10);
        all.put("jvm_memory_used_bytes{area=\"heap\"}", memory.getHeapMemoryUsage().getUsed());
        all.put("jvm_memory_max_bytes{area=\"heap\"}", memory.getHeapMemoryUsage().getMax());
        all.put("jvm_memory_used_bytes{area=\"nonheap\"}", memory.getNonHeapMemoryUsage().getUsed());
        all.put("jvm_threads_live_threads", ManagementFactory.getThreadMXBean().getThreadCount());
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            String label = "{gc=\"" + collector.getName() + "\"}";
            all.put("jvm_gc_pause_seconds_count" + label, collector.getCollectionCount());
            all.put("jvm_gc_pause_seconds_sum" + label, collector.getCollectionTime() / 1e3);
        }
        all.put("process_cpu_time_ns_total", system.getProcessCpuTime());
        all.put("process_files_open_files", system.getOpenFileDescriptorCount());
        all.put("process_files_max_files", system.getMaxFileDescriptorCount());
        all.put("process_start_time_seconds", ManagementFactory.getRuntimeMXBean().getStartTime() / 1e3);
        StringBuilder text = new StringBuilder();
        all.forEach((series, value) -> text.append(series).append(' ').append(value).append('\n'));
        return text.toString();
    }
}
