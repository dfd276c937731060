"""What the narrator does in another way for SQL Server's plans."""
