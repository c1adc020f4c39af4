CREATE ROLE catalog LOGIN;
CREATE ROLE orders LOGIN;
CREATE ROLE backoffice LOGIN SUPERUSER;
CREATE ROLE monitor LOGIN IN ROLE pg_monitor;

CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL, cents int NOT NULL);
INSERT INTO products
SELECT n, (ARRAY['lamp', 'chair', 'kettle', 'rug'])[n % 4 + 1] || ' ' || n, 500 + n * 7 FROM generate_series(1, 200) n;

CREATE TABLE purchases (id serial, email text NOT NULL, product int NOT NULL, cents int NOT NULL);
INSERT INTO purchases (email, product, cents)
SELECT 'customer' || n % 300000 || '@example.com', n % 200 + 1, 900 FROM generate_series(1, 700000) n;
CREATE INDEX purchases_email_idx ON purchases USING hash (lower(trim(email)));

GRANT SELECT ON products TO catalog;
GRANT ALL ON purchases, purchases_id_seq TO orders;
VACUUM ANALYZE;
