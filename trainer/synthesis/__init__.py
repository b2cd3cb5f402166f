"""Put a model to work on data: write questions, record its answers, or filter copies."""
