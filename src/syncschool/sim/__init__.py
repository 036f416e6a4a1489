"""The PTX simulator. docs/architecture.md says how its parts fit together."""
