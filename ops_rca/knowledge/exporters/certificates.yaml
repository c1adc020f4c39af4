# cert-manager, ssl_exporter and x509-certificate-exporter.
metrics:
  certmanager_certificate_expiration_timestamp_seconds: &expiry {role: certificate, read: not_expired}
  certmanager_certificate_ready_status: condition
  ssl_{,file_,kubernetes_,verified_}cert_not_after: *expiry
  ssl_probe_success: probe
  x509_cert_not_after: *expiry
  x509_cert_expired: degraded
