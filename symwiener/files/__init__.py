"""Files in and out: `table.read` reads measurements, `atomic.write_text` saves results."""
