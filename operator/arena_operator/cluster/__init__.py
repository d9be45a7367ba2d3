"""The operator on Kubernetes: records in the API server, and one Job for each attempt."""
