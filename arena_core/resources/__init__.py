"""The custom resources. Their CRDs and reference page are generated from these models."""
