"""Turn a trained reader into a small, quick ONNX model that answers without torch."""
