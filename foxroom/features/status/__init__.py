"""Reports that span features: status, catchup, prime and the like."""
