CREATE DATABASE clinic;
USE clinic;
CREATE TABLE patients (id INT PRIMARY KEY, name VARCHAR(40), phone VARCHAR(20));
INSERT INTO patients SELECT seq, CONCAT('Patient ', seq), IF(seq % 30, CONCAT('555-', seq), NULL) FROM seq_1_to_20000;
CREATE TABLE visits (id INT PRIMARY KEY, patient_id INT, seen_on DATE, note VARCHAR(60));
INSERT INTO visits SELECT seq, seq % 20000 + 1, '2020-01-01' + INTERVAL seq % 1999 DAY, 'Routine check-up' FROM seq_1_to_2000000;
CREATE INDEX ix_visits_patient ON visits (patient_id);
CREATE TABLE slots (id INT PRIMARY KEY, doctor_id INT, day INT, room INT, booked INT, KEY (doctor_id, day));
INSERT INTO slots SELECT seq, seq % 40 + 1, seq DIV 40 % 14, 1, 0 FROM seq_1_to_8960;
CREATE TABLE appointments (
    id INT AUTO_INCREMENT PRIMARY KEY, patient_id INT, slot_id INT, created_at DATETIME(3) DEFAULT NOW(3), KEY (patient_id)
) AUTO_INCREMENT = 48200;
CREATE TABLE documents (id INT AUTO_INCREMENT PRIMARY KEY, patient_id INT, name VARCHAR(40));
CREATE TABLE notifications (
    id INT AUTO_INCREMENT PRIMARY KEY, appointment_id INT, sent_at DATETIME(3) DEFAULT NOW(3), KEY (appointment_id)
);
CREATE USER scheduling IDENTIFIED BY 'example', records IDENTIFIED BY 'example', notifier IDENTIFIED BY 'example',
    reports IDENTIFIED BY 'example', exporter IDENTIFIED BY 'example';
GRANT SELECT, INSERT, UPDATE ON clinic.* TO scheduling, records, notifier, reports;
GRANT PROCESS, REPLICATION CLIENT, SELECT ON *.* TO exporter;
