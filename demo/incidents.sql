-- The tables of the example in docs/hybrid.md. The reports and their labels are model-written.

CREATE TABLE incidents (id integer PRIMARY KEY, severity integer, service text);
INSERT INTO incidents VALUES
    (1, 1, 'billing'), (2, 3, 'search'), (3, 1, 'checkout'), (4, 2, 'billing'), (5, 1, 'login');

CREATE TABLE reports (incident_id integer REFERENCES incidents, body text);
INSERT INTO reports VALUES
    (1, 'A full disk took billing down for 25 minutes.'),
    (2, 'Search was down for 2 hours. We traced it to a memory leak.'),
    (3, 'Because of a full disk, checkout was down for 10 minutes.'),
    (4, 'Customers could not reach billing for 5 minutes. Nobody knows why.'),
    (5, 'An expired certificate broke login this morning.');

-- Mails about outages that were never entered as incidents.
CREATE TABLE mails (body text);
INSERT INTO mails VALUES
    ('A bad deploy broke search this morning.'),
    ('Customers could not reach billing for 40 minutes. We traced it to a deadlock.');

CREATE TABLE labelled (body text, service text, cause text, downtime text);
INSERT INTO labelled VALUES
    ('A memory leak took search down for 40 minutes.', 'search', 'memory leak', '40 minutes'),
    ('A bad deploy took checkout down for 3 hours.', 'checkout', 'bad deploy', '3 hours'),
    ('An expired certificate took billing down for 15 minutes.', 'billing', 'expired certificate', '15 minutes'),
    ('A deadlock took login down.', 'login', 'deadlock', NULL),
    ('Billing was down for 20 minutes. We traced it to a full disk.', 'billing', 'full disk', '20 minutes'),
    ('Login was down for 4 hours. We traced it to a power cut.', 'login', 'power cut', '4 hours'),
    ('Reporting was slow all day. We traced it to a missing index.', 'reporting', 'missing index', NULL),
    ('Checkout was down for 2 hours, and we are still looking for the cause.', 'checkout', NULL, '2 hours'),
    ('Because of a deadlock, billing was down for 5 minutes.', 'billing', 'deadlock', '5 minutes'),
    ('Because of a power cut, search was down for 6 hours.', 'search', 'power cut', '6 hours'),
    ('Because of a bad deploy, nobody could use shipping.', 'shipping', 'bad deploy', NULL),
    ('Customers could not reach login for 10 minutes. Nobody knows why.', 'login', NULL, '10 minutes'),
    ('Customers could not reach shipping for 25 minutes. The cause was a full disk.', 'shipping', 'full disk', '25 minutes'),
    ('Customers could not reach checkout. The cause was an expired certificate.', 'checkout', 'expired certificate', NULL),
    ('A missing index broke reporting this morning.', 'reporting', 'missing index', NULL),
    ('A full disk broke search last night, for 50 minutes.', 'search', 'full disk', '50 minutes'),
    ('An expired password broke shipping this morning.', 'shipping', 'expired password', NULL),
    ('We lost billing for 90 seconds after a network fault.', 'billing', 'network fault', '90 seconds'),
    ('We lost search for 30 minutes last night. Nobody knows why.', 'search', NULL, '30 minutes'),
    ('The cause was a memory leak. It took 12 minutes to bring login back.', 'login', 'memory leak', '12 minutes'),
    ('It took 8 hours to bring reporting back after a failed upgrade.', 'reporting', 'failed upgrade', '8 hours'),
    ('Everything was down for 45 minutes because of a network fault.', NULL, 'network fault', '45 minutes'),
    ('An alarm went off this morning, but nothing was wrong.', NULL, NULL, NULL),
    ('Shipping is slow, and we are still looking for the cause.', 'shipping', NULL, NULL);
