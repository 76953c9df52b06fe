"""The networks and tables that users bring."""
