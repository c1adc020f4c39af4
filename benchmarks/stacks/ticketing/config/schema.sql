CREATE DATABASE ticketing;
USE ticketing;
CREATE TABLE events (id INT PRIMARY KEY, title VARCHAR(80), venue VARCHAR(80));
CREATE TABLE sections (event_id INT, name VARCHAR(8), price_cents INT, remaining INT, PRIMARY KEY (event_id, name));
CREATE TABLE orders (
  id INT PRIMARY KEY AUTO_INCREMENT, customer_id INT, event_id INT, total_cents INT, status VARCHAR(12),
  created_at DATETIME DEFAULT NOW()
);
CREATE TABLE jobs (id INT PRIMARY KEY AUTO_INCREMENT, order_id INT, payload TEXT, created_at DATETIME DEFAULT NOW());
INSERT INTO events SELECT seq, CONCAT('Concert ', seq), CONCAT('Hall ', seq % 5) FROM seq_1_to_24;
INSERT INTO sections SELECT e.id, CHAR(64 + s.seq), 2000 + 750 * s.seq, 50000 FROM events e, seq_1_to_6 s;
INSERT INTO orders SELECT seq, seq % 400000, 1 + seq % 24, 4500, 'issued', NOW() - INTERVAL seq SECOND FROM seq_1_to_2000000;
CREATE INDEX idx_orders_customer ON orders (customer_id);
CREATE USER inventory IDENTIFIED BY '$password', orders IDENTIFIED BY '$password', fulfilment IDENTIFIED BY '$password',
  backoffice IDENTIFIED BY '$password', exporter IDENTIFIED BY '$password';
GRANT SELECT, INSERT, UPDATE, DELETE ON ticketing.* TO inventory, orders, fulfilment, backoffice;
GRANT PROCESS, REPLICATION CLIENT, SLAVE MONITOR ON *.* TO exporter;
