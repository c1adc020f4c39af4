package org.example.scheduling;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads slots and books them. */
final class Appointments {
    private static final Logger LOG = LoggerFactory.getLogger(Appointments.class);
    private final DataSource pool;
    private final CoverageClient coverage;

    Appointments(DataSource pool, CoverageClient coverage) {
        this.pool = pool;
        this.coverage = coverage;
    }

    String slots(Map<String, Integer> query) throws Exception {
        String sql = "SELECT id FROM slots WHERE doctor_id = ? AND day = ? LIMIT ?";
        int limit = Integer.parseInt(Main.setting("MAX_SLOTS"));
        try (Connection connection = pool.getConnection()) {
            return run(connection, sql, query.get("doctor"), query.get("day"), limit).toString();
        }
    }

    String list(Map<String, Integer> query) throws SQLException {
        String sql = "SELECT id FROM appointments WHERE patient_id = ?";
        try (Connection reader = pool.getConnection()) {
            return run(reader, sql, query.get("patient")).toString();
        }
    }

    String book(Map<String, Integer> query) throws Exception {
        int patient = query.get("patient");
        int slot = query.get("slot");
        coverage.check(patient);
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            run(connection, "UPDATE slots SET booked = booked + 1 WHERE id = ?", slot);
            run(connection, "INSERT INTO appointments (patient_id, slot_id) VALUES (?, ?)", patient, slot);
            int id = run(connection, "SELECT LAST_INSERT_ID()").get(0);
            connection.commit();
            LOG.info("Booked appointment {} in slot {}", id, slot);
            return "{\"id\":" + id + "}";
        }
    }

    private static List<Integer> run(Connection connection, String sql, int... values) throws SQLException {
        List<Integer> ids = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setInt(i + 1, values[i]);
            }
            if (statement.execute()) {
                ResultSet rows = statement.getResultSet();
                while (rows.next()) {
                    ids.add(rows.getInt(1));
                }
            }
        }
        return ids;
    }
}
