-- Small enough that ANALYZE reads every row, so the plans and counts never vary.
CREATE TABLE customers (id int PRIMARY KEY, name varchar(40), city text, boss_id int);
INSERT INTO customers
SELECT g, 'customer ' || g, 'city ' || g % 10, g / 2 FROM generate_series(1, 200) g;

CREATE TABLE orders (id int PRIMARY KEY, customer_id int, placed_on date, total numeric(8, 2));
INSERT INTO orders
SELECT g, g % 150 + 1, date '2024-01-01' + g % 366, g % 500 FROM generate_series(1, 6000) g;
CREATE INDEX orders_customer ON orders (customer_id);
CREATE INDEX orders_day ON orders (placed_on);

CREATE TABLE coupons (code text, customer_id int, percent int);
INSERT INTO coupons SELECT 'C' || g, g * 7, g % 4 * 5 FROM generate_series(1, 40) g;

CREATE TABLE events (day int NOT NULL, kind int) PARTITION BY RANGE (day);
CREATE TABLE alerts (day int NOT NULL, level int) PARTITION BY RANGE (day);
DO $$ BEGIN FOR i IN 1..10 LOOP
  EXECUTE format('CREATE TABLE events_%s PARTITION OF events FOR VALUES FROM (%s) TO (%s)',
                 to_char(i, 'FM00'), i * 10, i * 10 + 10);
  EXECUTE format('CREATE TABLE alerts_%s PARTITION OF alerts FOR VALUES FROM (%s) TO (%s)',
                 to_char(i, 'FM00'), i * 10, i * 10 + 10);
END LOOP; END $$;
INSERT INTO events SELECT 10 + g % 100, g % 100 FROM generate_series(1, 2000) g;
INSERT INTO alerts SELECT 10 + g, g % 3 FROM generate_series(0, 99) g;
CREATE INDEX ON events (day);

CREATE TABLE vehicles (id int, wheels int);
CREATE TABLE cars () INHERITS (vehicles);
CREATE TABLE bikes () INHERITS (vehicles);
INSERT INTO cars VALUES (1, 4), (2, 4);
INSERT INTO bikes VALUES (3, 2);

CREATE EXTENSION file_fdw;
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE feed (n int) SERVER files OPTIONS (program 'seq 5');

CREATE FUNCTION keep_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
