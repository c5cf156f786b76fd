"""The use cases. Every front end calls these and holds no logic."""
