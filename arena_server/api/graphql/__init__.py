"""The schema behind /graphql/."""
