"""What requests may hold and answers do hold. openapi.yaml is generated from these."""
