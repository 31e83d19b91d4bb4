"""What td_algorithms and trace_algorithms share."""
