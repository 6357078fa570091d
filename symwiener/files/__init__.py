"""Files in and out: `table.read_table` reads measurements, `atomic.write_text` saves results."""
